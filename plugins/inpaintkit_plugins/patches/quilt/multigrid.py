"""Solve a weighted Poisson equation on any set of pixels, in a time that follows their number.

Conjugate gradients, preconditioned by multigrid. The smoother is an incomplete factorisation, which is exact along a
line, so a strong grain does not slow it.
"""

import cv2
import numpy as np

from inpaintkit_plugins.compiled import compiled
from inpaintkit_plugins.patches.planes import grown

WAYS = np.array([(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)])
"""A pixel's neighbours in reading order. Way `7 - n` leads back from way `n`."""
LANES = 3  # channels solved at once
COARSEST = 4  # runs
COARSE_TIE, COARSE_RIM = 0.55, 0.7  # ties that span twice the distance are about half as stiff


class Cells:
    """A mask's pixels and their neighbours, packed in reading order, so that a run's neighbours are runs too."""

    def __init__(self, mask: np.ndarray) -> None:
        self.mask, padded = mask, cv2.copyMakeBorder(mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
        self.width, flat = padded.shape[1], padded.ravel()
        self.places = np.flatnonzero(grown(padded, 1))
        """Flat, in the mask with a border of one pixel."""
        starts, stops = (np.flatnonzero(flat[1:] != flat[:-1]) + 1).reshape(-1, 2).T
        self.corners = np.array(np.divmod(starts, self.width)) - 1
        firsts = self.places.searchsorted([starts - self.width, starts, starts + self.width])
        self.runs = np.vstack([firsts, stops - starts]).T.astype(np.uint64, order="C")
        """For each run of the mask: its first cell's number, between those above and below that; and its length."""

    def number(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.places.searchsorted((rows + 1) * self.width + columns + 1)


class Membrane:
    def __init__(self, cells: Cells, ties: np.ndarray, held: np.ndarray) -> None:
        """Each cell is tied to its neighbours along the first four ways by (4, n) `ties`.

        `held` (2, n) ties it to zero: through the rim, and on the spot. Cells outside the mask have no ties.
        """
        self.runs, self.ties, self.coarser = cells.runs, ties, None
        self.diagonal, self.pivots = held[0] + held[1], np.zeros_like(held[0])
        _factorise(self.runs, ties, self.diagonal, self.pivots)
        if len(self.runs) > COARSEST:
            pooled = cv2.dilate(cells.mask.view(np.uint8), np.ones((2, 2), np.uint8), anchor=(0, 0))
            coarse = Cells(pooled[::2, ::2].copy())
            self.parents = np.vstack([coarse.number(*cells.corners // 2), cells.corners % 2]).T.astype("u8", order="C")
            """For each run: the coarser cell that it starts in, and at which row and column of it."""
            coarse_ties, coarse_held = (np.zeros((count, len(coarse.places)), np.float32) for count in (4, 2))
            _coarsen(self.runs, self.parents, ties, held, coarse_ties, coarse_held)
            self.coarser = Membrane(coarse, COARSE_TIE * coarse_ties, coarse_held)

    def solve(self, forces: np.ndarray, steps: int) -> np.ndarray:
        """`forces` is (LANES, n), and is used up."""
        solution, direction, last = np.zeros_like(forces), np.zeros_like(forces), np.ones(LANES)
        for _ in range(steps):
            guess = self._cycle(forces)
            progress, pushback = np.vecdot(forces, guess) + 1e-30, np.zeros_like(forces)
            _add(guess, direction, progress / last)
            direction, last = guess, progress
            _push(self.runs, self.ties, self.diagonal, direction, pushback)
            strides = progress / (1e-30 - np.vecdot(direction, pushback))
            _add(solution, direction, strides)
            _add(forces, pushback, strides)
        return solution

    def _cycle(self, forces: np.ndarray) -> np.ndarray:
        solution = forces.copy()
        _relax(self.runs, self.ties, self.pivots, solution)
        left = forces.copy()
        if self.coarser:
            _push(self.runs, self.ties, self.diagonal, solution, left)
            coarse = np.zeros((LANES, len(self.coarser.pivots)), np.float32)
            _restrict(self.runs, self.parents, left, coarse)
            _prolong(self.runs, self.parents, self.coarser._cycle(coarse), solution)
            left[:] = forces
        _push(self.runs, self.ties, self.diagonal, solution, left)
        _relax(self.runs, self.ties, self.pivots, left)
        solution += left
        return solution


def _add(totals: np.ndarray, values: np.ndarray, factors: np.ndarray) -> None:
    for total, value, factor in zip(totals, values, factors.tolist(), strict=True):
        cv2.scaleAdd(value, factor, total, total)


# Indices are unsigned, which spares numba a test for negative ones and lets it use vector instructions.
ONE = np.uint64(1)


@compiled
def _factorise(runs: np.ndarray, ties: np.ndarray, diagonal: np.ndarray, pivots: np.ndarray) -> None:
    for above, first, below, length in runs:
        for step in range(length):
            up, at, down = above + step, first + step, below + step
            a, b, c, d = ties[0, at], ties[1, at], ties[2, at], ties[3, at]
            diagonal[at] += (
                a + b + c + d + ties[3, at + ONE] + ties[2, down - ONE] + ties[1, down] + ties[0, down + ONE]
            )
            lost = a * a * pivots[up - ONE] + b * b * pivots[up] + c * c * pivots[up + ONE]
            pivots[at] = np.float32(1) / (diagonal[at] - lost - d * d * pivots[at - ONE])


@compiled
def _coarsen(
    runs: np.ndarray,
    parents: np.ndarray,
    ties: np.ndarray,
    held: np.ndarray,
    coarse_ties: np.ndarray,
    coarse_held: np.ndarray,
) -> None:
    for run in range(len(runs)):
        start, lower, offset = parents[run]
        for step in range(runs[run, 3]):
            at, parent, right = runs[run, 1] + step, start + (step + offset >> ONE), step + offset & ONE
            a, b, c, d = ties[0, at], ties[1, at], ties[2, at], ties[3, at]
            coarse_held[0, parent] += np.float32(COARSE_RIM) * held[0, at]
            coarse_held[1, parent] += held[1, at]
            if lower and right:
                coarse_ties[3, parent + ONE] += c
            elif lower:
                coarse_ties[3, parent] += a + d
            elif right:
                coarse_ties[1, parent] += a + b
                coarse_ties[2, parent] += c
            else:
                coarse_ties[0, parent] += a
                coarse_ties[1, parent] += b + c
                coarse_ties[3, parent] += d


@compiled
def _push(runs: np.ndarray, ties: np.ndarray, diagonal: np.ndarray, values: np.ndarray, forces: np.ndarray) -> None:
    """Add the forces that the ties exert on `values`."""
    a, b, c, d = ties[0], ties[1], ties[2], ties[3]
    for above, first, below, length in runs:
        for lane in range(LANES):
            value, force = values[lane], forces[lane]
            for step in range(length):
                up, at, down = above + step, first + step, below + step
                force[at] += (
                    (a[at] * value[up - ONE] + b[at] * value[up] + c[at] * value[up + ONE])
                    + (d[at] * value[at - ONE] - diagonal[at] * value[at] + d[at + ONE] * value[at + ONE])
                    + (c[down - ONE] * value[down - ONE] + b[down] * value[down] + a[down + ONE] * value[down + ONE])
                )


@compiled
def _relax(runs: np.ndarray, ties: np.ndarray, pivots: np.ndarray, values: np.ndarray) -> None:
    """Turn forces into nearly the moves that would balance them. Only the pass along a run is not in parallel."""
    a, b, c, d = ties[0], ties[1], ties[2], ties[3]
    for above, first, _, length in runs:
        for lane in range(LANES):
            value = values[lane]
            for step in range(length):
                up, at = above + step, first + step
                pull = a[at] * value[up - ONE] + b[at] * value[up] + c[at] * value[up + ONE]
                value[at] = (value[at] + pull) * pivots[at]
        x = y = z = np.float32(0)
        for at in range(first, first + length):
            tie = d[at] * pivots[at]
            x, y, z = values[0, at] + tie * x, values[1, at] + tie * y, values[2, at] + tie * z
            values[0, at], values[1, at], values[2, at] = x, y, z
    for _, first, below, length in runs[::-1]:
        for lane in range(LANES):
            value = values[lane]
            for step in range(length):
                at, down = first + step, below + step
                pull = c[down - ONE] * value[down - ONE] + b[down] * value[down] + a[down + ONE] * value[down + ONE]
                value[at] += pull * pivots[at]
        x = y = z = np.float32(0)
        for step in range(length):
            at = first + length - ONE - step
            tie = d[at + ONE] * pivots[at]
            x, y, z = values[0, at] + tie * x, values[1, at] + tie * y, values[2, at] + tie * z
            values[0, at], values[1, at], values[2, at] = x, y, z


@compiled
def _restrict(runs: np.ndarray, parents: np.ndarray, fine: np.ndarray, coarse: np.ndarray) -> None:
    for run in range(len(runs)):
        first, start, offset = runs[run, 1], parents[run, 0], parents[run, 2]
        for step in range(runs[run, 3]):
            for lane in range(LANES):
                coarse[lane, start + (step + offset >> ONE)] += fine[lane, first + step]


@compiled
def _prolong(runs: np.ndarray, parents: np.ndarray, coarse: np.ndarray, fine: np.ndarray) -> None:
    for run in range(len(runs)):
        first, start, offset = runs[run, 1], parents[run, 0], parents[run, 2]
        for step in range(runs[run, 3]):
            for lane in range(LANES):
                fine[lane, first + step] += coarse[lane, start + (step + offset >> ONE)]
