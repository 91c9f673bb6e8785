"""Fill dead pixels, specks and hairlines one pixel at a time. Thousands of pieces would be slow."""

import cv2
import numpy as np

from inpaintkit_plugins.compiled import compiled
from inpaintkit_plugins.patches.quilt.canvas import Canvas

SHALLOW = 1.1  # the mean depth of a hole that is nearly all rim
REACH, PATCH = 7, 2  # how far its source may lie, and the radius of what is compared
CHANCE = 0.3  # any seed but 0 changes costs by about this share


def copy_specks(canvas: Canvas, seed: int) -> None:
    places = np.flatnonzero(canvas.todo)
    parts = cv2.connectedComponents(canvas.todo.view(np.uint8), connectivity=4)[1].view(np.int32).take(places)
    places = places[(np.bincount(parts, canvas.depth.take(places)) <= SHALLOW * np.bincount(parts))[parts]]
    if not len(places):
        return
    origins, luck = np.full(len(places), -1), np.exp(np.random.default_rng(seed).normal(0, CHANCE * bool(seed), 1021))
    _match(canvas.main, canvas.known, canvas.source, places, luck, origins)
    places, origins = places[origins >= 0], origins[origins >= 0]
    canvas.lay(places, origins, pieces=len(places))


@compiled
def _match(
    main: np.ndarray, known: np.ndarray, source: np.ndarray, places: np.ndarray, luck: np.ndarray, origins: np.ndarray
) -> None:
    height, width = main.shape
    for index in range(len(places)):
        y, x, least = places[index] // width, places[index] % width, 1e30
        for v in range(max(y - REACH, 0), min(y + REACH + 1, height)):
            for u in range(max(x - REACH, 0), min(x + REACH + 1, width)):
                if not source[v, u]:
                    continue
                total = weights = 0.0
                for dy in range(-min(PATCH, y, v), min(PATCH + 1, height - max(y, v))):
                    for dx in range(-min(PATCH, x, u), min(PATCH + 1, width - max(x, u))):
                        weight = (known[y + dy, x + dx] & known[v + dy, u + dx]) / (1.0 + dy * dy + dx * dx)
                        total += weight * (main[y + dy, x + dx] - main[v + dy, u + dx]) ** 2
                        weights += weight
                # Squared weights, so that a match of a few pixels does not win by luck.
                cost = luck[(31 * index + v * width + u) % len(luck)] * (total + 1e-6) / weights**2 if weights else 1e30
                if cost < least:
                    least, origins[index] = cost, v * width + u
