"""Fill a hole piece by piece, from the rim inwards."""

import numpy as np

from inpaintkit.interfaces import Fill, Method, Task
from inpaintkit_plugins.patches.layout.pyramid import COLOURS
from inpaintkit_plugins.patches.planes import blur, depth_in, enlarge, grown, shrink
from inpaintkit_plugins.patches.quilt.canvas import Canvas, Site, moved, scaled
from inpaintkit_plugins.patches.quilt.cut import ABSENT, FREE, NEW, OLD, cut
from inpaintkit_plugins.patches.quilt.join import join
from inpaintkit_plugins.patches.quilt.matching import Matcher

SIZE = 1.6  # a piece's radius, in depths of the hole
LEAST = 12
MOST = 0.33  # and as a share of the side of a square as large as the sources
ENOUGH = 0.6  # a piece that can fill less of its site gives way to a smaller one
TOLERANCE = 25.0


class Quilt(Method):
    copies = True
    varies = True
    context = 96
    window = 2048

    def fill(self, task: Task) -> Fill:
        canvas = Canvas(task)
        matcher = Matcher(canvas, task.seed)
        sources = np.count_nonzero(task.source)
        most = max(LEAST, MOST * sources**0.5 * (1 if sources > np.count_nonzero(task.hole) else 0.7))
        starts, todo = canvas.starts(), canvas.todo.ravel()
        for first in range(0, len(starts), 4096):
            batch = starts[first : first + 4096]
            while len(batch := batch[todo[batch]]):
                y, x = divmod(int(batch[0]), task.hole.shape[1])
                radius = LEAST
                while (larger := int(min(SIZE * canvas.depth[canvas.around(y, x, radius)].max(), most))) > radius:
                    radius = larger
                while canvas.todo[y, x]:
                    _place(canvas, matcher, canvas.site(y, x, max(radius, LEAST)), 2 * radius > LEAST, radius > LEAST)
                    radius //= 2
        return Fill(task.image, _uncertainty(canvas) if task.wants_uncertainty else None)


def _place(canvas: Canvas, matcher: Matcher, site: Site, exact: bool, choosy: bool) -> None:
    box, shift = site.box, matcher.best(site)
    old, filled = canvas.image[box], canvas.filled[box]
    if exact:
        piece, whole = moved(canvas.image, box, shift), moved(canvas.known, box, shift)
        # Where the piece has no surroundings of its own, it could not be joined.
        usable = moved(canvas.source, box, shift) & ~grown(filled & ~whole, 2)
    else:
        rows, columns = (
            np.clip(np.arange(part.start, part.stop) + by, 0, side - 1)
            for part, by, side in zip(box, shift, canvas.hole.shape, strict=True)
        )
        piece = canvas.image[np.divmod(canvas.nearest_source[np.ix_(rows, columns)], canvas.hole.shape[1])]
        whole = usable = np.ones_like(filled)
    if choosy:
        usable = usable & ~_foreign(canvas, site, shift)
    new = site.wanted & usable
    if np.count_nonzero(new) <= choosy * ENOUGH * np.count_nonzero(site.wanted):
        return
    axis = canvas.colours.axes[0]
    free = filled & canvas.hole[box] & usable & (depth_in(~new) < site.overlap)
    taken = _cut(old @ axis, piece @ axis, new, free, filled, whole, site.scale) if free.any() else new
    given = filled & whole & ~taken & (depth_in(~taken) < site.overlap)
    join(old, piece, taken, given, whole, axis)
    filled |= taken
    canvas.todo[box] &= ~taken
    matcher.note_use(site, shift, taken)


def _foreign(canvas: Canvas, site: Site, shift: tuple[int, int]) -> np.ndarray:
    """Where the piece shows something that the layout has no place for."""
    scale = site.scale
    level, cells = canvas.level(scale), scaled(site.box, scale)
    layout = level.features[:, *cells]
    piece = moved(
        level.features.transpose(1, 2, 0), cells, (round(shift[0] / scale), round(shift[1] / scale))
    ).transpose(2, 0, 1)
    wanted = site.wanted[::scale, ::scale]
    if not wanted.any():
        return np.zeros_like(site.wanted)
    gap = piece - layout
    gap[:COLOURS] -= np.median(gap[:COLOURS, wanted], 1)[:, None, None]
    apart = sum(np.square(blur(plane, 1.0)) for plane in gap)
    usual = blur(
        sum(np.square(plane - blur(plane, 3)) for plane in layout) + 0.25 * np.square(layout[COLOURS:]).sum(0), 3
    )
    depth = canvas.depth[site.box][::scale, ::scale] / (canvas.layout_scale * 24)
    excess = apart / (TOLERANCE * (usual + 0.002) * (1 + depth**4))
    return grown(enlarge(excess, site.wanted.shape, scale) > 1, scale)


def _cut(
    old: np.ndarray,
    piece: np.ndarray,
    new: np.ndarray,
    free: np.ndarray,
    filled: np.ndarray,
    whole: np.ndarray,
    scale: int,
) -> np.ndarray:
    weight = (filled & whole).astype(np.float32)
    miss = (old - piece) * weight
    miss = np.abs(miss - blur(miss, 3 * scale) / (blur(weight, 3 * scale) + 1e-3)) * weight
    busy = blur(np.abs(piece - blur(piece, 1.5)), 1.5)
    cost = (miss + 0.1 * miss[free].mean() + 1e-6) / np.sqrt(busy / (busy.mean() + 1e-9) + 0.5)
    cost = np.where(weight > 0, cost, blur(cost * weight, 1.5) / (blur(weight, 1.5) + 1e-3) * 1.5)
    roles = np.select([free, new, filled], [FREE, NEW, OLD], ABSENT).astype(np.uint8)
    step = max(1, scale // 2)
    if step == 1:
        return cut(roles, cost)
    if not (roles[::step, ::step] == FREE).any():
        return new
    side = cut(roles[::step, ::step].copy(), shrink(cost, step)).astype(np.float32)
    return new | free & (enlarge(side, new.shape, step) > 0.5)


def _uncertainty(canvas: Canvas) -> np.ndarray:
    main = canvas.image @ (canvas.colours.axes[0] * np.abs(canvas.colours.axes[0]).mean())
    return blur(np.abs(main - blur(main, 6)), 4) * (1.6 * canvas.hole)
