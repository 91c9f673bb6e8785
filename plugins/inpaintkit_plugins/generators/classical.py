"""Baselines without weights. Where people would use a library, these call it."""

import cv2
import numpy as np
import torch
from torch import Tensor

from inpaintkit.errors import InpaintError, import_extra
from inpaintkit.interfaces import Generator
from inpaintkit_plugins.interpolate import push_pull


class Classical(Generator):
    """A method that fills one NumPy image at a time."""

    channels: int | None = None

    def fill(self, image: np.ndarray, hole: np.ndarray) -> np.ndarray:
        """`image` is float32 (H, W, C). `hole` is boolean (H, W), and neither empty nor full."""
        raise NotImplementedError

    def forward(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        pictures = (image * (1 - hole)).permute(0, 2, 3, 1).float().cpu().numpy()
        filled = [
            self.fill(picture, missing) if missing.any() and not missing.all() else picture
            for picture, missing in zip(pictures, hole[:, 0].cpu().numpy() > 0, strict=True)
        ]
        return {"image": torch.from_numpy(np.stack(filled)).permute(0, 3, 1, 2).to(image)}


class Mean(Classical):
    """The mean colour of the known pixels: the score to beat, since PSNR rewards a flat fill."""

    def fill(self, image: np.ndarray, hole: np.ndarray) -> np.ndarray:
        mean = image.sum((0, 1), dtype=np.float64) / np.count_nonzero(~hole)
        return np.where(hole[..., None], mean.astype(np.float32), image)


class PushPull(Generator):
    """Smooth interpolation through a pyramid: what a network with `start = "smooth"` gives before any training."""

    channels = None
    context = 128

    def forward(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        return {"image": push_pull(image, 1 - hole)}


class Telea(Classical):
    """Telea, "An Image Inpainting Technique Based on the Fast Marching Method" (2004), by OpenCV."""

    context = 16
    # OpenCV adds a term of about one unit whatever the data's range, so the range has to dwarf it.
    RANGE = 65535

    def __init__(self, radius: int = 3) -> None:
        super().__init__()
        self.radius = radius

    def fill(self, image: np.ndarray, hole: np.ndarray) -> np.ndarray:
        # OpenCV reads the second row and column in place of the first, even where they are hole.
        mask = np.pad(hole, 1, "edge").view(np.uint8)
        planes = np.pad(image.transpose(2, 0, 1) * self.RANGE, ((0, 0), (1, 1), (1, 1)), "edge")
        filled = [cv2.inpaint(plane, mask, self.radius, cv2.INPAINT_TELEA) for plane in planes]
        return np.where(hole[..., None], np.dstack(filled)[1:-1, 1:-1] / self.RANGE, image)


class Biharmonic(Classical):
    """The smoothest surface that meets the hole's rim (Damelin and Hoang, 2018), by scikit-image."""

    context = 16

    def fill(self, image: np.ndarray, hole: np.ndarray) -> np.ndarray:
        from skimage.restoration import inpaint_biharmonic

        # In float32 the system is too ill-conditioned for a wide hole.
        return inpaint_biharmonic(image.astype(np.float64), hole, channel_axis=-1).astype(np.float32)


class PatchMatch(Classical):
    """Barnes et al., "PatchMatch" (SIGGRAPH 2009), by PyPatchMatch, which works in 8 bits.

    `patch_size` is a radius: 3 compares 7x7 patches.
    """

    channels = 3
    context = 128

    def __init__(self, patch_size: int = 3, seed: int = 0) -> None:
        super().__init__()
        if not import_extra("patchmatch", "patchmatch").patchmatch_available:
            raise InpaintError("PyPatchMatch's native library does not load. Run: pip install --upgrade pypatchmatch")
        self.patch_size, self.seed = patch_size, seed

    def fill(self, image: np.ndarray, hole: np.ndarray) -> np.ndarray:
        import patchmatch

        patchmatch.set_random_seed(self.seed)
        levels = np.rint(image.clip(0, 1) * 255).astype(np.uint8)
        filled = patchmatch.inpaint(levels, hole, patch_size=self.patch_size)
        return np.where(hole[..., None], filled / np.float32(255), image)
