"""A generator that is ready to use."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from inpaintkit import atomic, bands, files, registry
from inpaintkit.errors import InpaintError
from inpaintkit.fill import Progress, fill_array, unpack
from inpaintkit.hub import checkpoint
from inpaintkit.interfaces import Generator, Wrap


@dataclass(eq=False)
class Model:
    name: str
    generator: Generator = field(repr=False)
    config: dict[str, Any] = field(repr=False)
    device: torch.device
    folder: Path | None = field(default=None, repr=False)
    """The checkpoint that it was loaded from, if any."""

    def inpaint(
        self,
        image: Any,
        mask: Any = None,
        *,
        wrap: Wrap | None = None,
        ignore: Any = None,
        return_uncertainty: bool = False,
        progress: Progress | None = None,
    ) -> Any:
        """Fill the hole that `mask` marks, or without a mask the missing (NaN) pixels.

        `image` is a NumPy array, PIL image, tensor (also a batch) or path, and comes back as the same kind, type and
        shape; a path gives an array. `wrap` joins opposite edges: "x", "y" or "xy". `ignore` marks pixels that are
        neither copied from nor filled. `return_uncertainty` adds a height x width map of the expected error, in the
        image's units. `progress(done, total)` is called after each window.
        """
        if isinstance(image, torch.Tensor) and image.ndim == 4:
            results = [
                self.inpaint(
                    one,
                    _of_batch(mask, index, len(image)),
                    wrap=wrap,
                    ignore=_of_batch(ignore, index, len(image)),
                    return_uncertainty=return_uncertainty,
                    progress=progress,
                )
                for index, one in enumerate(image)
            ]
            return tuple(map(torch.stack, zip(*results, strict=True))) if return_uncertainty else torch.stack(results)

        unpacked = unpack(image, mask)
        raster, shape = unpacked.raster, unpacked.raster.values.shape[:2]
        hole = raster.missing if mask is None else files.hole_from(mask, shape)
        ignored = None if ignore is None else files.hole_from(ignore, shape)
        if mask is not None and raster.missing is not None:
            ignored = raster.missing if ignored is None else raster.missing | ignored
        filled, uncertainty = fill_array(
            self.generator,
            raster.values,
            hole,
            device=self.device,
            wrap=wrap or raster.wrap,
            ignore=ignored,
            with_uncertainty=return_uncertainty,
            progress=progress,
        )
        if mask is None:
            bands.keep_measured(raster, filled)
        return unpacked.pack(filled) if uncertainty is None else (unpacked.pack(filled), unpacked.pack_map(uncertainty))

    def save_pretrained(self, folder: str | Path, *, half: bool = False) -> None:
        """Write a checkpoint that `from_pretrained` loads; with `half`, in float16 at half the size."""
        if registry.find("generator", self.config["generator"]["name"]).details.get("suffixes"):
            raise InpaintError(f"{self.name} is already a file and has no checkpoint. Copy the file instead.")
        checkpoint.write(Path(folder), self.generator, self.config, half=half)
        for name in (checkpoint.CARD, checkpoint.RECIPE):
            if self.folder and (self.folder / name).is_file():
                atomic.write_text(Path(folder) / name, (self.folder / name).read_text(encoding="utf-8"))


def _of_batch(masks: Any, index: int, count: int) -> Any:
    """One image's mask, out of one for each or one for all."""
    if getattr(masks, "ndim", 0) < 3:
        return masks
    if len(masks) not in (1, count):
        raise InpaintError(f"A batch of {count} images needs one mask or {count}, not {len(masks)}.")
    return masks[index % len(masks)]
