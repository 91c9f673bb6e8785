"""Score fills with the installed metrics."""

from collections.abc import Iterable, Sequence

import numpy as np

from inpaintkit import registry
from inpaintkit.errors import InpaintError
from inpaintkit.interfaces import Case, Metric, Score

Measurement = dict[str, np.ndarray]


def cases_of(truth: np.ndarray, missing: np.ndarray, fills: Iterable[tuple[np.ndarray, np.ndarray]]) -> list[Case]:
    """A case for each (fill, hole). Only the hole of a fill counts."""
    if missing.any():  # black would put strong, perfectly matched edges into every score
        truth = np.where(missing[..., None], truth[~missing].mean(0).astype(np.uint8), truth)
    return [Case(truth, np.where(hole[..., None], fill, truth), hole, missing) for fill, hole in fills]


def merit(score: Score, values: np.ndarray) -> np.ndarray:
    """Higher is better."""
    return -abs(np.log(values)) if score.best == "one" else values if score.best == "high" else -values


def mean(score: Score, values: np.ndarray) -> float:
    values = values[np.isfinite(values)]
    if not len(values):
        return np.nan
    return float(np.exp(np.log(values).mean()) if score.best == "one" else values.mean())


class Scorer:
    """Metrics, by name or ready made.

    >>> Scorer(["psnr", "spot"])(cases)["spot"]  # a value for each case
    """

    def __init__(self, metrics: Iterable[str | Metric], device: str = "cpu") -> None:
        self.metrics = [
            registry.find("metric", each).create(device) if isinstance(each, str) else each for each in metrics
        ]
        self.scores = [score for metric in self.metrics for score in metric.scores]
        keys = [score.key for score in self.scores]
        if twice := [key for key in keys if keys.count(key) > 1]:
            raise InpaintError(f"Two metrics give a score named '{twice[0]}'. Leave one out.")

    def measure(self, cases: Sequence[Case]) -> list[Measurement]:
        """Of fills of one picture."""
        found = {metric.scores[0].key: metric.measure_all(cases) for metric in self.metrics}
        return [{key: np.ascontiguousarray(each[n]) for key, each in found.items()} for n in range(len(cases))]

    def pool(self, measured: Sequence[Measurement], sources: Sequence[str]) -> dict[str, np.ndarray]:
        """Each score's value for each picture. A score of the whole set is repeated."""
        columns: dict[str, np.ndarray] = {}
        for metric in self.metrics:
            pooled = metric.pool([each[metric.scores[0].key] for each in measured], sources)
            table = np.broadcast_to(pooled, (len(measured), len(metric.scores))).astype(float)
            columns |= {score.key: column for score, column in zip(metric.scores, table.T, strict=True)}
        return columns

    def __call__(self, cases: Sequence[Case]) -> dict[str, np.ndarray]:
        return self.pool([self.measure([case])[0] for case in cases], [str(n) for n in range(len(cases))])
