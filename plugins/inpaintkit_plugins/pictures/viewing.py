"""A picture's values in the colours that a viewer gives them."""

from functools import lru_cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageCms

from inpaintkit.interfaces import colours
from inpaintkit_plugins.pictures import tiff
from inpaintkit_plugins.pictures.stored import Stored

_MODES = {"grey": "L", "RGB": "RGB", "CMYK": "CMYK"}


def shown(stored: Stored, values: np.ndarray) -> np.ndarray:
    """Measurements and deep greys keep their values, since they may use little of their type's range."""
    if (mode := _MODES.get(stored.colour)) is None:
        return colours(values)
    bands = np.atleast_3d(values if stored.palette is not None else tiff.as_shown(stored, values))
    if bands.dtype == np.uint16 and mode != "L" and not stored.georeferenced:
        bands = (bands >> 8).astype(np.uint8)
    tones, alpha = np.split(bands, [len(mode)], 2)
    if bands.dtype == np.uint8:
        tones = _in_srgb(tones, mode, stored.icc)
    elif mode == "CMYK":
        tones = -tones[..., :3].astype(float) - tones[..., 3:]
    return np.dstack([tones, alpha]) if alpha.size else tones


def _in_srgb(tones: np.ndarray, mode: str, profile: bytes | None) -> np.ndarray:
    transform = _transform(profile, mode) if profile else None
    if transform is None and mode != "CMYK":
        return tones
    image = Image.frombytes(mode, tones.shape[1::-1], tones.tobytes())
    return np.asarray(transform.apply(image) if transform else image.convert("RGB"))


@lru_cache(8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        source = ImageCms.ImageCmsProfile(BytesIO(profile))
        # Without its cache, one transform can serve several threads.
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except OSError, ImageCms.PyCMSError:  # viewers pass over a damaged profile too
        return None
