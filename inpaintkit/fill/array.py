"""Fill the hole in an array of any size, type and number of channels, window by window."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import cv2
import numpy as np

from inpaintkit.errors import InpaintError
from inpaintkit.fill.task import run_task
from inpaintkit.fill.values import not_finite, put
from inpaintkit.fill.windows import Window, cut_windows, turn_off_seams
from inpaintkit.interfaces import Fill, Method, Task, Wrap

Progress = Callable[[int, int], None]
GUTTER = 16  # hidden pixels between a window and the far sources that are set beside it


def fill_array(
    method: Method,
    values: np.ndarray,
    hole: np.ndarray,
    *,
    wrap: Wrap = "none",
    ignore: np.ndarray | None = None,
    source: np.ndarray | None = None,
    guide: np.ndarray | None = None,
    seed: int = 0,
    with_uncertainty: bool = False,
    progress: Progress | None = None,
) -> Fill:
    """A filled copy of height x width [x channels] `values`. Pixels that are not finite count as ignored."""
    if method.window and any(turn := turn_off_seams(hole, wrap)):
        # Turned so that no hole lies on a seam, each is filled in one piece.
        planes = {"values": values, "hole": hole, "ignore": ignore, "source": source, "guide": guide}
        turned: dict[str, Any] = {
            name: np.roll(each, turn, (0, 1)) for name, each in planes.items() if each is not None
        }
        fill = fill_array(method, **turned, wrap=wrap, seed=seed, with_uncertainty=with_uncertainty, progress=progress)
        back = partial(np.roll, shift=np.negative(turn), axis=(0, 1))
        return Fill(back(fill.image), None if fill.uncertainty is None else back(fill.uncertainty))
    filled = np.array(values, order="C")
    pixels, unknown = np.atleast_3d(filled), hole | not_finite(filled)
    if ignore is not None:
        unknown |= ignore
    if source is not None and not method.copies:  # all that it sees gets into its fill
        unknown, source = unknown | ~source, None
    source = None if source is None else source & ~unknown
    sources = 0 if source is None else np.count_nonzero(source)
    if hole.any() and (unknown.all() or (source is not None and not sources)):
        raise InpaintError(
            f"The hole covers {hole.mean():.0%} of the picture, and no pixel is left to fill it from."
            " If white means keep, add `invert_mask=True`."
        )
    uncertainty = np.zeros(hole.shape, np.float32) if with_uncertainty else None
    windows = cut_windows(hole, unknown, method, wrap)
    for done, window in enumerate(windows, 1):
        known = ~window.cut(unknown)
        task = Task(
            window.cut(pixels),
            _joined_to_core(window, window.cut(hole) & ~known),
            known,
            known if source is None else window.cut(source),
            seed,
            wrap if method.window is None else "none",
            None if guide is None else window.cut(np.atleast_3d(guide)),
            with_uncertainty,
        )
        if source is not None and np.count_nonzero(task.source) < min(sources / 2, known.size / 4):
            task = _with_far_sources(task, pixels, source, window)
        if not task.source.any():
            raise InpaintError(
                f"The hole near row {window.core[0].start}, column {window.core[1].start} has only missing data or"
                " ignored pixels around it, so there is nothing to fill it from. Take it out of the mask."
            )
        fill, here = run_task(method, task, window.in_view), hole[window.in_picture]
        put(pixels[window.in_picture], here, fill.image)
        if uncertainty is not None:
            if fill.uncertainty is None:
                raise InpaintError("This model gives no uncertainty. Use the default model for that.")
            np.copyto(uncertainty[window.in_picture], fill.uncertainty, where=here)
        unknown[window.in_picture] &= ~here
        if progress:
            progress(done, len(windows))
    return Fill(filled, uncertainty)


def _joined_to_core(window: Window, pending: np.ndarray) -> np.ndarray:
    """Other holes in the view have their own windows, so filling them here would be wasted."""
    if np.count_nonzero(pending[window.in_view]) == np.count_nonzero(pending):
        return pending
    count, parts = cv2.connectedComponents(pending.view(np.uint8))
    touching = np.bincount(parts.view(np.int32)[window.in_view].ravel(), minlength=count) > 0
    return pending & touching[parts.view(np.int32)]


def _with_far_sources(task: Task, pixels: np.ndarray, source: np.ndarray, window: Window) -> Task:
    """Set a panel of the window's size beside it, from where the picture has the most sources."""
    sides = [min(len(span), side) for span, side in zip(window.view, source.shape, strict=True)]
    step = max(1, min(sides) // 8)
    kernel = [max(1, side // step) for side in sides[::-1]]
    cells = np.add.reduceat(source, range(0, source.shape[0], step), 0, np.float32)
    cells = np.add.reduceat(cells, range(0, source.shape[1], step), 1)
    counts = cv2.boxFilter(cells, -1, kernel, anchor=(0, 0), borderType=cv2.BORDER_CONSTANT)
    corner = np.minimum(
        np.multiply(np.unravel_index(counts.argmax(), counts.shape), step), np.subtract(source.shape, sides)
    )
    panel = tuple(slice(start, start + side) for start, side in zip(corner, sides, strict=True))

    def beside(near: np.ndarray, far: np.ndarray) -> np.ndarray:
        return np.hstack([near, np.pad(far, [(0, len(near) - len(far)), (GUTTER, 0), (0, 0)][: far.ndim])])

    return replace(
        task,
        image=beside(task.image, pixels[panel]),
        hole=beside(task.hole, np.zeros(sides, bool)),
        known=beside(task.known, source[panel]),
        source=beside(task.source, source[panel]),
        guide=None if task.guide is None else beside(task.guide, pixels[panel]),
    )
