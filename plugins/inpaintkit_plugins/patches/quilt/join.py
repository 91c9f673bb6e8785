"""Make the pieces meet, by spreading the step at each seam into them: far along the grain, and little across it.

This is Pérez, Gangnet and Blake's "Poisson Image Editing" (2003), with ties that follow the structure tensor.
"""

import numpy as np

from inpaintkit_plugins.compiled import compiled
from inpaintkit_plugins.patches.planes import bounds, mix
from inpaintkit_plugins.patches.quilt.canvas import Canvas
from inpaintkit_plugins.patches.quilt.grain import Grain, grain_of
from inpaintkit_plugins.patches.quilt.multigrid import LANES, ONE, Cells, Membrane
from inpaintkit_plugins.patches.quilt.seams import Seams
from inpaintkit_plugins.patches.quilt.tones import keep_highlights, keep_quiet, take_tone, towards_layout

MARGIN = 16  # around the hole, to see the grain in
STIFFNESS = 1.5e-3  # how firmly a piece keeps its tone,
TEXTURED, STIFF_DEPTH = 0.008, 40  # at this contrast, and in a hole that is no deeper than this
STEPS, DEEP_STEPS = 3, 4  # of the solver


def join(canvas: Canvas) -> None:
    """Change the hole of `canvas.image` in place."""
    box = bounds(canvas.hole, MARGIN, max(canvas.sketch.scale, 4))
    cells, top, left = Cells(canvas.hole[box].copy()), box[0].start, box[1].start
    places, quarters, pieces = np.zeros((3, len(cells.places)), np.int32)
    _locate(cells.runs, cells.corners, canvas.pieces, top, left, -(-cells.mask.shape[1] // 4), places, quarters, pieces)
    inside, ties, on_seam = pieces > 0, np.zeros((4, len(places)), np.float32), np.zeros(len(places), bool)
    _link(cells.runs, pieces, ties, on_seam)
    seams = Seams(canvas, places[on_seam])
    if not len(cell := np.flatnonzero(on_seam)[seams.starts]):
        return

    shown = canvas.filled.copy()
    shown.ravel()[seams.here] = False  # a seam's own step is no grain
    grain = grain_of(canvas.main[box], shown[box])
    ties *= grain.ease.reshape(4, -1).take(quarters, 1)
    # A tie within the hole belongs to the later of its two pixels.
    on_rim = canvas.known.take(seams.there)
    y, x = np.divmod(np.where(on_rim, seams.here, np.maximum(seams.here, seams.there)), canvas.hole.shape[1])
    tie = grain.ease[np.minimum(seams.ways, 7 - seams.ways), (y - top) // 4, (x - left) // 4]
    stiffness = _stiffness(canvas, grain)
    held = np.bincount(cell[on_rim], tie[on_rim], len(places)), stiffness.take(quarters) * inside
    membrane = Membrane(cells, ties, np.array(held, np.float32))
    pulls = stiffness * towards_layout(canvas, box, grain)

    pixels, measured = canvas.image.reshape(canvas.hole.size, -1), np.flatnonzero(canvas.measured)
    tugs = tie * seams.misses(pixels, measured)
    for first in range(0, len(measured), LANES):
        channels, forces = measured[first : first + LANES], np.zeros((LANES, len(places)), np.float32)
        pull = mix(canvas.colours.to_image[channels], pulls).reshape(len(channels), -1)
        np.multiply(pull.take(quarters, 1), inside, out=forces[: len(channels)])
        for force, tug in zip(forces, tugs[first:], strict=False):
            np.add.at(force, cell, tug)
        _shift(
            pixels, places, inside, channels, membrane.solve(forces, DEEP_STEPS if canvas.sketch.scale > 4 else STEPS)
        )
    if canvas.guide is None:
        keep_highlights(canvas, places[inside])
        keep_quiet(canvas, box, places[inside], seams.here[on_rim], seams.there[on_rim])
    else:
        take_tone(canvas, canvas.guide)


def _stiffness(canvas: Canvas, grain: Grain) -> np.ndarray:
    """In a smooth area, a pull towards a piece's own tone would show its outline. In a busy one, a step is no tone."""
    softer = 1 if canvas.repeating else min(1, STIFF_DEPTH / canvas.pyramid.depth)
    # A strong grain counts as less texture, so that a line which ends at a seam fades slowly.
    texture = np.square(grain.contrast * (canvas.colours.spread / TEXTURED)) * np.minimum(2 * grain.evenness, 1)
    return STIFFNESS * softer * np.clip(texture * softer, 0.003, 3)


@compiled
def _locate(
    runs: np.ndarray,
    corners: np.ndarray,
    numbers: np.ndarray,
    top: int,
    left: int,
    across: int,
    places: np.ndarray,
    quarters: np.ndarray,
    pieces: np.ndarray,
) -> None:
    """Give each cell of the hole its flat place, its place in the box at quarter size, and its piece's number."""
    for run in range(len(runs)):
        y, x, first = corners[0, run], corners[1, run], np.int64(runs[run, 1])
        for step in range(np.int64(runs[run, 3])):
            places[first + step] = (top + y) * numbers.shape[1] + left + x + step
            quarters[first + step] = (y >> 2) * across + (x + step >> 2)
            pieces[first + step] = numbers[top + y, left + x + step]


@compiled
def _link(runs: np.ndarray, pieces: np.ndarray, ties: np.ndarray, on_seam: np.ndarray) -> None:
    for above, first, below, length in runs:
        for step in range(length):
            up, at, down = above + step, first + step, below + step
            before = pieces[up - ONE], pieces[up], pieces[up + ONE], pieces[at - ONE]
            after = pieces[at + ONE], pieces[down - ONE], pieces[down], pieces[down + ONE]
            for way in range(4):
                ties[way, at] = before[way] > 0
            on_seam[at] = min(before + after) != max(before + after) or before[0] != pieces[at]


@compiled
def _shift(
    pixels: np.ndarray, places: np.ndarray, inside: np.ndarray, channels: np.ndarray, changes: np.ndarray
) -> None:
    for cell in range(len(places)):
        if inside[cell]:
            for lane in range(len(channels)):
                pixels[np.uint64(places[cell]), np.uint64(channels[lane])] += changes[lane, cell]
