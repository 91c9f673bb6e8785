"""A first guess that carries edges and lines straight across the hole.

Chords cross the hole in many directions, and each cell takes a weighted mean of what lies at their ends. An end counts
most if the picture there is even along the chord, varies across it, and looks like the other end.
"""

import numpy as np

from inpaintkit_plugins.compiled import compiled
from inpaintkit_plugins.patches.layout.changes import Changes
from inpaintkit_plugins.patches.layout.pyramid import FEATURES, Level

ANGLES = np.arange(32) * np.pi / 32
DIRECTIONS = np.array([np.sin(ANGLES), np.cos(ANGLES)]) * np.where(0.76 * np.pi < ANGLES, -1, 1)
"""Down and across. The larger of the two is positive."""
ASIDE, NEAR, BEYOND = 2, 2, 6  # an end is seen on this many lines to each side: its value NEAR the rim, and its run
MARGIN = 2 * ASIDE + BEYOND
LAGS = np.arange(4, 24, 4)[:, None]

# An end's weight is a product of powers. They are fitted to training pictures, and then raised for sharper edges.
OWN = np.array([-0.66, 0.72])  # of how much it changes along the chord, and across it
OTHER = np.array([-0.24, 0.72, -0.96])  # of the same at the other end, and of how far apart the two are
SECOND_END, RUN, DISTANCE = 1.9, -6.5, -1.62
FLOOR = 0.01


def carried(level: Level, changes: Changes) -> tuple[np.ndarray, np.ndarray]:
    """The level's features with the guess in its hole, and the variance of the ends that it is the mean of."""
    known, hole = (np.pad(mask, MARGIN) for mask in level.masks()[:2])
    features = np.pad(np.moveaxis(level.features, 0, -1), [(MARGIN, MARGIN)] * 2 + [(0, 0)]).reshape(-1, FEATURES)
    strides, width = 1 / DIRECTIONS.max(0), hole.shape[1]
    paths = _flat((DIRECTIONS * strides)[..., None] * np.arange(max(hole.shape)), width)
    places = np.flatnonzero(hole)
    chords = np.empty((len(ANGLES) * len(places), 4), np.int32)
    positions = np.array(np.divmod(places, width))
    chords = chords[: _trace(hole.ravel(), places, positions, DIRECTIONS.argmax(0), paths, chords)]

    way, start = chords[:, :1], chords[:, 1:2]
    ends = start + paths[way, chords[:, 2:]]
    aside, along = np.ogrid[-ASIDE : ASIDE + 1, -ASIDE : BEYOND + ASIDE]
    outwards = DIRECTIONS[:, :, None, None, None] * np.array([-1, 1])[:, None, None]
    sideways = (DIRECTIONS[::-1] * np.array([[1], [-1]]))[:, :, None, None, None]
    values, looks = np.zeros((len(ends), 2, FEATURES), np.float32), np.zeros((len(ends), 2, 3), np.float32)
    views = _flat(outwards * along + sideways * aside, width)
    _look(features, known.ravel(), ends, chords, views, values, looks)

    seen, looks = known.ravel()[ends], np.log(np.maximum(looks, 0) + FLOOR)
    run = np.log(changes.under(LAGS * DIRECTIONS[0], LAGS * DIRECTIONS[1], changes.scale)).mean(0)
    own = looks[..., :2] @ OWN + (RUN * (run - run.mean()) + DISTANCE * np.log(strides))[way]
    weights = np.exp(own + (looks @ OTHER + SECOND_END)[:, ::-1] * seen[:, ::-1]) * seen
    sums = np.zeros((hole.size, FEATURES + 2))
    _spread(chords, paths, np.arange(1.0, max(hole.shape) + 1) ** DISTANCE, weights, values, sums)

    sums = np.moveaxis(sums.reshape(*hole.shape, -1)[MARGIN:-MARGIN, MARGIN:-MARGIN], -1, 0)
    reached, means = sums[-1] > 0, (sums[:-1] / (sums[-1] + 1e-300)).astype(np.float32)
    variance = np.maximum(means[-1] - np.square(means[:-1]).sum(0), 0)
    return np.where(reached, means[:-1], level.features), variance


def _flat(moves: np.ndarray, width: int) -> np.ndarray:
    down, across = np.rint(moves).astype(np.int64)
    return down * width + across


@compiled
def _trace(
    hole: np.ndarray, places: np.ndarray, positions: np.ndarray, axes: np.ndarray, paths: np.ndarray, chords: np.ndarray
) -> int:
    """A chord is a way, the place where its path starts, and the steps on it to its ends. Returns their number."""
    count = 0
    for way in range(len(paths)):
        for cell in range(len(places)):
            step = positions[axes[way], cell]
            start = places[cell] - paths[way, step]
            if not hole[start + paths[way, step - 1]]:
                chords[count, 0], chords[count, 1], chords[count, 2] = way, start, step - 1
                while hole[start + paths[way, step]]:
                    step += 1
                chords[count, 3] = step
                count += 1
    return count


@compiled
def _look(
    features: np.ndarray,
    known: np.ndarray,
    ends: np.ndarray,
    chords: np.ndarray,
    views: np.ndarray,
    values: np.ndarray,
    looks: np.ndarray,
) -> None:
    """For each end: its value, and the mean squares of its change along the chord, across it, and to the other end."""
    lines, shown = np.empty((2, 2 * ASIDE + 1, FEATURES), np.float32), np.empty(2 * ASIDE + 1, np.float32)
    for chord in range(len(ends)):
        for line in range(len(shown)):
            shown[line] = 1 / (1 + (line - ASIDE) ** 2 / ASIDE**2)
        for end in range(2):
            change = weight = np.float32(0.03)
            for line in range(len(shown)):
                met = 0
                for feature in range(FEATURES):
                    lines[end, line, feature] = 0
                if not known[ends[chord, end]]:
                    continue
                for step in range(ASIDE - abs(line - ASIDE), views.shape[3]):
                    place = np.uint64(ends[chord, end] + views[chords[chord, 0], end, line, step])
                    if known[place] and met < BEYOND:
                        met += 1
                        for feature in range(FEATURES):
                            gap = features[place, feature] - lines[end, line, feature]
                            if met <= NEAR:
                                lines[end, line, feature] += gap / np.float32(met)
                            else:
                                change += shown[line] * gap * gap
                        weight += shown[line] * np.float32(met > NEAR)
                shown[line] *= met > 0
            looks[chord, end, 0] = change / weight
        shown /= shown.sum()
        for end in range(2):
            for feature in range(FEATURES):
                values[chord, end, feature] = lines[end, ASIDE, feature]
                mean = square = apart = np.float32(0)
                for line in range(len(shown)):
                    value, gap = lines[end, line, feature], lines[0, line, feature] - lines[1, line, feature]
                    mean, square = mean + shown[line] * value, square + shown[line] * value * value
                    apart += shown[line] * gap * gap
                looks[chord, end, 1] += square - mean * mean
                looks[chord, end, 2] += apart


@compiled
def _spread(
    chords: np.ndarray, paths: np.ndarray, fall: np.ndarray, weights: np.ndarray, values: np.ndarray, sums: np.ndarray
) -> None:
    """Add to each cell's sums of the features, of their squares, and of the weights."""
    for chord in range(len(chords)):
        way, start, first, last = chords[chord]
        for end in range(2):
            square = 0.0
            for feature in range(FEATURES):
                square += values[chord, end, feature] ** 2
            for step in range(first + 1, last):
                place = np.uint64(start + paths[way, step])
                weight = weights[chord, end] * fall[last - step if end else step - first]
                for feature in range(FEATURES):
                    sums[place, feature] += weight * values[chord, end, feature]
                sums[place, FEATURES] += weight * square
                sums[place, FEATURES + 1] += weight
