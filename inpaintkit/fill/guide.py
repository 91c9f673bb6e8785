"""Let one model lay a hole out at its own size, for another to give it full-size texture."""

import cv2
import numpy as np

from inpaintkit.fill.array import fill_array
from inpaintkit.fill.values import Scale, not_finite, put
from inpaintkit.fill.windows import Window, centred
from inpaintkit.interfaces import Method, Wrap

CONTEXT = 2.5  # the guide sees this many times a hole's longer side


def lay_out(
    method: Method, values: np.ndarray, hole: np.ndarray, ignore: np.ndarray | None, wrap: Wrap, seed: int
) -> np.ndarray:
    """A copy of `values` in which `method` has filled each part of the hole from one shrunken view of it."""
    guide = np.array(values, order="C")
    pixels, unknown = np.atleast_3d(guide), hole | not_finite(guide) | (False if ignore is None else ignore)
    limit = method.size or min(method.window or 512, 512)
    _, _, parts, _ = cv2.connectedComponentsWithStats(np.ascontiguousarray(hole).view(np.uint8))
    for left, top, width, height, _ in sorted(parts[1:].tolist(), key=lambda part: -part[-1]):
        box = np.s_[top : top + height, left : left + width]
        if not (hole[box] & unknown[box]).any():  # an earlier view held it
            continue
        side = max(limit, round(CONTEXT * max(width, height)))
        # The core is the middle half of the view, so that specks near this part need no view of their own.
        spans = list(zip((range(top, top + height), range(left, left + width)), hole.shape, strict=True))
        core = tuple(centred(span, side // 2, extent, wraps=False) for span, extent in spans)
        view = tuple(
            centred(*each) for each in zip(core, (side, side), hole.shape, ("y" in wrap, "x" in wrap), strict=True)
        )
        window = Window(core, view)
        known = ~window.cut(unknown)
        if known.any():
            fill = _at_size(method, window.cut(pixels), known, limit, seed)
            here = hole[window.in_picture] & unknown[window.in_picture]
            put(pixels[window.in_picture], here, fill[window.in_view])
            unknown[window.in_picture] &= ~here
    return guide


def _at_size(method: Method, pixels: np.ndarray, known: np.ndarray, limit: int, seed: int) -> np.ndarray:
    scale, shrink = Scale.of(pixels, known), min(1, limit / max(known.shape))
    size = [max(1, round(side * shrink)) for side in known.shape[::-1]]

    def resized(planes: np.ndarray, size: list[int] | tuple[int, ...], how: int) -> np.ndarray:
        return np.dstack([cv2.resize(plane, size, interpolation=how) for plane in np.moveaxis(planes, 2, 0)])

    share = resized(known[..., None].astype(np.float32), size, cv2.INTER_AREA)
    small = resized(scale.to_unit(pixels, known), size, cv2.INTER_AREA) / np.maximum(share, 1e-6)
    if pixels.dtype == np.uint8:  # networks expect a photograph's natural colours
        small = np.rint(small * 255).astype(np.uint8)
    filled = fill_array(method, small, share[..., 0] < share.max() / 2, seed=seed).image
    unit = filled / np.float32(255) if pixels.dtype == np.uint8 else filled
    return scale.from_unit(resized(unit, known.shape[::-1], cv2.INTER_CUBIC), (scale.low, scale.high))
