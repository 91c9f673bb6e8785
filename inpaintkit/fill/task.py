"""Run a method on one window: scale, blank, pad and match its channels, then undo all that."""

from dataclasses import replace
from typing import Any

import numpy as np

from inpaintkit.errors import InpaintError
from inpaintkit.fill.values import Scale, extremes
from inpaintkit.interfaces import Fill, Method, Task

# glibc hands freed memory back to the system, to be faulted in again page by page, until it has once freed a block
# this large. With one freed, untouched, a small hole in 6 megapixels takes quilt 52 ms for 63, and weave 50 for 76.
np.empty(31 << 20, np.uint8)


def run_task(method: Method, task: Task, kept: tuple[slice, ...]) -> Fill:
    """Fill a task that is still in the picture's own type and units, and return its `kept` part in them."""
    scale = Scale.of(task.image, task.known)
    # Never beyond the values that it may copy, so that constants and signs hold.
    limits = (scale.low, scale.high) if task.source is task.known else extremes(task.image, task.source)
    task = _padded(method, task)
    image = scale.to_unit(task.image, task.known)
    guide = None if task.guide is None else scale.to_unit(task.guide, task.known | task.hole).clip(0, 1)
    task = replace(task, image=image, guide=guide)

    # A constant channel, such as opaque alpha, stays as it is and need not be shown.
    shown, count = np.flatnonzero(scale.high > scale.low), image.shape[2]
    if count == method.channels or not len(shown):
        shown = np.arange(count)
    takes = method.channels or len(shown)
    if takes == count == len(shown):
        fills = [method.fill(task)]
        image = fills[0].image
    else:
        fills = [_in_group(method, task, shown[at : at + takes], takes) for at in range(0, len(shown), takes)]
    if not np.isfinite(image[kept].sum()):
        raise InpaintError("The model gave values that are not finite. Check its weights.")
    maps = [fill.uncertainty[kept] for fill in fills if fill.uncertainty is not None]
    uncertainty = np.mean(maps, 0) * scale.span[shown].mean() if maps else None
    return Fill(scale.from_unit(image[kept], limits), uncertainty)


def _padded(method: Method, task: Task) -> Task:
    padding = [(0, method.padded(side) - side) for side in task.hole.shape]
    if not any(after for _, after in padding):
        return task
    arrays = {name: array for name, array in vars(task).items() if isinstance(array, np.ndarray)}
    mirrored: dict[str, Any] = {
        name: np.pad(array, [*padding, (0, 0)][: array.ndim], "symmetric") for name, array in arrays.items()
    }
    return replace(task, **mirrored)


def _in_group(method: Method, task: Task, group: np.ndarray, takes: int) -> Fill:
    """Fill some channels of `task.image` in place. A group that is too short for the method is repeated."""
    repeated = np.resize(group, takes)
    guide = None if task.guide is None else task.guide.take(repeated, 2)
    fill = method.fill(replace(task, image=task.image.take(repeated, 2), guide=guide))
    for index, channel in enumerate(group):
        task.image[..., channel] = fill.image[..., index :: len(group)].mean(2)
    return replace(fill, image=task.image)
