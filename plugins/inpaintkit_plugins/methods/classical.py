"""Baselines without weights. Where people would use a library, these call it."""

import cv2
import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Fill, Method, Task, import_extra


class Mean(Method):
    """The mean colour of the known pixels: the score to beat, since PSNR rewards a flat fill."""

    def fill(self, task: Task) -> Fill:
        mean = task.image.sum(0, np.float64).sum(0) / np.count_nonzero(task.known)
        task.image[task.hole] = mean
        return Fill(task.image)


class Telea(Method):
    """Telea, "An Image Inpainting Technique Based on the Fast Marching Method" (2004), by OpenCV."""

    context = 16
    # OpenCV adds a term of about one unit whatever the data's range, so the range has to dwarf it.
    RANGE = 65535

    def __init__(self, radius: int = 3) -> None:
        self.radius = radius

    def fill(self, task: Task) -> Fill:
        # OpenCV reads the second row and column in place of the first, even where they are hole.
        mask = np.pad(~task.known, 1, "edge").view(np.uint8)
        for plane in np.moveaxis(task.image, 2, 0):
            filled = cv2.inpaint(np.pad(plane * self.RANGE, 1, "edge"), mask, self.radius, cv2.INPAINT_TELEA)
            plane[...] = filled[1:-1, 1:-1] / self.RANGE
        return Fill(task.image)


class Biharmonic(Method):
    """The smoothest surface that meets the hole's rim (Damelin and Hoang, 2018), by scikit-image."""

    context = 16

    def fill(self, task: Task) -> Fill:
        from skimage.restoration import inpaint_biharmonic

        # In float32 the system is too ill-conditioned for a wide hole.
        return Fill(inpaint_biharmonic(task.image.astype(np.float64), ~task.known, channel_axis=-1).astype(np.float32))


class PatchMatch(Method):
    """Barnes et al., "PatchMatch" (SIGGRAPH 2009), by PyPatchMatch, which works in 8 bits.

    `patch_size` is a radius: 3 compares 7x7 patches.
    """

    channels = 3
    context = 128
    varies = True

    def __init__(self, patch_size: int = 3, seed: int = 0) -> None:
        if not import_extra("patchmatch", "patchmatch").patchmatch_available:
            raise InpaintError("PyPatchMatch's native library does not load. Run: pip install --upgrade pypatchmatch")
        self.patch_size, self.seed = patch_size, seed

    def fill(self, task: Task) -> Fill:
        import patchmatch

        patchmatch.set_random_seed((self.seed + task.seed) % 2**32)
        levels = np.rint(task.image.clip(0, 1) * 255).astype(np.uint8)
        return Fill(patchmatch.inpaint(levels, ~task.known, patch_size=self.patch_size) / np.float32(255))
