"""Bend a piece slightly, so that its lines and edges meet those around it."""

from functools import cache

import cv2
import numpy as np

from inpaintkit_plugins.patches.planes import blur, shrink

NODES = 5  # along the longer side
STRAIN = 0.035  # how far neighbouring nodes usually move against each other, as a share of their distance
UNEVEN = 3.5  # a miss has edges in it if its mean square is this many times its median; noise has 2.2
WORTH = 0.4  # a bend must leave less than this share of the squared miss; in random texture, none does
SAMPLES = 500
BLURS = (4.0, 4.0, 2.0, 2.0, 0.8)


def bend(old: np.ndarray, piece: np.ndarray, ring: np.ndarray, step: int) -> np.ndarray | None:
    """For each pixel, how far (across, down) to reach in the plane `piece` to match `old` on the boolean `ring`.

    None if the piece is best left straight. Both are looked at `step` times smaller. This is Lucas and Kanade's method.
    """
    shape, weight = old.shape, shrink(ring.astype(np.float32), step)
    places = np.flatnonzero(weight > 0.9)
    if len(places) < 60:
        return None
    rows, columns = np.divmod(places[:: len(places) // SAMPLES + 1], weight.shape[1])
    totals = shrink(old * ring, step), shrink(piece * ring, step)
    misses = (totals[0] - totals[1])[rows, columns]
    squares = np.square(misses - misses.mean())
    if not 1e-6 + UNEVEN * np.sort(squares)[len(squares) // 2] < squares.mean() < 2 * totals[0][rows, columns].var():
        return None

    at = np.array([columns, rows], np.float32)[:, None]
    counts = tuple(2 + round((NODES - 2) * side / max(shape)) for side in shape)
    down, across = (_hats(side, count) for side, count in zip(shape, counts, strict=True))
    hats = (down[rows * step, :, None] * across[columns * step, None]).reshape(len(rows), -1)
    # A smooth difference of tone is the join's business.
    tone = np.linalg.inv(hats.T @ hats + 30 * _membrane(*counts, 1)) @ hats.T
    prior = _membrane(*counts, 2) / (STRAIN * max(shape) / step / (NODES - 1)) ** 2

    @cache
    def view(sigma: float) -> tuple[np.ndarray, np.ndarray]:
        share = blur(weight, sigma) + 1e-5
        ours, theirs = (blur(total, sigma) / share for total in totals)
        slopes = (cv2.Sobel(theirs, -1, *order, ksize=1, scale=0.5) for order in ((1, 0), (0, 1)))
        return ours[rows, columns], cv2.merge([theirs, *slopes])

    def miss_and_slopes(sigma: float, moves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ours, theirs = view(sigma)
        x, y = at + (moves @ hats.T)[:, None]
        found = cv2.remap(theirs, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]
        miss = ours - found[:, 0]
        return miss - hats @ (tone @ miss), found[:, 1:]

    moves = np.zeros((2, hats.shape[1]), np.float32)
    for sigma in BLURS:
        miss, slopes = miss_and_slopes(sigma, moves)
        jacobian = (slopes[:, :, None] * hats[:, None]).reshape(len(miss), -1)
        held = prior * (miss @ miss / len(miss) + 1e-7)
        system, wish = jacobian.T @ jacobian + held, jacobian.T @ miss - held @ moves.ravel()
        moves += cv2.solve(system, wish[:, None], flags=cv2.DECOMP_CHOLESKY)[1].reshape(2, -1)
    before, after = (np.square(miss_and_slopes(BLURS[-1], tried)[0]).sum() for tried in (0 * moves, moves))
    return down @ (step * moves).reshape(2, *counts) @ across.T if after < WORTH * before else None


def _hats(side: int, count: int) -> np.ndarray:
    """The (side, count) weights of the nodes along a side. They are bells, so that a bend has no kinks."""
    apart = np.linspace(0, count - 1, side, dtype=np.float32)[:, None] - np.arange(count, dtype=np.float32)
    weights = np.exp(-1.6 * np.square(apart))
    return weights / weights.sum(1, keepdims=True)


@cache
def _membrane(rows: int, columns: int, planes: int) -> np.ndarray:
    """The matrix that sums the squared differences between neighbouring nodes, in each of several planes."""
    nodes = np.eye(rows * columns).reshape(rows, columns, -1)
    links = np.vstack([np.diff(nodes, axis=axis).reshape(-1, rows * columns) for axis in (0, 1)])
    return np.kron(np.eye(planes), links.T @ links + 0.02 * np.eye(rows * columns)).astype(np.float32)
