"""A benchmark of several training runs of each recipe, as mean and spread."""

from collections import defaultdict

import numpy as np

from inpaintkit.bench import tables as single
from inpaintkit.bench.render import Table
from inpaintkit.bench.scorer import SCORES
from inpaintkit.bench.statistics import HIGHER_IS_BETTER, number
from inpaintkit.bench.summary import Report


def over_seeds(report: Report, recipe_of: dict[str, str], failures: list[Report]) -> Report:
    """`results` gets a row per recipe, dataset and bin; each run's own rows move to `runs`."""
    groups = defaultdict(list)
    for row in report["results"]:
        groups[recipe_of.get(row["model"], row["model"]), row["dataset"], row["bin"]].append(row)
    results = []
    for (model, dataset, bin), rows in groups.items():
        values = {score: np.array([row[score] for row in rows], float) for score in SCORES}
        results.append(
            {"model": model, "dataset": dataset, "bin": bin, "runs": [row["model"] for row in rows]}
            | {score: number(each.mean()) for score, each in values.items()}
            | {"spread": {score: number(each.std(ddof=1)) for score, each in values.items() if len(each) > 1}}
        )
    return report | {"results": results, "runs": report["results"], "failures": failures + report["failures"]}


def tables(report: Report, *, brief: bool = False) -> list[Table]:
    def shown(row: Report, score: str) -> str:
        spread = row["spread"].get(score) if score in HIGHER_IS_BETTER or not brief else None
        return single.cell(row[score], single.HEADINGS[score][1], spread)

    found = []
    for dataset in report["datasets"]:
        if results := [row for row in report["results"] if row["dataset"] == dataset["name"]]:
            scores = single.scores_in(results, brief)
            header = ["Hole", "Model", "Runs", *(single.HEADINGS[score][0] for score in scores)]
            rows = [
                [r["bin"], r["model"], str(len(r["runs"])), *(shown(r, score) for score in scores)] for r in results
            ]
            notes = [single.about(dataset), "Mean ± standard deviation over training seeds, all on the same holes."]
            notes += single.cautions(report)
            notes += [] if brief else single.training(report, {run for row in results for run in row["runs"]})
            found.append(Table(dataset["name"], header, rows, notes, range(2, len(header))))
    return [*found, single.costs(report), *single.failures(report)]
