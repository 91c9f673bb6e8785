"""Scores of how a fill looks, which do not ask it to guess what was hidden."""

from itertools import pairwise

import cv2
import numpy as np

from inpaintkit.interfaces import Case, Metric, Score

BLURS = (1, 2, 4, 8, 16)
RIM_MARGIN = 6


def _grey(image: np.ndarray) -> np.ndarray:
    return image.mean(2, dtype=np.float32)


def _blur(values: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(values, (0, 0), sigma)


def _blur_within(values: np.ndarray, mask: np.ndarray, sigma: float) -> np.ndarray:
    """The blur of (H, W) values at the mask's pixels, into which nothing from outside the mask leaks."""
    return _blur(values * mask, sigma)[mask] / _blur(mask.astype(np.float32), sigma)[mask]


class Grain(Metric):
    """Fine detail in the hole, as a multiple of the truth's: 1 is right, near 0 is a blur, over 1 is noise."""

    scores = (Score("grain", "Grain", "one", priority=0),)

    def measure(self, case: Case) -> np.ndarray:
        def detail(image: np.ndarray) -> float:
            grey = _grey(image)
            # The constant keeps the ratio at 1 on a flat colour.
            return abs(grey[case.hole] - _blur_within(grey, case.hole, 1.5)).mean() + 0.05

        return np.array([detail(case.fill) / detail(case.truth)])


class Contrast(Metric):
    """The root mean square of five octaves of detail, away from the rim, as multiples of the truth's."""

    scores = (
        Score("contrast", "Contrast", "one", priority=0),
        *(Score(f"contrast_{sigma}", f"Contrast {sigma} px", "one", priority=0, brief=False) for sigma in BLURS),
    )
    note = "Grain and contrast are multiples of the truth's: 1 is right, and less is bland."

    def measure(self, case: Case) -> np.ndarray:
        depth = cv2.distanceTransform(case.hole.astype(np.uint8), cv2.DIST_L2, 3)
        deep = depth > min(RIM_MARGIN, depth.max() / 2)

        def octaves(image: np.ndarray) -> np.ndarray:
            grey = _grey(image)
            levels = [grey[deep], *(_blur(grey, sigma)[deep] for sigma in BLURS)]
            return np.sqrt([np.square(finer - coarser).mean() for finer, coarser in pairwise(levels)]) + 0.2

        ratios = octaves(case.fill) / octaves(case.truth)
        return np.array([np.exp(np.log(ratios).mean()), *ratios])


class Rim(Metric):
    """The colour step that the fill adds at the hole's edge, in 8-bit levels: the local mean error just inside it."""

    scores = (Score("rim", "Rim", "low", 1, priority=0),)

    def measure(self, case: Case) -> np.ndarray:
        known = ~(case.hole | case.missing)
        edge = case.hole & (cv2.dilate(known.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0)
        if not edge.any():
            return np.array([np.nan])
        # Averaging along the edge first lets unmatched grain cancel, and leaves what the eye sees as an outline.
        errors = np.moveaxis(case.fill.astype(np.float32) - case.truth, 2, 0)
        return np.array([np.abs([_blur_within(error, edge, 3) for error in errors]).mean()])
