"""Take the array out of what a caller holds, and put a filled array back into the same kind of thing."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from inpaintkit import files
from inpaintkit.errors import InpaintError
from inpaintkit.files.palettes import reindexed
from inpaintkit.interfaces import Raster


@dataclass(frozen=True)
class Unpacked:
    raster: Raster
    pack: Callable[[np.ndarray], Any] = lambda filled: filled
    pack_map: Callable[[np.ndarray], Any] = lambda uncertainty: uncertainty


def unpack(image: Any, mask: Any) -> Unpacked:
    if isinstance(image, str | os.PathLike):
        unpacked = _from_path(Path(image))
    elif isinstance(image, torch.Tensor):
        unpacked = _from_tensor(image, mask)
    elif isinstance(image, np.ma.MaskedArray):
        unpacked = _from_masked(image, mask)
    elif isinstance(image, np.ndarray):
        unpacked = Unpacked(Raster(image))
    else:
        unpacked = _from_pillow(image)
    values = unpacked.raster.values
    if values.ndim not in (2, 3) or values.size == 0 or values.dtype.kind not in "buif":
        raise InpaintError(
            f"An image is height x width [x channels] real numbers, but this has shape {values.shape}"
            f" and type {values.dtype}."
        )
    return unpacked


def _from_masked(image: np.ma.MaskedArray, mask: Any) -> Unpacked:
    nulls = np.ma.getmaskarray(image)

    def pack(filled: np.ndarray) -> np.ma.MaskedArray:
        still_missing = np.array(nulls)
        still_missing[... if mask is None else files.hole_from(mask, filled.shape[:2])] = False
        return np.ma.MaskedArray(filled, still_missing, fill_value=image.fill_value)

    missing = np.asarray(np.atleast_3d(nulls).any(2))
    return Unpacked(Raster(image.data, missing, missing_bands=nulls if image.ndim == 3 else None), pack)


def _from_path(path: Path) -> Unpacked:
    rasters = files.read(path).rasters
    if len(rasters) != 1:
        raise InpaintError(f"{path} holds {len(rasters)} images. Use inpaintkit.fill_file for it.")
    return Unpacked(rasters[0])


def _from_tensor(image: torch.Tensor, mask: Any) -> Unpacked:
    """Channels come first, as is usual in torch, unless the mask's size shows that they come last."""
    channels_first = image.ndim == 3 and image.shape[-1] > 4
    if image.ndim == 3 and hasattr(mask, "shape"):
        sides = [side for side in mask.shape if side > 1]
        fits_first, fits_last = ([s for s in part if s > 1] == sides for part in (image.shape[1:], image.shape[:2]))
        channels_first = channels_first if fits_first == fits_last else fits_first
    values = image.detach().cpu()
    values = values.float() if values.dtype == torch.bfloat16 else values  # NumPy has no such type

    def pack(filled: np.ndarray) -> torch.Tensor:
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

    def pack(filled: np.ndarray) -> Image.Image:
        if image.mode == "P":
            indices, ramp = np.asarray(image), image.resize((256, 1))  # with the same palette and transparency
            ramp.frombytes(bytes(range(256)))
            filled = reindexed(indices, np.asarray(ramp.convert("RGBA"))[0, : int(indices.max()) + 1], filled)
        result = image.copy()
        result.frombytes((np.packbits(filled, axis=1) if image.mode == "1" else filled).tobytes())
        return result

    return Unpacked(Raster(values), pack)
