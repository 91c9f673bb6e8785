"""The HTML report: one file that needs no network and runs no script."""

import json
from base64 import b64encode
from collections.abc import Iterator
from io import BytesIO

import numpy as np
from jinja2 import Environment, PackageLoader
from PIL import Image

from inpaintkit.bench import tables
from inpaintkit.bench.contenders import Contender
from inpaintkit.bench.measure import Measured, failure
from inpaintkit.bench.ranking import FEW, deciding, ordered
from inpaintkit.bench.render import Best
from inpaintkit.bench.summary import Report, scores_of
from inpaintkit.interfaces import Score
from inpaintkit.scores import merit

PICTURES, MOST_PIXELS = 8, 2048 * 2048  # for each dataset
HOLE_COLOUR = np.array([255, 0, 200], np.uint8)


def _address(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(content).decode()}"


def _png(pixels: np.ndarray, hole: np.ndarray | None = None) -> str:
    """With a hole, all else is transparent: the page lays it over the truth, which it then holds only once."""
    if hole is not None:
        pixels = np.dstack([pixels * hole[..., None], hole * np.uint8(255)])
    Image.fromarray(pixels).save(content := BytesIO(), "PNG", compress_level=3)
    return _address("png", content.getvalue())


def _gallery(run: Measured, rows: list[Report], score: Score, contenders: dict[str, Contender]) -> Iterator[Report]:
    """The same pictures for all, from the hardest to the easiest. They are filled again, as a run keeps none."""
    bins, pixels = list(run.suite.bins), 0
    ease = np.mean([merit(score, columns[score.key]) for columns in run.columns.values()], 0).argsort()
    for turn, place in enumerate(ease[np.linspace(0, len(ease) - 1, min(PICTURES, len(ease))).round().astype(int)]):
        record, bin, fills = run.records[place], bins[turn % len(bins)], []
        try:
            picture = next(each for each in run.suite.pictures(record.item) if each.name == record.name)
            hole = picture.holes[bin]
            for row in ordered([row for row in rows if row["bin"] == bin], score):
                name = row.get("runs", [row["model"]])[0]
                value = run.columns[bin, name][score.key][place]
                figure = f"{score.heading} {value:.{score.decimals}f}" if np.isfinite(value) else ""
                fills.append((name, figure, _png(contenders[name].fill(picture, bin)[0], hole)))
        except Exception as error:  # the scores stand without this picture
            failure(error, image=record.name, step="drawing the gallery")
            continue
        images = {"truth": _png(picture.truth), "hole": _png(HOLE_COLOUR, hole), "fills": fills}
        yield {"name": record.name, "bin": bin, "shape": hole.shape} | images
        if (pixels := pixels + hole.size) >= MOST_PIXELS:
            return


def page(report: Report, runs: list[Measured], contenders: list[Contender]) -> str:
    sections = []
    for run, dataset in zip(runs, report["datasets"], strict=True):
        if rows := [row for row in report["results"] if row["dataset"] == dataset["name"]]:
            score, plot = deciding(rows, scores_of(report))[0], None
            if len(run.suite.bins) > 1 and len(run.records) >= FEW:
                from inpaintkit.bench.plots import against_hole  # it imports matplotlib

                plot = _address("svg+xml", against_hole(rows, score))
            gallery = list(_gallery(run, rows, score, {each.name: each for each in contenders}))
            brief, full = (tables.rankings(report, dataset, brief) for brief in (True, False))
            sections.append({"name": run.suite.name, "brief": brief, "full": full, "plot": plot, "gallery": gallery})
    details = json.dumps({key: report[key] for key in ("settings", "environment", "datasets")}, indent=2)
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    environment.tests["best"] = lambda cell: isinstance(cell, Best)
    return environment.get_template("page.html").render(
        sections=sections, costs=tables.costs(report), failures=tables.failures(report), details=details
    )
