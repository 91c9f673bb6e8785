"""Take the array out of what a caller holds, and put a filled array back into the same kind of thing."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inpaintkit import files
from inpaintkit.errors import InpaintError
from inpaintkit.files.palettes import reindexed
from inpaintkit.fill.values import not_finite
from inpaintkit.interfaces import NoData, Raster, ReadOptions


@dataclass(frozen=True)
class Unpacked:
    raster: Raster
    pack: Callable[[np.ndarray, np.ndarray], Any] = lambda filled, hole: filled
    pack_map: Callable[[np.ndarray], Any] = lambda uncertainty: uncertainty


def is_tensor(image: Any) -> bool:
    """Whoever holds a tensor has imported torch, so there is no need to."""
    return "torch" in sys.modules and isinstance(image, sys.modules["torch"].Tensor)


def unpack(image: Any, mask: Any, options: ReadOptions) -> Unpacked:
    if isinstance(image, str | os.PathLike):
        return Unpacked(files.read_one(Path(image), options))
    if is_tensor(image):
        unpacked = _from_tensor(image, mask)
    elif isinstance(image, np.ma.MaskedArray):
        unpacked = _from_masked(image)
    else:
        unpacked = Unpacked(Raster(image)) if isinstance(image, np.ndarray) else _from_pillow(image)
    values = unpacked.raster.values
    if values.ndim not in (2, 3) or values.size == 0 or values.dtype.kind not in "buif":
        raise InpaintError(
            f"An image is height x width [x channels] real numbers, but this has shape {values.shape}"
            f" and type {values.dtype}."
        )
    _mark_missing(unpacked.raster, np.ma.getmask(image), options.nodata)
    return unpacked


def _mark_missing(raster: Raster, masked: Any, nodata: NoData) -> None:
    values = np.atleast_3d(raster.values)
    if values.dtype.kind == "f":
        raster.missing = not_finite(values)
    if masked is np.ma.nomask and nodata is None and (raster.missing is None or not raster.missing.any()):
        return
    missing = ~np.isfinite(values) | np.atleast_3d(masked)
    if nodata is not None:
        shown = values[..., : len(nodata)] if isinstance(nodata, tuple) else values
        if np.size(nodata) > shown.shape[2]:
            raise InpaintError(f"The image has {shown.shape[2]} channels, so `nodata` takes one value.")
        equal = shown == np.asarray(nodata, np.result_type(values, np.float32))
        # One channel of a colour may equal the null by chance. One of several measurements does not.
        missing |= equal if values.dtype.kind == "f" and np.size(nodata) == 1 else equal.all(2, keepdims=True)
    raster.missing, raster.missing_channels = np.asarray(missing.any(2)), missing if raster.values.ndim == 3 else None


def _from_masked(image: np.ma.MaskedArray) -> Unpacked:
    def pack(filled: np.ndarray, hole: np.ndarray) -> np.ma.MaskedArray:
        still_missing = np.zeros(filled.shape, bool)
        if hole.shape == image.shape[:2]:
            still_missing[~hole] = np.ma.getmaskarray(image)[~hole]
        return np.ma.MaskedArray(filled, still_missing, fill_value=image.fill_value)

    return Unpacked(Raster(image.data, np.zeros(image.shape[:2], bool)), pack)


def _from_tensor(image: Any, mask: Any) -> Unpacked:
    """Channels come first, as is usual in torch, unless the mask's size shows that they come last."""
    import torch

    channels_first = image.ndim == 3 and image.shape[-1] > 4
    if image.ndim == 3 and hasattr(mask, "shape"):
        sides = [side for side in mask.shape if side > 1]
        fits_first, fits_last = ([s for s in part if s > 1] == sides for part in (image.shape[1:], image.shape[:2]))
        channels_first = channels_first if fits_first == fits_last else fits_first
    values = image.detach().cpu()
    values = values.float() if values.dtype == torch.bfloat16 else values  # NumPy has no such type

    def pack(filled: np.ndarray, hole: np.ndarray) -> torch.Tensor:
        result = torch.from_numpy(filled).to(image.device, image.dtype)
        return result.permute(2, 0, 1).contiguous() if channels_first else result

    raster = Raster((values.permute(1, 2, 0) if channels_first else values).numpy())
    return Unpacked(raster, pack, lambda uncertainty: torch.from_numpy(uncertainty).to(image.device))


def _from_pillow(image: Any) -> Unpacked:
    from PIL import Image

    if not isinstance(image, Image.Image):
        raise InpaintError(f"An image is a NumPy array, PIL image, tensor or path, not a {type(image).__name__}.")
    colours = image.convert("RGBA") if image.mode == "P" else image
    values = np.asarray(colours)

    def pack(filled: np.ndarray, hole: np.ndarray) -> Image.Image:
        if image.mode == "P":
            indices, ramp = np.asarray(image), image.resize((256, 1))  # with the same palette and transparency
            ramp.frombytes(bytes(range(256)))
            filled = reindexed(indices, np.asarray(ramp.convert("RGBA"))[0, : int(indices.max()) + 1], filled)
        result = image.resize(filled.shape[1::-1], Image.Resampling.NEAREST)  # with its palette and metadata
        result.frombytes((np.packbits(filled, axis=1) if image.mode == "1" else filled).tobytes())
        return result

    return Unpacked(Raster(values), pack)
