"""The files of `--out`."""

import csv
import json
from pathlib import Path
from typing import Any

from inpaintkit.bench import render
from inpaintkit.bench.contenders import Contender
from inpaintkit.bench.measure import Measured
from inpaintkit.bench.scorer import COLUMNS
from inpaintkit.bench.statistics import number
from inpaintkit.bench.summary import Report
from inpaintkit.bench.tables import tables
from inpaintkit.errors import InpaintError
from inpaintkit.files import atomic
from inpaintkit.files.markup import spreadsheet_literal

RESULTS, PER_IMAGE, PAGE = "results.json", "per-image.csv", "report.html"
NAMES = (RESULTS, PER_IMAGE, PAGE, "results.md", "results.tex")


def claim(folder: Path, settings: dict[str, Any], models: list[Report], overwrite: bool) -> None:
    """Only the same run again, perhaps with more models, may replace earlier results without being told to."""
    folder.mkdir(parents=True, exist_ok=True)
    if overwrite or not any((folder / name).exists() for name in NAMES):
        return
    try:
        earlier = json.loads((folder / RESULTS).read_bytes())
        before, now = ({(each["name"], each.get("weights")) for each in side} for side in (earlier["models"], models))
        if dict.fromkeys(settings) | earlier["settings"] == settings and before <= now:
            return
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise InpaintError(f"{folder} holds the results of another run. Choose another `out`, or add `overwrite=True`.")


def write_report(path: Path, report: Report, shown: list[render.Table]) -> None:
    """The JSON at `path`, and its tables beside it."""
    atomic.write_text(path, json.dumps(report, indent=2) + "\n")
    atomic.write_text(path.with_suffix(".md"), render.markdown(shown))
    atomic.write_text(path.with_suffix(".tex"), render.latex(shown))


def write(folder: Path, report: Report, runs: list[Measured], contenders: list[Contender]) -> None:
    from inpaintkit.bench.page import page  # it imports matplotlib

    write_report(folder / RESULTS, report, tables(report))
    _write_per_image(folder / PER_IMAGE, runs)
    atomic.write_text(folder / PAGE, page(report, runs, contenders))


def _write_per_image(path: Path, runs: list[Measured]) -> None:
    with atomic.replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["model", "dataset", "image", "source", "bin", *COLUMNS])
        for run in runs:
            for contender in run.finishers():
                for record, rows in zip(run.records, run.table(contender), strict=True):
                    names = [
                        spreadsheet_literal(name) for name in (contender, run.suite.name, record.name, record.source)
                    ]
                    for bin, row in zip(run.suite.bins, rows, strict=True):
                        writer.writerow([*names, bin, *map(number, row[: len(COLUMNS)])])
