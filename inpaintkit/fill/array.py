"""Fill the hole in an array of any size, type and number of channels."""

import logging
from collections.abc import Callable
from typing import get_args

import numpy as np
import torch

from inpaintkit.errors import InpaintError, suggestion
from inpaintkit.fill.generate import generate
from inpaintkit.fill.windows import plan
from inpaintkit.interfaces import Generator, Wrap

Progress = Callable[[int, int], None]
logger = logging.getLogger(__name__)


def fill_array(
    generator: Generator,
    values: np.ndarray,
    hole: np.ndarray | None,
    *,
    device: torch.device,
    wrap: Wrap = "none",
    ignore: np.ndarray | None = None,
    with_uncertainty: bool = False,
    progress: Progress | None = None,
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return a filled copy of height x width [x channels] `values`, and the uncertainty if asked.

    Non-finite pixels and those of `ignore` are never sources, and stay as they are unless they are in the hole.
    Without a `hole`, the non-finite pixels are filled.
    """
    if wrap not in get_args(Wrap):
        raise InpaintError(f"There is no wrap '{wrap}'. {suggestion(str(wrap), get_args(Wrap))}")
    filled = np.array(values, order="C")
    pixels = np.atleast_3d(filled)
    pending, blocked = _pending_and_blocked(pixels, hole, ignore)
    uncertainty = np.zeros(pending.shape, np.float32) if with_uncertainty else None

    windows = plan(pending, blocked, generator, wrap)
    if not windows:
        logger.warning("The mask marks nothing, so the picture is unchanged.")
    for done, window in enumerate(windows, 1):
        unseen = window.cut(blocked)
        if unseen.all():
            rows, columns = window.core
            raise InpaintError(
                f"The hole near row {rows.start}, column {columns.start} has only missing data around it, so there is"
                " nothing to fill it from. Take it out of the mask, or add the missing data to the mask."
            )
        fill, doubt = generate(generator, window.cut(pixels), unseen, device)
        here, core = pending[window.in_picture], pixels[window.in_picture]
        for channel in range(core.shape[2]):  # plane by plane is several times faster than broadcasting the mask
            np.copyto(core[..., channel], fill[..., channel][window.in_view], where=here)
        if uncertainty is not None:
            if doubt is None:
                raise InpaintError(f"{type(generator).__name__} gives no uncertainty. Use the default model for that.")
            np.copyto(uncertainty[window.in_picture], doubt[window.in_view], where=here)
        blocked[window.in_picture] &= ~here
        if progress:
            progress(done, len(windows))
    return filled, uncertainty


def _pending_and_blocked(
    pixels: np.ndarray, hole: np.ndarray | None, ignore: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The pixels to fill, and all those that are no source."""
    blocked = np.zeros(pixels.shape[:2], bool)
    if pixels.dtype.kind == "f":
        for channel in range(pixels.shape[2]):
            blocked |= ~np.isfinite(pixels[..., channel])
    if hole is None:
        if pixels.dtype.kind != "f":
            raise InpaintError(f"An image of type {pixels.dtype} has no NaN to take for the hole. Give a mask.")
        hole = blocked.copy() if ignore is None else blocked & ~ignore
    blocked |= hole
    if ignore is not None:
        blocked |= ignore
    if blocked.all() and hole.any():
        raise InpaintError(
            f"The hole covers {hole.mean():.0%} of the picture and leaves no known pixel to fill from."
            " If white means keep, invert the mask."
        )
    return hole, blocked
