"""The picture as it is being filled, with the layout that its pieces follow."""

from functools import cached_property

import cv2
import numpy as np

from inpaintkit.interfaces import Task
from inpaintkit_plugins.compiled import compiled
from inpaintkit_plugins.patches.layout.pyramid import COLOURS, FEATURES, Level, Pyramid
from inpaintkit_plugins.patches.planes import Box, blur, depth_in, rescale, scaled, shrink
from inpaintkit_plugins.patches.quilt.classes import measured_channels
from inpaintkit_plugins.patches.quilt.sketch import Sketch

LAYOUT_REACH, REPEATING_REACH = 12, 0.06  # how far in it is trusted: in its cells, and as a share of the sources
DETAIL = 9  # in cells
SCENE, BOLD = 0.52, 0.12  # a scene changes less than this share of its variance nearby, and has more than this spread
FILL_TRUST = 0.6  # against a known pixel
TRUST, OPEN = FEATURES, FEATURES + 1


class Canvas:
    def __init__(self, task: Task) -> None:
        self.image, self.guide = np.ascontiguousarray(task.image), task.guide
        self.known, self.source, self.hole = map(np.ascontiguousarray, (task.known, task.source, task.hole))
        self.filled, self.todo, self.depth = self.known.copy(), self.hole.copy(), depth_in(~self.known)
        self.pieces, self.origin = np.zeros((2, *self.hole.shape), np.int32)
        """For each filled pixel of the hole: its piece's number, from 1, and the flat place that it came from."""
        self.count = 0
        self.measured = measured_channels(self.image, self.known)
        self.pyramid = pyramid = Pyramid(self.image, self.known, self.hole, self.source, task.guide)
        self.colours, self.main = pyramid.colours, pyramid.main
        self.sketch = Sketch(pyramid, guided=task.guide is not None, drawn=not self.measured.any())

        sources = np.count_nonzero(self.source)
        self.side, self.repeating = float(sources) ** 0.5, sources < np.count_nonzero(self.hole)
        """The side of a square as large as the sources, and whether they must serve more than once."""
        changes = self.sketch.changes
        scene = changes is not None and changes.nearby() < SCENE and self.colours.spread > BOLD
        self.strict = (scene or self.sketch.scale > 4) and not self.repeating
        """In a scene or a large hole, a piece can hold a whole object or carry a line far off."""
        self.reach = min(LAYOUT_REACH * self.sketch.scale, REPEATING_REACH * self.side if self.repeating else np.inf)
        self._levels: dict[int, Level] = {}
        self._details: dict[int, np.ndarray] = {}
        half = self.level(2)
        self.state = np.concatenate([half.features, [half.known, half.hole]])
        """At half size, as pieces are laid: the features, the TRUST in each cell, and the share that is still OPEN."""
        self.used = np.zeros_like(half.known)
        """At half size, how often each place has been copied."""

    def level(self, scale: int) -> Level:
        """The picture at this scale before any piece was laid, with the layout in the hole."""
        if scale not in self._levels:
            level = next((level for level in self.pyramid.levels if level.scale == scale), None)
            if level is None:
                level = self.level(scale // 2).halved()
            elif (layout := self.sketch.layout) is not level:
                features = rescale(layout.features, layout.scale, scale, level.known.shape)
                np.copyto(level.features, features, where=level.hole > 0.3)
            self._levels[scale] = level
        return self._levels[scale]

    def detail(self, scale: int) -> np.ndarray:
        """What the known pixels' main colour has at this scale, and loses a few scales up."""
        if scale not in self._details:
            level = self.level(max(scale, 2))
            main, known = (self.main, self.known) if scale == 1 else (level.features[0], level.masks()[0])
            share, box = known.astype(np.float32), (DETAIL, DETAIL)
            self._details[scale] = (main - cv2.blur(main * share, box) / (cv2.blur(share, box) + 1e-6)) * share
        return self._details[scale]

    def now(self, box: Box, scale: int, planes: slice | int = np.s_[:]) -> np.ndarray:
        """The `state` in a full-size box, at this scale."""
        return shrink(self.state[planes, *scaled(box, 2)], scale // 2)

    def doubt(self, box: Box, scale: int) -> np.ndarray:
        """How little the layout says: 0 at the rim, on lines and under a guide, and 1 where its trust has halved."""
        doubt = np.square(np.minimum(self.depth[box][::scale, ::scale] / self.reach, 100))
        return doubt * (1 - self.sketch.within(self.sketch.lines, box, scale)) * (self.guide is None)

    def lay(self, places: np.ndarray, origins: np.ndarray, tone: np.ndarray | None = None, pieces: int = 1) -> None:
        """Copy the pixels at the flat `origins` to `places`, and add `tone`: as one piece, or as one for each."""
        pixels = self.image.reshape(self.hole.size, -1)
        places, origins = np.asarray(places, np.int32), np.asarray(origins, np.int32)
        _copy(pixels, places, origins, np.zeros_like(pixels[0]) if tone is None else tone)
        self.origin.ravel()[places], self.pieces.ravel()[places] = origins, self.count + 1 + np.arange(pieces)
        self.filled.ravel()[places], self.count = True, self.count + pieces
        colours = self.colours.to_features, self.colours.origin.ravel()
        _describe(self.image, places, origins, *colours, self.main, self.todo, self.state, self.used)

    def starts(self) -> np.ndarray:
        """The hole's flat places at half size, from the rim inwards. At one depth, the strongest edges come first."""
        layout, ratio = self.level(self.sketch.scale).features[0], self.sketch.scale // 2
        edges = blur(np.abs(layout - blur(layout, 1.5)), 1.5)
        rows, columns = np.nonzero(self.state[OPEN] > 0)
        strength = edges[rows // ratio, columns // ratio] / (edges.max() + 1e-9)
        key = 64 * np.rint(np.minimum(self.depth[2 * rows, 2 * columns] / 3 + 0.1, 1000)) + 63 * (1 - strength)
        return (rows * self.state.shape[2] + columns)[np.argsort(key.astype(np.uint16), kind="stable")]

    @cached_property
    def nearest_source(self) -> np.ndarray:
        """For each pixel, the flat place of the nearest one that may be copied."""
        outside = (~self.source).view(np.uint8)
        _, labels = cv2.distanceTransformWithLabels(outside, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
        return np.flatnonzero(self.source).astype(np.int32)[labels.view(np.int32) - 1]


@compiled
def _copy(pixels: np.ndarray, places: np.ndarray, origins: np.ndarray, tone: np.ndarray) -> None:
    for index in range(len(places)):
        for channel in range(len(tone)):
            pixels[np.uint64(places[index]), channel] = pixels[np.uint64(origins[index]), channel] + tone[channel]


@compiled
def _describe(
    image: np.ndarray,
    places: np.ndarray,
    origins: np.ndarray,
    to_features: np.ndarray,
    zero: np.ndarray,
    main: np.ndarray,
    todo: np.ndarray,
    state: np.ndarray,
    used: np.ndarray,
) -> None:
    """Bring all that describes the picture up to date with its new pixels."""
    width, quarter = np.uint32(image.shape[1]), np.float32(0.25)
    for index in range(len(places)):
        y, x = divmod(np.uint32(places[index]), width)
        v, u = divmod(np.uint32(origins[index]), width)
        row, column = y >> 1, x >> 1
        # The first pixel in a cell takes the layout's place, and the cell becomes the mean of those that are filled.
        weight = quarter * np.float32(FILL_TRUST)
        state[TRUST, row, column] += weight * todo[y, x]
        share = weight / state[TRUST, row, column]
        for feature in range(FEATURES):
            value = state[feature, v >> 1, u >> 1]
            if feature < COLOURS:
                value = -zero[feature]
                for channel in range(image.shape[2]):
                    value += to_features[feature, channel] * image[y, x, channel]
                if feature == 0:
                    main[y, x] = value
            state[feature, row, column] += share * (value - state[feature, row, column])
        todo[y, x] = False
        used[v >> 1, u >> 1] += quarter
        top, left = 2 * row, 2 * column
        bottom, right = min(top + 1, image.shape[0] - 1), min(left + 1, image.shape[1] - 1)
        unfilled = todo[top, left] + todo[top, right] + todo[bottom, left] + todo[bottom, right]
        state[OPEN, row, column] = quarter * unfilled
