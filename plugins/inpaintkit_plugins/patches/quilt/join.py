"""Make the pieces meet, by spreading the step at each seam into them: far along the grain, and little across it.

This is Pérez, Gangnet and Blake's "Poisson Image Editing" (2003), with ties that follow the structure tensor.
"""

import cv2
import numpy as np

from inpaintkit_plugins.compiled import compiled
from inpaintkit_plugins.patches.planes import Box, blur, grown, shrink
from inpaintkit_plugins.patches.quilt.canvas import Canvas, extremes_by
from inpaintkit_plugins.patches.quilt.multigrid import LANES, WAYS, Membrane
from inpaintkit_plugins.patches.quilt.seams import Seams

GRAIN_REACH = 10.0  # pixels over which the grain's direction is measured
ANISOTROPY = 2.0  # 0 would spread a step evenly
EDGE_DAMPING = 0.6  # else one strong edge would lend its direction to the quiet areas beside it, and streak them
DIAGONAL = 0.5
STIFFNESS = 1.5e-3  # how firmly a piece keeps its tone,
TEXTURED, STIFF_DEPTH = 0.008, 40  # at this contrast, and in a hole that is no deeper than this
QUIET, LONG_RIM = 0.1, 200  # a rim of so many ties is nearly of one value if it spans this share of the range
STEPS = 3


def join(canvas: Canvas) -> None:
    """Change the hole of `canvas.image` in place."""
    left, top, wide, tall = cv2.boundingRect(canvas.hole.view(np.uint8))
    box = np.s_[max(top - 16, 0) : top + tall + 16, max(left - 16, 0) : left + wide + 16]
    ease, contrast = _grain(canvas.colours.of(canvas.image[box], 1)[0], canvas.filled[box])
    pixels, places = canvas.image.reshape(canvas.hole.size, -1), np.flatnonzero(canvas.hole)
    count, cells = len(places), np.array(np.divmod(places, canvas.hole.shape[1]))
    number = np.zeros(canvas.hole.shape, np.uint32)
    number.ravel()[places] = np.arange(count)
    neighbours, weights = np.full((count, 8), count, np.uint32), np.zeros((count, 8), np.float32)
    differs = np.zeros((count, 8), bool)
    _tie(cells, number, canvas.pieces, canvas.known, ease, box[0].start, box[1].start, neighbours, weights, differs)
    cell, way = np.divmod(np.flatnonzero(differs), 8)
    if not len(cell):
        return
    seams, tie = Seams(canvas, places[cell], WAYS[way]), weights[cell, way]
    on_rim = neighbours[cell, way] == count
    # In a smooth area, any pull towards a piece's own tone would show its outline. In a busy one, a step is no tone.
    contrast = contrast[(cells[0] - box[0].start) // 4, (cells[1] - box[1].start) // 4] * canvas.colours.spread
    softer = 1 if canvas.repeating else min(1, STIFF_DEPTH / canvas.pyramid.depth)
    stiffness = STIFFNESS * np.clip(np.square(contrast / TEXTURED) * softer, 0.003, 3) * softer
    held = np.array([np.bincount(cell[on_rim], tie[on_rim], count), stiffness], np.float32)
    weights[cell[on_rim], way[on_rim]] = 0
    membrane = Membrane(cells, neighbours, weights, held)

    measured = np.flatnonzero(canvas.measured)
    for channels in (measured[first : first + LANES] for first in range(0, len(measured), LANES)):
        forces = np.zeros((count + 1, LANES), np.float32)
        some = pixels if len(channels) == pixels.shape[1] else pixels.take(channels, 1)
        for lane, miss in enumerate(seams.misses(some).T):
            forces[:, lane] = np.bincount(cell, tie * miss, count + 1)
        for channel, change in zip(channels, membrane.solve(forces, STEPS)[:-1].T, strict=False):
            pixels[:, channel][places] += change
    if canvas.guide is None:
        _keep_quiet(canvas, box, places, cell[on_rim], seams.there[on_rim])
    else:
        _take_tone(canvas, canvas.guide)


def _take_tone(canvas: Canvas, guide: np.ndarray) -> None:
    """Move the fill's broad tones to the guide's, more the further they lie from the rim."""
    hole, sigma = canvas.hole, 2 * canvas.layout_scale
    share = np.minimum(canvas.depth[hole] / (3 * sigma), 1) / blur(hole.astype(np.float32), sigma)[hole]
    for channel in np.flatnonzero(canvas.measured):
        plane = canvas.image[..., channel]
        plane[hole] += share * blur((guide[..., channel] - plane) * hole, sigma)[hole]


def _keep_quiet(canvas: Canvas, box: Box, places: np.ndarray, cell: np.ndarray, rim: np.ndarray) -> None:
    """A channel that has one value all round a hole, or nearly, has no other inside it."""
    count, parts = cv2.connectedComponents(canvas.hole[box].view(np.uint8))
    parts = parts[canvas.hole[box]]
    lengths = np.bincount(parts[cell], minlength=count)
    closed = lengths**2 > 64 * np.bincount(parts)  # else the rim says too little
    sample = np.append(np.flatnonzero(canvas.known.ravel()[::61]) * 61, rim[::7])
    for plane, measured in zip(canvas.image.reshape(canvas.hole.size, -1).T, canvas.measured, strict=True):
        low, high = extremes_by(parts[cell], plane[rim], count)
        leeway = QUIET * np.ptp(plane[sample]) * (lengths > LONG_RIM) * measured if len(rim) else 0
        if (quiet := closed & (high - low <= leeway)).any():
            inside = quiet[parts]
            values, low, high = plane[places[inside]], low[parts[inside]], high[parts[inside]]
            stray = np.abs(values - (middle := (low + high) / 2)) > 2 * (high - low)
            plane[places[inside]] = np.where(stray, middle, np.clip(values, low, high))


def _grain(main: np.ndarray, shown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At quarter size: how freely a change passes along each of the first four ways, and the texture's contrast."""
    main, inner = blur(main, 1), ~grown(~shown, 3)
    down, across = (cv2.Sobel(main, -1, *order, ksize=1) * inner for order in ((0, 1), (1, 0)))
    yy, xy, xx = (shrink(product, 4) for product in (down * down, down * across, across * across))
    contrast = blur(shrink(np.abs(cv2.Laplacian(main, -1)) * inner, 4), GRAIN_REACH / 4)
    say = (xx + yy + 1e-6) ** -EDGE_DAMPING
    yy, xy, xx = (blur(product * say, GRAIN_REACH / 4) for product in (yy, xy, xx))
    mean = (xx + yy) / 2
    roughness = np.array([mean + xy, yy, mean - xy, xx]) + (0.02 * mean + 1e-3 * mean.mean() + 1e-9)
    ease = (roughness.min(0) / roughness) ** ANISOTROPY * np.array([DIAGONAL, 1, DIAGONAL, 1], "f4")[:, None, None]
    return ease, contrast


@compiled
def _tie(
    cells: np.ndarray,
    number: np.ndarray,
    pieces: np.ndarray,
    known: np.ndarray,
    ease: np.ndarray,
    top: int,
    left: int,
    neighbours: np.ndarray,
    weights: np.ndarray,
    seams: np.ndarray,
) -> None:
    for cell in range(len(weights)):
        y, x = cells[0, cell], cells[1, cell]
        for way in range(8):
            v, u = y + WAYS[way, 0], x + WAYS[way, 1]
            if 0 <= v < known.shape[0] and 0 <= u < known.shape[1] and (known[v, u] or pieces[v, u]):
                weights[cell, way] = ease[min(way, 7 - way), (min(y, v) - top) >> 2, (min(x, u) - left) >> 2]
                seams[cell, way] = pieces[v, u] != pieces[y, x]
                if pieces[v, u]:
                    neighbours[cell, way] = number[v, u]
