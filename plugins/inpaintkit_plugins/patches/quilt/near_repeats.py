"""Continue a pattern that repeats to within a fraction of a pixel, as stripes and checks do in a JPEG or a scan.

Pieces are chosen by their rims at a coarse scale, and can slip by a pixel or a stripe where a repeat cannot.
"""

import cv2
import numpy as np

from inpaintkit_plugins.patches.layout.changes import repeats
from inpaintkit_plugins.patches.planes import blur, cropped, grown
from inpaintkit_plugins.patches.quilt.canvas import Canvas
from inpaintkit_plugins.patches.quilt.echoes import SHIFTS, is_lattice
from inpaintkit_plugins.patches.quilt.repeats import MOST_PIXELS

STRIPED = 0.13  # the search takes time, so the layout must have found a lattice, or a shift with less change than this
CLOSE = 0.2  # a repeat changes the picture by under this share of what a shift of one pixel does
EXACT = 0.05  # among repeats that change it by less than this share of that, the reach decides
LEAST_REACH, SAMPLES = 0.25, 500  # each must fill this share of what is left, judged on so many pixels
BEYOND = 0.25  # a fill may exceed its rim's range of tones by this share of it
CHANCE = 0.5  # any seed but 0 changes a repeat's merit by about this share
WITNESSES, BERTH = 8, 5  # the repeats that a pixel is compared with, and the pixels kept clear around an odd one
FAINT, SLIP, NOISE = 0.03, 0.5, 4  # it may differ by these shares of the full range, the slope and the usual difference


def copy_near_repeats(canvas: Canvas, seed: int) -> None:
    """A hole is filled whole or not at all: pieces cope badly with the scraps."""
    layout = canvas.sketch.changes
    if layout is None or canvas.guide is not None or canvas.known.size > MOST_PIXELS or not canvas.todo.any():
        return
    coarse = layout.least(SHIFTS, layout.scale)
    if not (is_lattice(coarse) or any(change < STRIPED for *_, change in coarse)):
        return
    shifts, changes = repeats(canvas.main, canvas.known, CLOSE)
    if not len(changes):
        return
    odd = grown(_odd(canvas, shifts), BERTH)
    merits = np.exp(CHANCE * bool(seed) * np.random.default_rng(seed).standard_normal(len(changes))) / (changes + EXACT)
    origin, pieces = _plan(canvas.todo, canvas.source & ~odd, shifts, merits)
    _, holes = cv2.connectedComponents(canvas.todo.view(np.uint8))
    # What is odd at the rim, such as a thread across the stripes, may have to run on through the hole.
    faults = odd | (origin < 0) | _foreign(canvas, holes, origin)
    whole = ~np.isin(holes, holes[canvas.todo & faults]).ravel()
    for places in pieces:
        if len(places := places[whole[places]]):
            canvas.lay(places, origin.take(places))


def _odd(canvas: Canvas, shifts: np.ndarray) -> np.ndarray:
    """The known pixels that most of their repeats do not bear out, such as a stain's."""
    colours = np.array([blur(plane, 1.0) for plane in canvas.colours.of(canvas.image)])
    slopes = np.max([cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) for plane in colours], 0)
    leeway, sound = FAINT / canvas.colours.spread + SLIP * slopes, ~grown(~canvas.known, 2)
    against = np.zeros(sound.shape, np.int8)
    for shift in shifts[:, np.linspace(shifts.shape[1] // 4, shifts.shape[1] - 1, WITNESSES).astype(int)].T:
        for down, across in (shift, -shift):
            apart = np.abs(colours - cropped(colours, down, across, sound.shape)).max(0)
            if (both := sound & cropped(sound, down, across, sound.shape)).any():
                against += np.where(apart > leeway + NOISE * np.median(apart[both][::7]), 1, -1) * both
    return against > 0


def _foreign(canvas: Canvas, holes: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """Where a hole would get a tone that its rim lacks. Cars may stand in a row, but a removed one must not return."""
    beside = cv2.dilate(holes.astype(np.float32), np.ones((BERTH, BERTH), np.uint8)).astype(int)
    rims, (low, high) = canvas.known & (beside > 0), np.outer([1e9, -1e9], np.ones(holes.max() + 1))
    np.minimum.at(low, beside[rims], canvas.main[rims])
    np.maximum.at(high, beside[rims], canvas.main[rims])
    leeway, tones = FAINT / canvas.colours.spread + BEYOND * (high - low), canvas.main.take(origin)
    return (tones < (low - leeway)[holes]) | (tones > (high + leeway)[holes])


def _plan(
    todo: np.ndarray, source: np.ndarray, shifts: np.ndarray, merits: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each pixel's flat origin or -1, and each piece's flat places. A piece may copy what an earlier one filled."""
    (height, width), pieces = todo.shape, []
    origin = np.where(source, np.arange(todo.size).reshape(todo.shape), -1)

    def origins(places: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
        y, x = places // width + down, places % width + across
        inside = (y >= 0) & (y < height) & (x >= 0) & (x < width)
        return np.where(inside, origin.take(y * width + x, mode="clip"), -1)

    left = np.flatnonzero(todo)
    while len(left):
        reach = (origins(left[:: len(left) // SAMPLES | 1], *shifts[..., None]) >= 0).mean(1)
        if reach.max() < LEAST_REACH:
            break
        found = origins(left, *shifts[:, (merits * reach * (reach >= LEAST_REACH)).argmax()])
        origin.put(left, found)
        pieces.append(left[found >= 0])
        left = left[found < 0]
    return origin, pieces
