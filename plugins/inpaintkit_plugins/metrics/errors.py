"""Scores that compare a fill with the truth pixel by pixel. They are computed on the CPU, in double precision."""

import cv2
import numpy as np

from inpaintkit.interfaces import Case, Metric, Score

PSNR_CAP = 60
WINDOW, SIGMA = 11, 1.5


class Psnr(Metric):
    scores = (
        Score("psnr", "PSNR", "high", priority=3),
        Score("psnr_hole", "Hole PSNR", "high", priority=0, brief=False),
        Score("mse", "MSE", "low", 5, priority=0, brief=False),
        Score("mae", "MAE", "low", 4, priority=0, brief=False),
    )
    note = f"PSNR is capped at {PSNR_CAP} dB, and rewards blur."

    def measure(self, case: Case) -> np.ndarray:
        error = case.fill[case.hole] / 255 - case.truth[case.hole] / 255
        share = len(error) / np.count_nonzero(~case.missing)
        squares = np.square(error).mean() * np.array([share, 1])
        decibels = -10 * np.log10(squares.clip(min=10 ** (-PSNR_CAP / 10)))  # or one exact fill makes a mean infinite
        return np.array([*decibels, squares[0], abs(error).mean() * share])


class Ssim(Metric):
    """Wang et al. (2004), averaged over channels, and over the windows that lie wholly inside the picture."""

    scores = (Score("ssim", "SSIM", "high", 3, priority=2),)

    def measure(self, case: Case) -> np.ndarray:
        inner = (slice(WINDOW // 2, -(WINDOW // 2)),) * 2
        scored = ~case.missing[inner]
        if not scored.any():
            return np.array([np.nan])

        def local(values: np.ndarray) -> np.ndarray:
            return cv2.GaussianBlur(values, (WINDOW, WINDOW), SIGMA)[inner]

        fill, truth = case.fill / 255, case.truth / 255
        ours, theirs = local(fill), local(truth)
        product, squares = ours * theirs, ours**2 + theirs**2
        brightness = (2 * product + 0.01**2) / (squares + 0.01**2)
        structure = (2 * (local(fill * truth) - product) + 0.03**2) / (local(fill**2 + truth**2) - squares + 0.03**2)
        return np.array([(brightness * structure)[scored].mean()])
