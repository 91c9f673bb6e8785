"""Means with their intervals, and paired tests between contenders."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from inpaintkit.bench.measure import Measured
from inpaintkit.bench.scorer import COLUMNS, SCORES

RESAMPLES, LEVEL = 2000, 0.05
FEWEST_SOURCES = 8
HIGHER_IS_BETTER = {"psnr": True, "ssim": True, "lpips": False}
"""The scores that are tested."""
AT_ONCE = 200_000  # resampled values


def number(value: float) -> float | None:
    """For JSON, which has no NaN."""
    return float(f"{value:.7g}") if np.isfinite(value) else None


def units(sources: list[str]) -> tuple[str, np.ndarray]:
    """What is resampled. Crops of one board or well are alike, so they move together, given enough sources."""
    names, index = np.unique(sources, return_inverse=True)
    return ("sources", index) if len(names) >= FEWEST_SOURCES else ("pictures", np.arange(len(sources)))


def mean_and_interval(values: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """Mean, low and high (3 x columns) of pictures x columns, passing over NaN. The bootstrap is the percentile one."""
    sums = np.array([np.bincount(unit, column) for column in np.nan_to_num(values).T])
    counts = np.array([np.bincount(unit, column) for column in np.isfinite(values).T])
    size = sums.shape[1]

    def mean(chosen: np.ndarray, axis: int = -1) -> np.ndarray:
        return sums[:, chosen].sum(axis) / np.maximum(counts[:, chosen].sum(axis), 1)

    interval = np.full((2, len(sums)), np.nan)
    if size > 1:
        options = {"n_resamples": RESAMPLES, "batch": max(AT_ONCE // size, 1), "confidence_level": 1 - LEVEL}
        rng = np.random.default_rng(0)
        interval = stats.bootstrap([np.arange(size)], mean, method="percentile", rng=rng, **options).confidence_interval
    return np.where(counts.any(1), [mean(np.arange(size)), *interval], np.nan)


def paired_p(differences: np.ndarray, unit: np.ndarray) -> np.ndarray:
    """Per column, how often swapping the two contenders on random units gives a mean difference at least this large."""
    sums = np.array([np.bincount(unit, column) for column in np.nan_to_num(differences).T])
    if sums.shape[1] < 2:
        return np.ones(len(sums))
    options = {"n_resamples": RESAMPLES, "batch": max(AT_ONCE // sums.shape[1], 1), "rng": np.random.default_rng(0)}
    return stats.permutation_test([sums], np.sum, permutation_type="samples", axis=-1, **options).pvalue


def results(measured: Measured) -> Iterator[dict[str, Any]]:
    """A row per bin and contender."""
    _, unit = units([record.source for record in measured.records])
    names, grain = ("hole", *SCORES), COLUMNS.index("grain")
    for place, bin in enumerate(measured.suite.bins):
        for contender in measured.finishers():
            values = measured.table(contender)[:, place, : len(names)].astype(float)
            values[:, grain] = np.log(values[:, grain])  # a ratio: twice and half the detail should weigh alike
            summary = mean_and_interval(values, unit)
            summary[:, grain] = np.exp(summary[:, grain])
            columns = {name: [number(value) for value in column] for name, column in zip(names, summary.T, strict=True)}
            yield (
                {"model": contender, "dataset": measured.suite.name, "bin": bin, "pictures": len(values)}
                | {name: column[0] for name, column in columns.items()}
                | {"intervals": {name: columns[name][1:] for name in SCORES if columns[name][1] is not None}}
            )


def comparisons(measured: Measured) -> Iterator[dict[str, Any]]:
    """A row per bin, pair of contenders and tested score. `better` is None when the two cannot be told apart."""
    _, unit = units([record.source for record in measured.records])
    tested = [COLUMNS.index(name) for name in HIGHER_IS_BETTER]
    for pair in combinations(sorted(measured.finishers()), 2):
        first, second = (measured.table(name)[..., tested].astype(float) for name in pair)
        for bin, differences in zip(measured.suite.bins, (first - second).swapaxes(0, 1), strict=True):
            for score, column, p in zip(HIGHER_IS_BETTER, differences.T, paired_p(differences, unit), strict=True):
                if np.isfinite(column).any():
                    mean = float(np.nanmean(column))
                    better = pair[(mean > 0) != HIGHER_IS_BETTER[score]] if p < LEVEL else None
                    where = {"dataset": measured.suite.name, "bin": bin, "models": list(pair), "score": score}
                    yield where | {"difference": number(mean), "p": number(p), "better": better}
