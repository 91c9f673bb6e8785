"""A report as tables."""

from inpaintkit.bench.render import BEST, Table
from inpaintkit.bench.statistics import HIGHER_IS_BETTER, LEVEL
from inpaintkit.bench.summary import Report

HEADINGS = {  # with the decimals shown
    "psnr": ("PSNR↑", 2),
    "psnr_hole": ("Hole PSNR↑", 2),
    "ssim": ("SSIM↑", 3),
    "lpips": ("LPIPS↓", 3),
    "mps": ("MPS↑", 1),
    "mse": ("MSE↓", 5),
    "mae": ("MAE↓", 4),
    "grain": ("Grain", 2),
    "rim": ("Rim↓", 1),
    "fid": ("FID↓", 2),
    "kid": ("KID↓", 4),
}
NOT_IN_BRIEF = ("psnr_hole", "mps", "mse", "mae")


def cell(value: float | None, decimals: int, spread: float | None = None) -> str:
    if value is None:
        return "-"
    return f"{value:.{decimals}f}" + ("" if spread is None else f"±{spread:.{decimals}f}")


def scores_in(rows: list[Report], brief: bool) -> list[str]:
    shown = (name for name in HEADINGS if not (brief and name in NOT_IN_BRIEF))
    return [name for name in shown if any(row.get(name) is not None for row in rows)]


def about(dataset: Report) -> str:
    return f"Subset: {dataset['subset']}. Pictures: {dataset['pictures']}. Protocol: {dataset['protocol']}."


def training(report: Report, names: set[str]) -> list[str]:
    return [
        f"{model['name']} was trained on {model['trained_on']}." for model in report["models"] if model["name"] in names
    ]


def cautions(report: Report) -> list[str]:
    """What a model's plugin wants every reader of its scores to know."""
    return [f"{model['name']}: {model['note']}" for model in report["models"] if model.get("note")]


def _leads(report: Report, row: Report, score: str) -> bool:
    """Whether it has the best mean, or the paired test cannot tell it from the model that has."""
    place = row["dataset"], row["bin"]
    rivals = [each for each in report["results"] if (each["dataset"], each["bin"]) == place]
    if score not in HIGHER_IS_BETTER or row[score] is None or len(rivals) < 2:
        return False
    best = (max if HIGHER_IS_BETTER[score] else min)(rivals, key=lambda each: each[score])["model"]
    return best == row["model"] or not any(
        (test["dataset"], test["bin"], test["score"], test["better"]) == (*place, score, best)
        and row["model"] in test["models"]
        for test in report["comparisons"]
    )


def _scores(report: Report, dataset: Report, brief: bool) -> Table:
    results = [row for row in report["results"] if row["dataset"] == dataset["name"]]
    scores = scores_in(results, brief)

    def shown(row: Report, score: str) -> str:
        interval = row["intervals"].get(score) if score in HIGHER_IS_BETTER else None
        half = (interval[1] - interval[0]) / 2 if interval else None
        return cell(row[score], HEADINGS[score][1], half) + BEST * _leads(report, row, score)

    notes = [
        about(dataset),
        f"± is half the {1 - LEVEL:.0%} bootstrap interval over {dataset['resampled']}. {BEST} marks the best and any"
        f" that a paired test cannot tell from it. PSNR is capped at {report['scoring']['psnr_cap']:g} dB."
        + (" LPIPS uses VGG-16." if report["scoring"]["lpips"] else " LPIPS was not computed."),
    ]
    if report["scoring"]["fid_features"]:
        notes.append(f"FID and KID use features from {report['scoring']['fid_features']}.")
    return Table(
        dataset["name"],
        ["Hole", "Model", *(HEADINGS[score][0] for score in scores)],
        [[row["bin"], row["model"], *(shown(row, score) for score in scores)] for row in results],
        notes + cautions(report) + ([] if brief else training(report, {row["model"] for row in results})),
        range(2, 2 + len(scores)),
    )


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
    scored = {row["dataset"] for row in report["results"]}
    scores = [_scores(report, dataset, brief) for dataset in report["datasets"] if dataset["name"] in scored]
    return [*scores, costs(report), *failures(report)]
