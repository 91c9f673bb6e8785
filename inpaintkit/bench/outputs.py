"""The files of `--out`."""

import csv
import json
from pathlib import Path
from typing import Any

from inpaintkit.bench import render
from inpaintkit.bench.contenders import Contender
from inpaintkit.bench.measure import Measured
from inpaintkit.bench.page import page
from inpaintkit.bench.statistics import number
from inpaintkit.bench.summary import Report, scores_of
from inpaintkit.bench.tables import tables
from inpaintkit.errors import InpaintError
from inpaintkit.files import atomic
from inpaintkit.files.markup import spreadsheet_literal
from inpaintkit.interfaces import Score

RESULTS, PER_IMAGE, PAGE = "results.json", "per-image.csv", "report.html"
NAMES = (RESULTS, PER_IMAGE, PAGE, "results.md", "results.tex")


def claim(folder: Path, settings: dict[str, Any], models: list[Report], scores: list[Score], overwrite: bool) -> None:
    """Only the same run, perhaps with more models or scores, may replace earlier results without being told to."""
    folder.mkdir(parents=True, exist_ok=True)
    if overwrite or not any((folder / name).exists() for name in NAMES):
        return
    try:
        earlier = json.loads((folder / RESULTS).read_bytes())
        before, now = ({(each["name"], each.get("weights")) for each in side} for side in (earlier["models"], models))
        lost = {s.key for s in scores_of(earlier) for row in earlier["results"] if row.get(s.key) is not None}
        lost -= {score.key for score in scores}
        if not lost and all(earlier["settings"].get(key) == value for key, value in settings.items()) and before <= now:
            return
    except OSError, ValueError, KeyError, TypeError:
        pass
    raise InpaintError(f"{folder} holds the results of another run. Choose another `out`, or add `overwrite=True`.")


def write_report(path: Path, report: Report) -> None:
    """The JSON at `path`, and its tables beside it."""
    atomic.write_text(path, json.dumps(report, indent=2) + "\n")
    atomic.write_text(path.with_suffix(".md"), render.markdown(tables(report)))
    atomic.write_text(path.with_suffix(".tex"), render.latex(tables(report)))


def write(folder: Path, report: Report, shown: Report, runs: list[Measured], contenders: list[Contender]) -> None:
    write_report(folder / RESULTS, report)
    keys = ["hole", *(score.key for score in scores_of(report) if score.per_picture), "seconds"]
    with atomic.replacing(folder / PER_IMAGE) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["model", "dataset", "image", "source", "bin", *keys])
        for run in runs:
            for (bin, contender), columns in run.columns.items():
                for place, record in enumerate(run.records):
                    names = map(spreadsheet_literal, (contender, run.suite.name, record.name, record.source))
                    writer.writerow([*names, bin, *(number(columns[key][place]) for key in keys)])
    atomic.write_text(folder / PAGE, page(shown, runs, contenders))
