"""Fill a hole piece by piece from the rim inwards, each piece as large as will fit well."""

from collections.abc import Iterator

import numpy as np

from inpaintkit.interfaces import Fill, Method, Task
from inpaintkit_plugins.patches.planes import blur
from inpaintkit_plugins.patches.quilt.canvas import Canvas
from inpaintkit_plugins.patches.quilt.join import join
from inpaintkit_plugins.patches.quilt.matching import Matcher
from inpaintkit_plugins.patches.quilt.placing import place
from inpaintkit_plugins.patches.quilt.repeats import copy_repeats
from inpaintkit_plugins.patches.quilt.site import around, site_at
from inpaintkit_plugins.patches.quilt.uncertainty import uncertainty

SIZE = 1.8  # a piece's first radius, in depths of the hole
MOST, MOST_REPEATED = 0.35, 0.22  # its limit, against the side of the sources; less where they must serve many times
THIN, LEAST = 24, 6  # the first radius in a thin hole, and the last in any
SMALL = 4  # in cells of the layout: smaller pieces need not fit well
SHRINK = 0.5


class Quilt(Method):
    copies = True
    varies = True
    context = 96
    window = 3072

    def fill(self, task: Task) -> Fill:
        canvas = Canvas(task)
        matcher, sources = Matcher(canvas, task.seed), np.count_nonzero(task.source)
        most = sources**0.5 * (MOST if sources > np.count_nonzero(task.hole) else MOST_REPEATED)
        copy_repeats(canvas)
        for y, x in _unfilled(canvas):
            radius, tried = _first_radius(canvas, y, x, most), 0
            while canvas.todo[y, x]:
                site, last = site_at(canvas.todo, y, x, max(radius, LEAST)), radius <= LEAST
                area = np.count_nonzero(site.wanted)
                if last or not tried or area < 0.7 * tried:
                    choosy, tried = min(radius, area**0.5) > SMALL * canvas.layout_scale, area
                    place(
                        canvas, matcher, site, choosy=choosy and canvas.attainable is not None and not last, last=last
                    )
                radius = int(SHRINK * radius)
        join(canvas)
        if task.guide is not None:
            _take_tone(canvas, task.guide)
        return Fill(canvas.image, uncertainty(canvas) if task.wants_uncertainty else None)


def _take_tone(canvas: Canvas, guide: np.ndarray) -> None:
    """Move the fill's broad tones to the guide's, more the further they lie from the rim."""
    hole, sigma = canvas.hole, 2 * canvas.layout_scale
    share = np.minimum(canvas.depth[hole] / (3 * sigma), 1) / blur(hole.astype(np.float32), sigma)[hole]
    for channel in np.flatnonzero(canvas.measured):
        plane = canvas.image[..., channel]
        plane[hole] += share * blur((guide[..., channel] - plane) * hole, sigma)[hole]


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
