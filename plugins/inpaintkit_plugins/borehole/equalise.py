"""Even out the gain of a pad tool's buttons, and find the dead ones. A button's column moves as the tool turns."""

from collections.abc import Iterator

import numpy as np

GAIN_ROWS = 1024
"""Over this many rows, every button should have seen much the same rock."""
DEAD_ROWS = 128
FEWEST_ROWS = 32
"""A button with fewer measurements in a window is not judged."""

Cells = tuple[np.ndarray, np.ndarray]


def dead_buttons(values: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """The cells of buttons that hardly vary while their neighbours do, or that follow neither neighbour."""
    from scipy.ndimage import median_filter  # slow to import, and every fill loads this module

    dead = np.zeros_like(measured)
    for cells, _ in _windows(measured, DEAD_ROWS):
        seen = measured[cells]
        change = np.where(seen, values[cells] - _mean(values[cells], seen), 0)
        judged = np.flatnonzero(seen.sum(axis=0) >= FEWEST_ROWS)
        if len(judged) < 5:
            continue
        change, spread = change[:, judged], _mean(np.abs(change), seen)[judged]
        unit = change / np.maximum(np.linalg.norm(change, axis=0), 1e-30)
        likeness = (unit[:, 1:] * unit[:, :-1]).sum(axis=0)
        likeness = np.maximum(np.r_[0, likeness], np.r_[likeness, 0])
        flat = spread < 0.1 * median_filter(spread, 7, mode="wrap")
        noisy = (likeness < 0.3) & (median_filter(likeness, 7, mode="wrap") > 0.75)
        rows, columns = cells
        dead[rows, columns[:, judged[flat | noisy]]] = True
    return dead & measured


def equalised(values: np.ndarray, measured: np.ndarray) -> np.ndarray:
    """A float copy in which each button has the level and the spread of the typical one."""
    added, weights = np.zeros(values.shape, np.result_type(values, np.float32)), np.zeros((len(values), 1))
    for cells, weight in _windows(measured, GAIN_ROWS):
        seen = measured[cells]
        judged = seen.sum(axis=0) >= FEWEST_ROWS
        weights[cells[0][:, 0]] += weight
        if not judged.any():
            continue
        own = np.where(seen, values[cells], 0).astype(float)
        # A button is compared with the others in the same rows, as it may have measured only some of them.
        level = _mean(own, seen)
        spread = _mean(np.abs(own - level), seen)
        row_level = _mean(own.T, seen.T)[:, None]
        row_spread = _mean(np.abs(own - level).T, seen.T)[:, None]
        gain = (_mean(row_spread, seen) / np.maximum(spread, 1e-30)).clip(0.5, 2)
        added[cells] += weight * (seen & judged) * (_mean(row_level, seen) + gain * (own - level) - own)
    added /= weights
    return values + added


def _mean(values: np.ndarray, seen: np.ndarray) -> np.ndarray:
    return np.where(seen, values, 0).sum(axis=0, dtype=float) / np.maximum(seen.sum(axis=0), 1)


def _windows(measured: np.ndarray, length: int) -> Iterator[tuple[Cells, np.ndarray]]:
    """Half-overlapping windows: the cells of each, turned so that a button keeps its column, and its rows' weights."""
    height, width = measured.shape
    spare = max(0, height - length)
    for top in np.linspace(0, spare, 1 + -(-2 * spare // length)).astype(int):
        rows = np.arange(top, min(top + length, height))[:, None]
        columns = (np.arange(width) + _rotation(measured[rows[:, 0]])[:, None]) % width
        yield (rows, columns), np.hanning(len(rows) + 2)[1:-1, None]


def _rotation(measured: np.ndarray) -> np.ndarray:
    """By how many columns each row's pads have moved, followed from row to row since the pads look alike."""
    width, counts = measured.shape[1], measured.sum(axis=1)
    usual = np.argsort(counts, kind="stable")[len(counts) // 2]
    spectra = np.fft.rfft(measured, axis=1)
    overlaps = np.rint(np.fft.irfft(spectra * spectra[usual].conj(), width, axis=1))
    moves = np.array(sorted(range(-(width // 24) - 1, width // 24 + 2), key=abs))
    rotation = np.zeros(len(measured), int)
    for step, end in (1, len(measured)), (-1, -1):
        for row in range(usual + step, end, step):
            tried = rotation[row - step] + moves
            rotation[row] = tried[overlaps[row, tried % width].argmax()]
    return rotation
