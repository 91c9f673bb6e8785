"""Try one piece on one site."""

import cv2
import numpy as np

from inpaintkit_plugins.patches.layout.pyramid import COLOURS
from inpaintkit_plugins.patches.planes import blur, depth_in, enlarge, grown, shrink
from inpaintkit_plugins.patches.quilt.bend import bend
from inpaintkit_plugins.patches.quilt.canvas import Canvas
from inpaintkit_plugins.patches.quilt.cut import cut
from inpaintkit_plugins.patches.quilt.matching import Matcher
from inpaintkit_plugins.patches.quilt.piece import Piece, bent, piece_at, stretched
from inpaintkit_plugins.patches.quilt.site import Site
from inpaintkit_plugins.patches.quilt.target import Target

ENOUGH = 0.6  # a piece gives way to a smaller one if it can fill less of its site than this,
FOREIGN, GLARING = 0.1, 1.0  # or strays further from the layout (a small one only if it does so glaringly)
MISFIT, DEPARTURE = 18.0, 6.0  # at the rim and within, it may miss by this many times what small patches do
UNSEEN, FAINT = 0.01, 0.015  # misses that no eye finds: a share of the picture's variance, and of the full range
BERTH, SPARED = 0.15, 0.75  # it keeps this share of its size away from where it misses, if this share of it is left
STRICTNESS = 4.0  # how much less a strict canvas allows
SCRAP = 38  # cells of a site's step that are not worth a piece of their own, or a bend
RECOLOURING = np.array([1.0, 0.3, 0.3], np.float32)  # how far each colour may be moved, in the picture's spread
TONE_DOUBT = 0.1  # a tone counts half if its square is this share of the misses' variance


def place(canvas: Canvas, matcher: Matcher, site: Site, *, choosy: bool, last: bool) -> None:
    """Unless it is the `last` try, this may fill nothing. If `choosy`, it leaves what does not fit well."""
    box, target = site.box, Target(canvas, site)
    shift, foreign = matcher.best(target)
    strictness = STRICTNESS if canvas.strict and site.scale > site.step else 1
    if not last and foreign * strictness > (FOREIGN if choosy else GLARING):
        return
    old, filled, good = canvas.main[box], canvas.filled[box], (wanted := site.within(0) & canvas.todo[box])
    if choosy:
        faults = _departure(target, shift) * strictness**0.5 > DEPARTURE
        if (spared := _spared(canvas, site, wanted, faults, site.scale)) is None:
            return
        good = spared
    piece, near = piece_at(canvas, box, shift), filled & site.within(site.overlap)
    scrap = site.area <= SCRAP * site.step**2
    if not scrap and (moves := bend(old, piece.main, near & piece.known, site.scale // 2)) is not None:
        piece = bent(canvas, box, shift, moves)
    if last and (wanted & ~piece.source).any():
        piece = stretched(canvas, piece)
    new, ring = good & piece.source, near & piece.known
    if np.count_nonzero(new) < ENOUGH * np.count_nonzero(wanted):
        return
    if choosy:
        scale = max(site.scale, canvas.sketch.scale)
        faults = _misfit(target, (old - piece.main) * ring, ring, scale) > MISFIT
        if (spared := _spared(canvas, site, new, faults, scale)) is None:
            return
        new = spared
        near &= grown(new, site.overlap)
        ring &= near

    free = near & canvas.hole[box] & piece.source
    taken = cut(old, piece.main, new, free, filled, piece.known, site.scale // 2) if free.any() else new
    rows, columns = (np.arange(part.start, part.stop, dtype=np.int32) for part in box)
    places = (rows[:, None] * canvas.hole.shape[1] + columns)[taken]
    canvas.lay(places, piece.origin[taken], _tone(canvas, site, piece, ring))
    piece.soften(canvas, box, taken)


def _spared(canvas: Canvas, site: Site, good: np.ndarray, faults: np.ndarray, scale: int) -> np.ndarray | None:
    """The `good` pixels that lie well away from the `faults`, which are at `scale`. None if too few are left."""
    if not faults.any():
        return good
    if canvas.strict:
        return None
    dropped = good & (enlarge(depth_in(~faults), good.shape, scale) * scale <= BERTH * site.area**0.5 + scale)
    _, parts, sizes, _ = cv2.connectedComponentsWithStats(dropped.view(np.uint8))
    good = good & ~(dropped & (sizes[:, cv2.CC_STAT_AREA] > SCRAP * site.step**2 + 0.02 * site.area).take(parts))
    return good if np.count_nonzero(good) >= SPARED * site.area else None


def _misfit(target: Target, miss: np.ndarray, ring: np.ndarray, scale: int) -> np.ndarray:
    """How far the piece misses its rim, against what small patches attain there."""
    share = shrink(ring.astype(np.float32), scale)
    miss = shrink(miss, scale) - share * (0.8 * miss.sum() / (np.count_nonzero(ring) + 1))
    attainable = blur(_attainable(target, scale) * (share + 0.05), 2)
    return blur(np.square(miss) / (share + 1e-3), 2) / attainable


def _departure(target: Target, shift: tuple[int, int]) -> np.ndarray:
    """How far the piece's broad shapes differ from the layout's, against what small patches attain there."""
    canvas, scale = target.canvas, target.site.scale
    top, left = (part.start + round(by / scale) for part, by in zip(target.cells, shift, strict=True))
    features, (tall, wide) = canvas.level(scale).features, target.weights.shape
    rows, columns = np.arange(top, top + tall).clip(0, features.shape[1] - 1), np.arange(left, left + wide)
    apart = features[:, rows[0] : rows[-1] + 1].take(columns, 2, mode="clip").take(rows - rows[0], 1) - target.features
    offset = apart[:COLOURS].reshape(COLOURS, -1) @ target.weights.ravel()
    apart[:COLOURS] -= offset.clip(target.tone - RECOLOURING, target.tone + RECOLOURING)[:, None, None]
    inside, sigma = target.needed / target.needed.max(), max(1.0, 1.5 * canvas.sketch.scale / scale)
    squares = sum(np.square(blur(plane * inside, sigma)) for plane in apart)
    return squares / (blur(_attainable(target, scale), 2 * sigma))


def _attainable(target: Target, scale: int) -> np.ndarray:
    canvas, site = target.canvas, target.site
    assert canvas.sketch.attainable is not None
    least = (
        canvas.sketch.within(canvas.sketch.attainable, site.box, scale) + UNSEEN + (FAINT / canvas.colours.spread) ** 2
    )
    return least * (1 + (target.doubt if scale == site.scale else canvas.doubt(site.box, scale)))


def _tone(canvas: Canvas, site: Site, piece: Piece, ring: np.ndarray) -> np.ndarray:
    """What to add to the piece's channels. An offset that may be mere chance is left out."""
    places = np.flatnonzero(ring)
    if not len(places):
        return np.zeros(canvas.image.shape[2], np.float32)
    at = np.divmod(places[:: len(places) // 200 | 1], ring.shape[1])
    misses = canvas.image[site.box][at] - canvas.image.reshape(canvas.hole.size, -1)[piece.origin[at]]
    tone = np.sort(misses, 0)[len(misses) // 2]
    if canvas.repeating:  # else the tone would wander from piece to piece
        tone /= 1.3 + canvas.doubt(site.box, 8).mean()
    sureness = np.square(np.square(tone) / (TONE_DOUBT * misses.var(0) + 1e-8))
    return tone * (sureness / (1 + sureness)) * canvas.measured
