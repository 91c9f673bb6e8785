"""Run a generator on one window: blank, scale, pad and match its channels, then undo all that."""

import numpy as np
import torch
from torch import Tensor

from inpaintkit.errors import InpaintError
from inpaintkit.interfaces import Generator

# glibc hands freed memory back to the system, to be faulted in again page by page, until it has once freed a block
# this large. Freeing one, untouched, makes every later fill about a sixth faster.
np.empty(31 << 20, np.uint8)


@torch.inference_mode()
def generate(
    generator: Generator, pixels: np.ndarray, blocked: np.ndarray, device: torch.device
) -> tuple[np.ndarray, np.ndarray | None]:
    """Fill the `blocked` pixels of an (H, W, C) array. Returns that in its type, and any uncertainty in its units."""
    height, width = blocked.shape
    padding = [(0, generator.padded(side) - side) for side in (height, width)]
    if any(after for _, after in padding):
        pixels, blocked = np.pad(pixels, [*padding, (0, 0)], "symmetric"), np.pad(blocked, padding, "symmetric")

    exact_type = np.result_type(pixels.dtype, np.float32)
    planes = pixels.transpose(2, 0, 1).astype(exact_type, order="C")
    np.copyto(planes, planes[:, *np.unravel_index(blocked.argmin(), blocked.shape), None, None].copy(), where=blocked)
    low, high = planes.min((1, 2), keepdims=True), planes.max((1, 2), keepdims=True)
    # 8-bit pictures keep their natural colours; any other units are stretched over the known range.
    offset, span = (0 * low, 0 * low + 255) if pixels.dtype == np.uint8 else (low, high - low)
    planes -= offset
    planes /= np.where(span > 0, span, 1)
    planes *= ~blocked

    # A constant channel, such as opaque alpha, stays as it is and need not be shown.
    shown = np.flatnonzero(high > low)
    if len(planes) == generator.channels or len(shown) in (0, len(planes)):
        shown = np.arange(len(planes))
    image = torch.from_numpy(planes[shown]).to(device, torch.float32)
    hole = torch.from_numpy(blocked.astype(np.float32)).to(device)
    filled, uncertainty = _in_channel_groups(generator, image, hole)

    planes = planes[:, :height, :width]
    planes[shown] = filled[:, :height, :width].cpu().numpy()
    if not np.isfinite(planes).all():
        raise InpaintError(f"{type(generator).__name__} gave values that are not finite. Check its weights.")
    planes *= span
    planes += offset
    np.clip(planes, low, high, out=planes)  # never beyond what was measured nearby: constants and signs hold
    if pixels.dtype.kind != "f":
        np.rint(planes, out=planes)
    doubt = None if uncertainty is None else uncertainty[:height, :width].cpu().numpy() * span[shown].mean()
    return planes.astype(pixels.dtype).transpose(1, 2, 0), doubt


def _in_channel_groups(generator: Generator, image: Tensor, hole: Tensor) -> tuple[Tensor, Tensor | None]:
    """Show the generator as many channels at a time as it takes, repeating those of a short group."""
    takes = generator.channels or len(image)
    fills, doubts = [], []
    for group in image.split(takes):
        repeated = [channel % len(group) for channel in range(takes)]
        outputs = generator((group if len(group) == takes else group[repeated])[None], hole[None, None])
        filled = outputs["image"][0].float()
        if len(group) < takes:
            filled = torch.stack([filled[channel :: len(group)].mean(0) for channel in range(len(group))])
        fills.append(filled)
        if "uncertainty" in outputs:
            doubts.append(outputs["uncertainty"][0, 0].float())
    return torch.cat(fills), torch.stack(doubts).mean(0) if doubts else None
