"""Fill a hole piece by piece from the rim inwards, each piece as large as will fit well."""

from collections.abc import Iterator

import numpy as np

from inpaintkit.interfaces import Fill, Method, Task
from inpaintkit_plugins.blas import one_blas_thread
from inpaintkit_plugins.patches.quilt.canvas import OPEN, Canvas
from inpaintkit_plugins.patches.quilt.join import join
from inpaintkit_plugins.patches.quilt.matching import Matcher
from inpaintkit_plugins.patches.quilt.near_repeats import copy_near_repeats
from inpaintkit_plugins.patches.quilt.placing import place
from inpaintkit_plugins.patches.quilt.repeats import copy_repeats
from inpaintkit_plugins.patches.quilt.site import around, site_at, start_at
from inpaintkit_plugins.patches.quilt.specks import copy_specks
from inpaintkit_plugins.patches.quilt.uncertainty import uncertainty

SIZE = 1.6  # a piece's first radius, in depths of the hole
MOST, MOST_REPEATED = 0.33, 0.22  # its limit, against the side of the sources; less where they must serve many times
THIN = 24  # the first radius in a thin hole
FIRST_STEPS, LAST_STEPS = 48, 3  # the first and the last radius, in a site's steps
STARVED, STARVED_PIECES = 8, 10  # a hole this many times the sources' side gets about this many radii across
SMALL = 4  # in cells of the layout: smaller pieces need not fit well
SHRINK, GROWTH = 0.52, 1.7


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
        copy_near_repeats(canvas, task.seed)
        copy_specks(canvas, task.seed)
        # Where next to nothing is known, no size fits, and the smallest pieces would only be slow.
        size = float(np.count_nonzero(task.hole)) ** 0.5
        fitted, starved = most, round(size / STARVED_PIECES) if size > STARVED * canvas.side else 0
        for y, x in _unfilled(canvas):
            radius, tried = _first_radius(canvas, y, x, most), 0
            step = 2 ** max(1, round(np.log2(radius / FIRST_STEPS)))
            least, small = max(LAST_STEPS * step, starved), SMALL * max(canvas.sketch.scale, 2 * step)
            # Under a strict standard, a piece much larger than the last one to fit is seldom worth trying.
            radius = max(min(radius, round(GROWTH * fitted)) if canvas.strict else radius, least + 1)
            start = start_at(canvas, y, x, radius, step)
            while canvas.state[OPEN, y // 2, x // 2]:
                site, last = site_at(canvas, start, max(radius, least)), radius <= least
                if last or not tried or site.area < 0.7 * tried:
                    fitted = max(radius, small) if tried else max(fitted, radius)
                    large, tried = min(radius, site.area**0.5) > small, site.area
                    place(canvas, matcher, site, choosy=large and canvas.sketch.attainable is not None, last=last)
                radius = int(SHRINK * radius)
        join(canvas)
        return Fill(canvas.image, uncertainty(canvas) if task.wants_uncertainty else None)


def _unfilled(canvas: Canvas) -> Iterator[tuple[int, int]]:
    starts, unfilled = canvas.starts(), canvas.state[OPEN].ravel()
    for first in range(0, len(starts), 4096):
        batch = starts[first : first + 4096]
        while len(batch := batch[unfilled[batch] > 0]):
            row, column = divmod(int(batch[0]), canvas.state.shape[2])
            yield 2 * row, 2 * column


def _first_radius(canvas: Canvas, y: int, x: int, most: float) -> int:
    reach, depth = THIN // 2, 0.0
    while SIZE * depth < most:
        skip = reach // 32 + 1
        if (deeper := float(canvas.depth[around(y, x, reach)][::skip, ::skip].max())) <= depth:
            break
        depth, reach = deeper, round(2 * min(deeper, most))
    return max(round(min(max(SIZE * depth, THIN), most)), 1)
