"""FID (Heusel et al., 2017) and KID (Binkowski et al., 2018): how far the fills, as a set, lie from the truths."""

from collections.abc import Sequence

import numpy as np
from torch import nn

from inpaintkit import InpaintError
from inpaintkit.interfaces import Case, Metric, Score, import_extra
from inpaintkit_plugins.metrics.judges import OfTruth, judging, pixels

SUBSETS, SUBSET_SIZE = 100, 1000


class Fid(Metric):
    """`network` takes Inception's place: from 8-bit (B, 3, H, W) images to a tuple that starts with their features."""

    scores = (
        Score("fid", "FID", "low", priority=0, per_picture=False),
        Score("kid", "KID", "low", 4, priority=0, per_picture=False),
    )

    def __init__(self, device: str = "cpu", network: nn.Module | None = None) -> None:
        super().__init__(device)
        self.network, self.of_truth = (network or _inception()).to(device).eval(), OfTruth(self._features)
        self.note = f"FID and KID use features from {type(self.network).__name__}."

    @judging()
    def _features(self, image: np.ndarray) -> np.ndarray:
        return self.network(pixels([image], self.device))[0].flatten().cpu().numpy()

    def measure(self, case: Case) -> np.ndarray:
        return np.stack([self.of_truth(case.truth), self._features(case.fill)])

    def pool(self, measured: Sequence[np.ndarray], sources: Sequence[str]) -> np.ndarray:
        if len(measured) < 2:
            return np.full(2, np.nan)
        real, fake = np.stack(measured, 1).astype(float)
        rng, size = np.random.default_rng(0), min(len(real), SUBSET_SIZE)
        subsets = range(SUBSETS if size < len(real) else 1)
        kernel = [_kernel_distance(*(rng.choice(each, size, replace=False) for each in (real, fake))) for _ in subsets]
        return np.array([_frechet_distance(real, fake), np.mean(kernel)])


def _inception() -> nn.Module:
    module = import_extra("torch_fidelity.feature_extractor_inceptionv3", "fid")
    try:
        return module.FeatureExtractorInceptionV3("inception-v3-compat", ["2048"])
    except OSError as error:
        raise InpaintError(f"FID and KID need Inception's weights, which did not download: {error}") from error


def _frechet_distance(real: np.ndarray, fake: np.ndarray) -> float:
    first, second = np.cov(real.T), np.cov(fake.T)
    shared = np.sqrt(np.linalg.eigvals(first @ second).real.clip(min=0)).sum()
    return np.square(real.mean(0) - fake.mean(0)).sum() + first.trace() + second.trace() - 2 * shared


def _kernel_distance(real: np.ndarray, fake: np.ndarray) -> float:
    """The unbiased squared MMD, with a cubic kernel."""

    def kernel(first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return (first @ second.T / real.shape[1] + 1) ** 3

    within = kernel(real, real) + kernel(fake, fake)
    return (within.sum() - within.trace()) / (len(real) * (len(real) - 1)) - 2 * kernel(real, fake).mean()
