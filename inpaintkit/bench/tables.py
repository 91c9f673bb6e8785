"""A report as tables."""

from collections.abc import Iterator

from inpaintkit.bench.ranking import Ranking, ordered
from inpaintkit.bench.render import Best, Table
from inpaintkit.bench.statistics import LEVEL
from inpaintkit.bench.summary import Report, scores_of
from inpaintkit.interfaces import Score

ARROWS = {"high": "↑", "low": "↓", "one": ""}


def cell(value: float | None, decimals: int, spread: float | None = None) -> str:
    if value is None:
        return "-"
    return f"{value:.{decimals}f}" + ("" if spread is None else f"±{spread:.{decimals}f}")


def _cell(row: Report, rivals: list[Report], score: Score, with_spread: bool) -> str:
    low, high = row.get("intervals", {}).get(score.key, (None, None))
    spread = row.get("spread", {}).get(score.key) if low is None else (high - low) / 2
    text = cell(row[score.key], score.decimals, spread if score.priority and with_spread else None)
    return Best(text) if score.priority and len(rivals) > 1 and row is ordered(rivals, score)[0] else text


def _notes(report: Report, dataset: Report, rows: list[Report], brief: bool) -> Iterator[str]:
    yield f"Subset: {dataset['subset']}. Pictures: {dataset['pictures']}. Protocol: {dataset['protocol']}."
    if "runs" in report:
        yield "± is the standard deviation over training seeds. Tests allow for the luck of both seeds and pictures."
    else:
        yield (
            f"± is half the {1 - LEVEL:.0%} bootstrap interval over {dataset['resampled']}."
            " Tests are paired, so they can tell two models apart whose intervals overlap."
        )
    yield " ".join(["Bold is the best mean.", *report.get("notes", ())])
    names = {name for row in rows for name in row.get("runs", [row["model"]])}
    for model in (model for model in report["models"] if model["name"] in names):
        if model.get("note"):
            yield f"{model['name']}: {model['note']}"
        if not brief:
            yield f"{model['name']} was trained on {model['trained_on']}."


def rankings(report: Report, dataset: Report, brief: bool) -> list[Table]:
    """A table for each bin, with the best model first."""
    results, found = [row for row in report["results"] if row["dataset"] == dataset["name"]], []
    scores = [score for score in scores_of(report) if any(row.get(score.key) is not None for row in results)]
    for bin in dict.fromkeys(row["bin"] for row in results):
        rivals = [row for row in results if row["bin"] == bin]
        ranking = Ranking(rivals, scores, report["comparisons"], dataset["pictures"])
        first = ranking.score
        shown = [first, *(score for score in scores if score != first and (score.brief or not brief))]
        header = ["#", "Model", *(score.heading + ARROWS[score.best] for score in shown)]
        header += ["Runs"] * ("runs" in report)
        rows = []
        for place, row in enumerate(ranking.rows):
            lead, *rest = (_cell(row, rivals, score, score is first or not brief) for score in shown)
            runs = [str(len(row["runs"]))] if "runs" in report else []
            rows.append([str(place + 1), row["model"], lead, ranking.beats_next(place), *rest, *runs])
        header.insert(3, "Beats the next")
        title = f"{dataset['name']}, holes: {bin}"
        found.append(Table(title, header, rows, [], range(2, len(header)), ranking.verdict()))
    if found:
        found[-1].notes += _notes(report, dataset, results, brief)
    return found


def costs(report: Report) -> Table:
    def row(model: Report) -> list[str]:
        millions = model["parameters"] / 1e6 if model.get("parameters") else None
        figures = (millions, 2), (model.get("gmacs"), 2), (model.get("latency_ms"), 0), (model.get("peak_mb"), 0)
        return [model["name"], *(cell(*figure) for figure in figures), model["trained_on"]]

    environment = report["environment"]
    note = (
        f"Median time of a fill on {environment['hardware']}, threads: {environment['threads']}."
        " MACs and memory are for one 256x256 picture."
    )
    header = ["Model", "Params (M)", "GMACs", "ms", "Peak MB", "Trained on"]
    return Table("Models", header, [row(model) for model in report["models"]], [note], range(1, 5))


def failures(report: Report) -> list[Table]:
    keys = ("model", "dataset", "image", "error")
    rows = [[each.get(key, "-") for key in keys] for each in report["failures"]]
    return [Table("Failures", [key.capitalize() for key in keys], rows)] if rows else []


def tables(report: Report, *, brief: bool = False) -> list[Table]:
    """`brief` fits a terminal."""
    scores = [table for dataset in report["datasets"] for table in rankings(report, dataset, brief)]
    return [*scores, costs(report), *failures(report)]
