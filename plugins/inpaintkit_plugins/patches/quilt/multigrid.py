"""Solve a weighted Poisson equation on any set of pixels, in a time that follows their number.

Conjugate gradients, preconditioned by multigrid. The smoother is an incomplete factorisation, which is exact along a
line, so a strong grain does not slow it.
"""

import numpy as np

from inpaintkit_plugins.compiled import compiled

WAYS = np.array([(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)])
"""A pixel's neighbours in reading order. Way `7 - n` leads back from way `n`."""
LANES = 3  # channels solved at once
COARSEST = 8


class Membrane:
    def __init__(self, cells: np.ndarray, neighbours: np.ndarray, weights: np.ndarray, held: np.ndarray) -> None:
        """Each of the (2, n) `cells`, in reading order, is tied to its (n, 8) `neighbours` by `weights`.

        `held` (2, n) ties it to zero: through the rim, and on the spot. The neighbour `n` stands for none.
        """
        self.neighbours, self.weights, self.coarser = neighbours, weights, None
        self.diagonal, self.pivots = held[0] + held[1], np.zeros(len(weights) + 1, np.float32)
        _factorise(neighbours, weights, self.diagonal, self.pivots)
        if len(weights) > COARSEST:
            halves = cells // 2
            keys = halves[0] * (width := halves[1].max() + 1) + halves[1]
            order = np.argsort(keys, kind="stable")
            first = np.diff(keys[order], prepend=-1) > 0
            self.parents = np.empty(len(keys), np.uint32)
            self.parents[order] = np.cumsum(first) - 1
            coarse = np.array(np.divmod(keys[order[first]], width))
            count = coarse.shape[1]
            ties = (
                np.full((count, 8), count, np.uint32),
                np.zeros((count, 8), np.float32),
                np.zeros((2, count), np.float32),
            )
            _coarsen(halves, self.parents, neighbours, weights, held, *ties)
            self.coarser = Membrane(coarse, *ties)

    def solve(self, forces: np.ndarray, steps: int) -> np.ndarray:
        """`forces` is (n + 1, LANES), with zeros in its last row, and is used up."""
        system, cells = (self.neighbours, self.weights, self.diagonal), np.arange(len(forces), dtype=np.uint32)
        solution, direction, last = np.zeros_like(forces), np.zeros_like(forces), np.ones(LANES, np.float32)
        for _ in range(steps):
            guess = self._cycle(forces)
            progress = np.diag(forces.T @ guess) + 1e-30
            direction, pushback = guess + direction @ np.diag(progress / last), np.zeros_like(forces)
            _restrict(*system, cells, pushback, direction, pushback)
            strides, last = np.diag(progress / (1e-30 - np.diag(direction.T @ pushback))), progress
            solution += direction @ strides
            forces += pushback @ strides
        return solution

    def _cycle(self, forces: np.ndarray) -> np.ndarray:
        solution, scratch = np.zeros_like(forces), np.zeros_like(forces)
        system = self.neighbours, self.weights, self.diagonal
        _relax(*system, self.pivots, forces, solution, scratch)
        if self.coarser:
            coarse = np.zeros((len(self.coarser.pivots), LANES), np.float32)
            _restrict(*system, self.parents, forces, solution, coarse)
            solution[:-1] += self.coarser._cycle(coarse).take(self.parents, 0)
        _relax(*system, self.pivots, forces, solution, scratch)
        return solution


@compiled
def _factorise(neighbours: np.ndarray, weights: np.ndarray, diagonal: np.ndarray, pivots: np.ndarray) -> None:
    for cell in range(len(weights)):
        lost = np.float32(0)
        for way in range(8):
            diagonal[cell] += weights[cell, way]
        for way in range(4):
            lost += weights[cell, way] * weights[cell, way] * pivots[neighbours[cell, way]]
        pivots[cell] = 1 / (diagonal[cell] - lost)


@compiled
def _coarsen(
    halves: np.ndarray,
    parents: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    held: np.ndarray,
    coarse_neighbours: np.ndarray,
    coarse_weights: np.ndarray,
    coarse_held: np.ndarray,
) -> None:
    """Ties that span twice the distance are half as stiff."""
    for cell in range(len(parents)):
        parent = parents[cell]
        coarse_held[0, parent] += 0.7 * held[0, cell]
        coarse_held[1, parent] += held[1, cell]
        for way in range(8):
            other = neighbours[cell, way]
            if other < len(parents) and parents[other] != parent:
                across = 3 * (halves[0, other] - halves[0, cell]) + halves[1, other] - halves[1, cell] + 4
                across -= across > 4
                coarse_neighbours[parent, across] = parents[other]
                coarse_weights[parent, across] += 0.55 * weights[cell, way]


@compiled
def _pull(
    neighbours: np.ndarray, weights: np.ndarray, values: np.ndarray, cell: int, first: np.int64, stop: np.int64
) -> tuple[np.float32, ...]:
    """The weighted sum over some ways. Given as plain numbers, each pair of them would be compiled anew."""
    a = b = c = np.float32(0)
    for way in range(first, stop):
        other, weight = neighbours[cell, way], weights[cell, way]
        a, b, c = a + weight * values[other, 0], b + weight * values[other, 1], c + weight * values[other, 2]
    return a, b, c


@compiled
def _relax(
    neighbours: np.ndarray,
    weights: np.ndarray,
    diagonal: np.ndarray,
    pivots: np.ndarray,
    forces: np.ndarray,
    solution: np.ndarray,
    change: np.ndarray,
) -> None:
    for cell in range(len(weights)):
        around = _pull(neighbours, weights, solution, cell, np.int64(0), np.int64(8))
        before = _pull(neighbours, weights, change, cell, np.int64(0), np.int64(4))
        for lane in range(LANES):
            left = forces[cell, lane] + around[lane] - diagonal[cell] * solution[cell, lane]
            change[cell, lane] = (left + before[lane]) * pivots[cell]
    for cell in range(len(weights) - 1, -1, -1):
        after = _pull(neighbours, weights, change, cell, np.int64(4), np.int64(8))
        for lane in range(LANES):
            change[cell, lane] += after[lane] * pivots[cell]
            solution[cell, lane] += change[cell, lane]


@compiled
def _restrict(
    neighbours: np.ndarray,
    weights: np.ndarray,
    diagonal: np.ndarray,
    parents: np.ndarray,
    forces: np.ndarray,
    solution: np.ndarray,
    coarse: np.ndarray,
) -> None:
    for cell in range(len(weights)):
        around = _pull(neighbours, weights, solution, cell, np.int64(0), np.int64(8))
        for lane in range(LANES):
            coarse[parents[cell], lane] += forces[cell, lane] + around[lane] - diagonal[cell] * solution[cell, lane]
