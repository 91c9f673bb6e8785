"""Means with their intervals, and paired tests between contenders."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from inpaintkit.bench.measure import Measured
from inpaintkit.interfaces import Score
from inpaintkit.scores import merit

RESAMPLES, LEVEL = 2000, 0.05
FEWEST_SOURCES = 8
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


def results(measured: Measured, scores: list[Score]) -> Iterator[dict[str, Any]]:
    """A row per bin and contender."""
    _, unit = units(measured.sources)
    ratios = [score.best == "one" for score in scores]  # twice and half the truth's should weigh alike
    for (bin, contender), columns in measured.columns.items():
        values = np.stack([columns[score.key] for score in scores], 1)
        values[:, ratios] = np.log(values[:, ratios])
        summary = mean_and_interval(values, unit)
        summary[:, ratios] = np.exp(summary[:, ratios])
        found = {score: [number(value) for value in column] for score, column in zip(scores, summary.T, strict=True)}
        yield (
            {"model": contender, "dataset": measured.suite.name, "bin": bin, "pictures": len(values)}
            | {"hole": number(columns["hole"].mean())}
            | {score.key: mean for score, (mean, *_) in found.items()}
            | {"intervals": {s.key: ends for s, (_, *ends) in found.items() if s.per_picture and None not in ends}}
        )


def verdict(pair: tuple[str, str], score: Score, lead: float, p: float) -> dict[str, Any]:
    """`lead` is the first one's, in merit. `better` is None when the two cannot be told apart."""
    difference = -lead if score.best == "low" else lead
    better = pair[int(lead < 0)] if p < LEVEL else None
    return {
        "models": list(pair),
        "score": score.key,
        "difference": number(difference),
        "p": number(p),
        "better": better,
    }


def comparisons(measured: Measured, scores: list[Score]) -> Iterator[dict[str, Any]]:
    """A row per bin, pair of contenders and tested score."""
    _, unit = units(measured.sources)
    for bin in measured.suite.bins:
        for pair in combinations(sorted(measured.finishers()), 2):
            for score in (score for score in scores if score.priority):
                first, second = (merit(score, measured.columns[bin, name][score.key]) for name in pair)
                if np.isfinite(leads := first - second).any():
                    found = verdict(pair, score, np.nanmean(leads), paired_p(leads[:, None], unit)[0])
                    yield {"dataset": measured.suite.name, "bin": bin} | found
