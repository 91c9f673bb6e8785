"""Where a pattern repeats, as checks and bricks do, take the first guess from its repeats."""

import numpy as np

from inpaintkit_plugins.patches.layout.changes import Repeat
from inpaintkit_plugins.patches.layout.pyramid import Level
from inpaintkit_plugins.patches.planes import blur, bounds, cropped

SHIFTS, REACH = 12, 6  # each is tried on the known cells within about this many of the hole
# A weight is a product of powers, which are fitted to training pictures.
MISS, CHANGE, DISTANCE = -2.0, -2.4, -0.5  # a repeat's: of its miss nearby, its change overall, and its length
OWN, VARIANCE, DETAIL = 2.5, -0.66, -1.28  # the guess's: a factor, and powers of its variance and of the detail nearby
FLOOR = 0.01
CLOSE = 0.25  # the change under a repeat of a lattice, against the usual


def is_lattice(repeats: list[Repeat]) -> bool:
    """Whether the picture repeats closely in two directions."""
    close = np.array([complex(across, down) for down, across, change in repeats if change < CLOSE])
    return bool((np.abs((close[:, None] * close.conj()).imag) > 0.5 * np.abs(close[:, None] * close)).any())


def add_echoes(level: Level, variance: np.ndarray, repeats: list[Repeat]) -> None:
    """Change the level's guess, and its `variance`, in place."""
    known, hole, source = level.masks()
    box, planes = bounds(hole, 2 * REACH), np.concatenate([level.features, source[None]])
    features, shown, hole = level.features[:, *box], known[box].astype(np.float32), hole[box]

    def nearby(apart: np.ndarray, weight: np.ndarray) -> np.ndarray:
        return ((blur(_squares(apart) * weight, REACH) + 0.02) / (blur(weight, REACH) + 0.005))[hole] + FLOOR

    detail = nearby(features - np.array([blur(plane, 2) for plane in features]), shown)
    guesses, weights = [features[:, hole]], [OWN * (blur(variance[box], 3)[hole] + FLOOR) ** VARIANCE * detail**DETAIL]
    for down, across, change in repeats:
        echo = cropped(planes, box[0].start + down, box[1].start + across, hole.shape)
        factor = change**CHANGE * (down * down + across * across + 1) ** (DISTANCE / 2)
        weights.append(factor * nearby(echo[:-1] - features, echo[-1] * shown) ** MISS * echo[-1][hole])
        guesses.append(echo[:-1].reshape(len(features), -1).compress(hole.ravel(), 1))
    shares, options = np.array(weights) / sum(weights), np.array(guesses)
    features[:, hole] = mean = np.einsum("kn,kcn->cn", shares, options)
    variance[box][hole] = shares[0] * variance[box][hole] + (shares * _squares((options - mean).swapaxes(0, 1))).sum(0)


def _squares(planes: np.ndarray) -> np.ndarray:
    return np.einsum("c...,c...->...", planes, planes)
