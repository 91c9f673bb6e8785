"""From a benchmark of several training runs to one of their recipes."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
from scipy import stats

from inpaintkit.bench.measure import Measured
from inpaintkit.bench.statistics import LEVEL, number, units, verdict
from inpaintkit.bench.summary import Report, scores_of
from inpaintkit.interfaces import Score
from inpaintkit.scores import mean, merit


def over_seeds(report: Report, runs: list[Measured], recipe_of: dict[str, str], failures: list[Report]) -> Report:
    """`results` and `comparisons` become those of recipes. Each run's own rows move to `runs`."""
    groups, scores = defaultdict(list), scores_of(report)
    for row in report["results"]:
        groups[recipe_of.get(row["model"], row["model"]), row["dataset"], row["bin"]].append(row)
    results = []
    for (model, dataset, bin), rows in groups.items():
        values = {score: np.array([row[score.key] for row in rows], float) for score in scores}
        results.append(
            {"model": model, "dataset": dataset, "bin": bin, "runs": [row["model"] for row in rows]}
            | {score.key: number(mean(score, each)) for score, each in values.items()}
            | {"spread": {score.key: number(each.std(ddof=1)) for score, each in values.items() if len(each) > 1}}
        )
    tests = [row for run in runs for row in _comparisons(run, recipe_of, [s for s in scores if s.priority])]
    failures = failures + report["failures"]
    return report | {"results": results, "comparisons": tests, "runs": report["results"], "failures": failures}


def _comparisons(measured: Measured, recipe_of: dict[str, str], scores: list[Score]) -> Iterator[Report]:
    groups, (_, unit) = defaultdict(list), units(measured.sources)
    for name in measured.finishers():
        groups[recipe_of.get(name, name)].append(name)
    for bin, pair, score in product(measured.suite.bins, combinations(sorted(groups), 2), scores):
        merits = [merit(score, np.array([measured.columns[bin, run][score.key] for run in groups[n]])) for n in pair]
        if (scored := np.isfinite(np.concatenate(merits)).all(0)).any():
            first, second = (each[:, scored] for each in merits)
            trained = [each for each, name in zip((first, second), pair, strict=True) if name not in groups[name]]
            leads = first.mean(0) - second.mean(0)
            lead, margin, p = welch(leads, unit[scored], [each.mean(1) for each in trained])
            margins = {"margin": number(margin), "picture_margin": number(welch(leads, unit[scored], [])[1])}
            yield {"dataset": measured.suite.name, "bin": bin} | verdict(pair, score, lead, p) | margins


def welch(leads: np.ndarray, unit: np.ndarray, runs: list[np.ndarray]) -> tuple[float, float, float]:
    """The mean of each picture's lead, half its interval, and p, allowing for the luck of both pictures and seeds.

    `runs` holds, for each side that was trained, the mean of each of its runs. One run says nothing about that luck.
    """
    lead, unit = leads.mean(), np.unique(unit, return_inverse=True)[1]
    samples = [np.bincount(unit, leads - lead) * (unit.max() + 1) / len(leads), *runs]
    counts = np.array([len(each) for each in samples])
    if counts.min() < 2:
        return lead, np.nan, np.nan
    variances = np.array([each.var(ddof=1) for each in samples]) / counts + 1e-30
    luck = stats.t(variances.sum() ** 2 / (variances**2 / (counts - 1)).sum(), scale=variances.sum() ** 0.5)
    return lead, luck.isf(LEVEL / 2), 2 * luck.sf(abs(lead))
