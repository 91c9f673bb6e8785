"""Can the fill be found? A linear probe on DINOv2's features (Oquab et al., 2023) tells filled patches from real ones.

Each picture is judged by a probe that was fitted to other pictures' fills by the same model. The score is the area
under its ROC curve: 0.5 is chance, and at 1 every filled patch stands out.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import timm
from scipy.linalg import solve

from inpaintkit.interfaces import Case, Metric, Score
from inpaintkit_plugins.layers.ops import imagenet_scaled
from inpaintkit_plugins.layers.pretrained import fetch
from inpaintkit_plugins.metrics.judges import OfTruth, judging, pixels

BACKBONE, DEPTHS = "vit_small_patch14_dinov2.lvd142m", [2, 5, 11]
PATCH, TILE = 14, 18  # pixels, and patches that are seen at once
LEAST_FILLED, MOST_PATCHES = 0.7, 128
FOLDS, RIDGE = 5, 3.0


class Spot(Metric):
    scores = (Score("spot", "Spot", "low", priority=5),)
    note = (
        "Spot is 0.5 for fills that a probe cannot find. It rises with the number of pictures, so compare in one run."
    )

    def __init__(self, device: str = "cpu") -> None:
        super().__init__(device)
        weights = {"file": str(fetch(f"timm/{BACKBONE}", "model.safetensors", "88 MB, Apache-2.0"))}
        self.network: Any = timm.create_model(
            BACKBONE, pretrained=True, pretrained_cfg_overlay=weights, img_size=PATCH * TILE, dynamic_img_size=True
        )
        self.network.eval().to(device)
        self.of_truth = OfTruth(self._features)

    @judging()
    def _features(self, image: np.ndarray) -> np.ndarray:
        """Rows x columns x features, of an image that is a whole number of patches."""

        def tile(top: int, left: int) -> np.ndarray:
            part = pixels([image[top : top + PATCH * TILE, left : left + PATCH * TILE]], self.device)
            maps = self.network.forward_intermediates(
                imagenet_scaled(part / 255), DEPTHS, norm=True, intermediates_only=True
            )
            return np.concatenate([each[0].permute(1, 2, 0).half().cpu().numpy() for each in maps], 2)

        tops, lefts = (range(0, side, PATCH * TILE) for side in image.shape[:2])
        return np.vstack([np.hstack([tile(top, left) for left in lefts]) for top in tops])

    def measure(self, case: Case) -> np.ndarray:
        """The real and the filled features of the patches that lie mostly in the hole: 2 x patches x features."""
        rows, columns = (side // PATCH for side in case.hole.shape)
        box = tuple(slice(side % PATCH // 2, side - (side % PATCH + 1) // 2) for side in case.hole.shape)
        filled = np.flatnonzero(case.hole[box].reshape(rows, PATCH, columns, PATCH).mean((1, 3)) > LEAST_FILLED)
        if not len(filled):
            return np.empty((2, 0, 0), np.float16)
        filled = filled[:: -(-len(filled) // MOST_PATCHES)]
        both = np.stack([self.of_truth(case.truth[box]), self._features(case.fill[box])])
        return both.reshape(2, rows * columns, -1)[:, filled]

    def pool(self, measured: Sequence[np.ndarray], sources: Sequence[str]) -> np.ndarray:
        return areas(measured, sources)[:, None]


def areas(measured: Sequence[np.ndarray], sources: Sequence[str]) -> np.ndarray:
    """NaN for a picture whose hole holds no patch. Crops of one source share a fold, if there are sources enough."""
    usable = np.flatnonzero([each.size for each in measured])
    names, source = np.unique(np.asarray(sources)[usable], return_inverse=True)
    fold = (source if len(names) >= FOLDS else np.arange(len(usable))) % FOLDS
    found = np.full(len(measured), np.nan)
    if len(usable) < FOLDS:
        return found
    # Ridge regression needs only these sums, so memory does not grow with the set.
    features = measured[int(usable[0])].shape[2]
    counts, sums, products = np.zeros(FOLDS), np.zeros((FOLDS, 2, features)), np.zeros((FOLDS, features, features))
    for number, place in zip(usable.tolist(), fold, strict=True):
        patches = measured[number].astype(float)
        rows = patches.reshape(-1, features)
        counts[place] += len(rows)
        sums[place] += patches.sum(1)
        products[place] += rows.T @ rows
    for place in range(FOLDS):
        count, (real, filled), product = (each.sum(0) - each[place] for each in (counts, sums, products))
        covariance = product / count - np.outer(real + filled, real + filled) / count**2
        probe = solve(covariance + np.diag(RIDGE * covariance.diagonal() + 1e-6), filled - real, assume_a="pos")
        for number in usable[fold == place].tolist():
            real_answers, filled_answers = (each.astype(float) @ probe for each in measured[number])
            found[number] = (1 + np.sign(filled_answers[:, None] - real_answers).mean()) / 2
    return found
