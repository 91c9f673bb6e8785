"""Straight-line interpolation: the baseline that a check sets beside a model."""

import numpy as np

from inpaintkit.interfaces import Fill, Method, Task

BLOCK = 1 << 20  # values at a time, to bound the memory


def along_rows(image: np.ndarray, known: np.ndarray, wraps: bool) -> np.ndarray:
    """Bridge each row's gaps in place. Returns the length of each pixel's bridge: infinite if its row has no end."""
    lengths, width = np.empty(known.shape, np.float32), known.shape[1]
    step, columns = max(1, BLOCK // image[0].size), np.arange(width, dtype=np.int32)
    for top in range(0, len(known), step):
        block, seen = image[top : top + step], known[top : top + step]
        before = np.maximum.accumulate(np.where(seen, columns, -1), 1)
        after = np.minimum.accumulate(np.where(seen, columns, width)[:, ::-1], 1)[:, ::-1]
        one_end = (before < 0) | (after == width)
        before, after = (
            np.where(before < 0, before[:, -1:] - width if wraps else after, before),
            np.where(after == width, after[:, :1] + width if wraps else before, after),
        )
        rows, at = np.nonzero(~seen)
        start, stop = before[rows, at], after[rows, at]
        share = ((at - start) / np.maximum(stop - start, 1) * (stop > start))[:, None]
        block[rows, at] = block[rows, start % width] * (1 - share) + block[rows, stop % width] * share
        # With one end, a pixel is as unsure as in the middle of a bridge four times its distance from that end.
        spans = after - before if wraps else np.where(one_end, 4 * np.abs(columns - before), after - before)
        lengths[top : top + step] = np.where(seen.any(1, keepdims=True), spans, np.inf)
    return lengths


def _finish_down_columns(task: Task, lengths: np.ndarray) -> None:
    """Rows with nothing known are bridged from the rows above and below."""
    if not (reached := np.isfinite(lengths)).all():
        along_rows(task.image.swapaxes(0, 1), reached.T, "y" in task.wrap)


class Linear(Method):
    window = None

    def fill(self, task: Task) -> Fill:
        _finish_down_columns(task, along_rows(task.image, task.known, "x" in task.wrap))
        return Fill(task.image)


class LinearXY(Method):
    context = 16
    window = 2048

    def fill(self, task: Task) -> Fill:
        down = task.image.copy()
        tall = along_rows(down.swapaxes(0, 1), task.known.T, wraps=False).T
        wide = along_rows(task.image, task.known, wraps=False)
        _finish_down_columns(task, wide)
        weight = np.maximum(tall, 1) ** -2.0
        share = weight / np.maximum(weight + np.maximum(wide, 1) ** -2.0, 1e-12)
        return Fill(task.image + (down - task.image) * share[..., None])
