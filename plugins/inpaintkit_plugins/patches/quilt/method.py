"""Fill a hole piece by piece from the rim inwards, each piece as large as will fit well."""

from collections.abc import Iterator

import numpy as np

from inpaintkit.interfaces import Fill, Method, Task
from inpaintkit_plugins.blas import one_blas_thread
from inpaintkit_plugins.patches.quilt.canvas import Canvas
from inpaintkit_plugins.patches.quilt.join import join
from inpaintkit_plugins.patches.quilt.matching import Matcher
from inpaintkit_plugins.patches.quilt.placing import place
from inpaintkit_plugins.patches.quilt.repeats import copy_repeats
from inpaintkit_plugins.patches.quilt.site import around, site_at
from inpaintkit_plugins.patches.quilt.specks import copy_specks
from inpaintkit_plugins.patches.quilt.uncertainty import uncertainty

SIZE = 1.6  # a piece's first radius, in depths of the hole
MOST, MOST_REPEATED = 0.33, 0.22  # its limit, against the side of the sources; less where they must serve many times
THIN, LEAST = 24, 6  # the first radius in a thin hole, and the last in any
STARVED, STARVED_PIECES = 8, 10  # a hole this many times the sources' side gets about this many radii across
SMALL = 4  # in cells of the layout: smaller pieces need not fit well
SHRINK, STRICT_SHRINK, GROWTH = 0.6, 0.5, 2.0


class Quilt(Method):
    copies = True
    varies = True
    context = 96
    window = 3072

    def fill(self, task: Task) -> Fill:
        with one_blas_thread():
            return self._fill(task)

    def _fill(self, task: Task) -> Fill:
        canvas = Canvas(task)
        matcher, most = Matcher(canvas, task.seed), canvas.side * (MOST_REPEATED if canvas.repeating else MOST)
        copy_repeats(canvas)
        copy_specks(canvas)
        # Where next to nothing is known, no size fits, and the smallest pieces would only be slow.
        size = float(np.count_nonzero(task.hole)) ** 0.5
        fitted, least = most, max(LEAST, round(size / STARVED_PIECES)) if size > STARVED * canvas.side else LEAST
        for y, x in _unfilled(canvas):
            # Under a strict standard, a piece much larger than the last one to fit is seldom worth trying.
            radius, tried = _first_radius(canvas, y, x, min(most, GROWTH * fitted) if canvas.strict else most), 0
            while canvas.todo[y, x]:
                site, last = site_at(canvas.todo, y, x, max(radius, least)), radius <= least
                area = int(np.count_nonzero(site.wanted))
                if last or not tried or area < 0.7 * tried:
                    fitted = max(radius, SMALL * canvas.layout_scale) if tried else max(fitted, radius)
                    large, tried = min(radius, area**0.5) > SMALL * canvas.layout_scale, area
                    place(canvas, matcher, site, choosy=large and canvas.attainable is not None, last=last)
                radius = int((STRICT_SHRINK if canvas.strict else SHRINK) * radius)
        join(canvas)
        return Fill(canvas.image, uncertainty(canvas) if task.wants_uncertainty else None)


def _unfilled(canvas: Canvas) -> Iterator[tuple[int, int]]:
    starts, todo = canvas.starts(), canvas.todo.ravel()
    for first in range(0, len(starts), 4096):
        batch = starts[first : first + 4096]
        while len(batch := batch[todo[batch]]):
            yield divmod(int(batch[0]), canvas.hole.shape[1])


def _first_radius(canvas: Canvas, y: int, x: int, most: float) -> int:
    reach, depth = THIN // 2, 0.0
    while SIZE * depth < most and (deeper := float(canvas.depth[around(y, x, reach)].max())) > depth:
        depth, reach = deeper, round(2 * min(deeper, most))
    return max(round(min(max(SIZE * depth, THIN), most)), LEAST + 1)
