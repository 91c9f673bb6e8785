"""Where to compute."""

import torch

from inpaintkit.errors import InpaintError


def pick_device(name: str | torch.device | None = None) -> torch.device:
    """The named device, checked, or the best one available."""
    if name is None:
        # Apple's GPUs lack operations that our networks use, so they run only when named.
        found = torch.accelerator.current_accelerator(check_available=True)
        return found if found and found.type != "mps" else torch.device("cpu")
    try:
        return torch.zeros(1, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0].split(". ")[0]
        raise InpaintError(f"The device '{name}' cannot be used ({cause}). Try '{pick_device()}'.") from error


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware computes in bfloat16. Where it is emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and (torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())
