"""Find the straight edges that enter the hole and leave it again, such as those of a pole, a wire or a horizon."""

import cv2
import numpy as np

from inpaintkit_plugins.patches.layout.pyramid import Level
from inpaintkit_plugins.patches.planes import blur, bounds, depth_in, grown
from inpaintkit_plugins.patches.quilt.grain import slopes

# Lengths are in cells of the level.
NEAREST, FURTHEST = 2.5, 4  # from the hole, where edges are looked for
FAINT = 0.02  # the least slope of one, in the picture's spread
EDGES, PAIRS = 120, 40  # the most that are kept
TURN = 0.17  # the sine of the angle by which an end may miss the other
SHORTEST, BEYOND = 12, 16  # between two ends, and how far past each the edge must run on
ASIDE = np.arange(-4, 5, dtype=np.float32)
WINDOW = np.clip(2 - np.abs(ASIDE) / 2, 0, 1)
TILTS = np.array([0, -0.09, 0.09])  # by which an edge may turn at either end
SURE = 0.5  # the share of the slope there that the straight edge must explain


def drawn_lines(level: Level) -> tuple[np.ndarray, np.ndarray]:
    """The features along those edges within the hole, and their share of each cell."""
    known, hole, _ = level.masks()
    drawn, box = np.zeros((len(level.features) + 1, *hole.shape), np.float32), bounds(hole, BEYOND + 8)
    planes = np.concatenate([level.features[:, *box], known[box][None]])
    starts, stops = _pairs(*_edges(planes[0], known[box], hole[box]), hole[box])
    if len(starts):
        profiles, sureness = _profiles(planes, starts, stops)
        used: set[complex] = set()
        for pair in np.argsort(-sureness)[: np.count_nonzero(sureness > SURE)]:
            if used.isdisjoint(ends := (starts[pair], stops[pair])):
                used.update(ends)
                _draw(drawn[:, *box], *ends, profiles[:, pair])
    return drawn[:-1] / (drawn[-1] + 1e-6), np.minimum(drawn[-1], 1) * hole


def _at(plane: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Places and directions are complex numbers: across, and down."""
    x, y = (np.float32(part).reshape(-1, places.shape[-1]) for part in (places.real, places.imag))
    return cv2.remap(plane, x, y, cv2.INTER_LINEAR).reshape(places.shape)


def _edges(main: np.ndarray, known: np.ndarray, hole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places of the strongest edges around the hole, and the directions in which they rise."""
    down, across = (slope * ~grown(~known, 1) for slope in slopes(blur(main, 0.6)))
    strength, distance = cv2.magnitude(down, across), depth_in(~hole)
    y, x = np.nonzero((distance > NEAREST) & (distance <= FURTHEST) & (strength > 2 * FAINT))
    if not len(y):
        return np.zeros(0, complex), np.zeros(0, complex)
    strongest = np.argsort(-strength[y, x])[: 20 * EDGES]
    y, x = y[strongest], x[strongest]
    places, rises = x + 1j * y, across[y, x] + 1j * down[y, x]
    xx, xy, yy = (cv2.blur(plane, (3, 3))[y, x] for plane in (across * across, across * down, down * down))
    normals = np.exp(0.5j * np.arctan2(2 * xy, xx - yy))
    normals *= np.where((rises * normals.conj()).real < 0, -1, 1)
    before, peak, after = _at(strength, places[:, None] + normals[:, None] * np.arange(-1, 2)).T
    places = places + normals * np.clip((after - before) / (2 * (2 * peak - before - after) + 1e-9), -0.5, 0.5)
    best = np.argsort(-peak)
    best = best[((peak >= before) & (peak > after))[best]][: 2 * EDGES]
    alike = (normals[best, None] * normals[best].conj()).real > 0.5
    twins = alike & (np.abs(places[best, None] - places[best]) < 2.5)
    best = best[~np.tril(twins, -1).any(1)][:EDGES]
    return places[best], normals[best]


def _pairs(places: np.ndarray, normals: np.ndarray, hole: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two ends of edges that point at each other across the hole."""
    first, second = np.nonzero(np.triu((normals[:, None] * normals.conj()).real > 1 - 2 * TURN**2, 1))
    between = places[second] - places[first]
    turns = np.maximum(*(np.abs((between * normals[end].conj()).real) for end in (first, second)))
    turns /= np.abs(between) + 1e-9
    kept = np.flatnonzero((turns < TURN) & (np.abs(between) > SHORTEST))
    if len(kept):
        along = places[first[kept], None] + between[kept, None] * np.linspace(0.3, 0.7, 5)
        kept = kept[_at(hole.astype(np.float32), along).min(1) > 0.5]
    kept = kept[np.argsort(turns[kept] + (first[kept] + second[kept]) * (TURN / EDGES))[:PAIRS]]
    return places[first[kept]], places[second[kept]]


def _profiles(planes: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features across both ends, as features x pairs x ends x ASIDE; and how sure each pair is to be one edge."""
    ways = ((stops - starts) / np.abs(stops - starts))[:, None, None] * np.exp(1j * TILTS)
    beyond = np.arange(0, BEYOND, 1.5)[:, None] * np.array([-1, 1])[:, None, None, None]
    places = np.stack([starts, stops], 1)[..., None, None, None] + ways[..., None, None] * (beyond + 1j * ASIDE)
    shown = _at(planes[-1], places) > 0.99
    seen = shown[..., 1:] & shown[..., :-1]
    rise = np.diff(_at(planes[0], places)) * seen * (WINDOW[1:] * WINDOW[:-1])
    counts = np.maximum(seen.sum(3, np.float32), places.shape[3] / 3)
    mean = rise.sum(3) / counts / np.sqrt((np.square(rise).sum(3) / counts).sum(3, keepdims=True) + FAINT**2)
    # Each end runs on in the direction in which its profile is clearest.
    best = np.arange(len(starts))[:, None], np.arange(2), np.square(mean).sum(3).argmax(2)
    near = shown[best] / (1 + np.abs(beyond[0, 0])) + 1e-6
    profiles = np.array([(_at(plane, places[best]) * near).sum(2) / near.sum(2) for plane in planes[:-1]])
    return profiles, mean[best].prod(1).sum(1)


def _draw(drawn: np.ndarray, start: complex, stop: complex, profiles: np.ndarray) -> None:
    """Add a band that fades from one end's profile to the other's."""
    way, length = (stop - start) / abs(stop - start), abs(stop - start)
    ends = [(round(end.real), round(end.imag)) for end in (start, stop)]
    band = cv2.line(np.zeros(drawn.shape[1:], np.uint8), ends[0], ends[1], (1,), len(ASIDE))
    y, x = np.divmod(np.flatnonzero(band.view(bool)), band.shape[1])
    local = (x + 1j * y - start) / way
    along, weight = np.clip(local.real / length, 0, 1), np.interp(local.imag, ASIDE, WINDOW)
    hats = np.maximum(1 - np.abs(local.imag - ASIDE[:, None]), 0) * weight
    first, second = profiles.swapaxes(0, 1) @ hats
    drawn[:-1, y, x] += first + along * (second - first)
    drawn[-1, y, x] += weight
