"""The HTML report: one file that needs no network and runs no script."""

import json
from base64 import b64encode
from collections.abc import Iterator
from io import BytesIO

import numpy as np
from jinja2 import Environment, PackageLoader
from PIL import Image

from inpaintkit.bench.contenders import Contender
from inpaintkit.bench.measure import Measured, failure
from inpaintkit.bench.plots import plots
from inpaintkit.bench.scorer import COLUMNS
from inpaintkit.bench.statistics import HIGHER_IS_BETTER
from inpaintkit.bench.summary import Report
from inpaintkit.bench.tables import tables

HOLE_COLOUR, THUMBNAIL = np.array([255, 0, 200], np.uint8), (512, 512)


def _address(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{b64encode(content).decode()}"


def _png(pixels: np.ndarray) -> str:
    image = Image.fromarray(pixels)
    image.thumbnail(THUMBNAIL)
    image.save(content := BytesIO(), "PNG", compress_level=1)
    return _address("png", content.getvalue())


def _extremes(run: Measured, contender: Contender, score: str) -> Iterator[Report]:
    """The best and the worst case. They are filled again, because a run keeps no pictures."""
    values = run.table(contender.name)[..., COLUMNS.index(score)]
    merit = values if HIGHER_IS_BETTER[score] else -values
    for verdict, flat in (("Best", np.nanargmax(merit)), ("Worst", np.nanargmin(merit))):
        row, column = np.unravel_index(flat, values.shape)
        record, bin = run.records[row], list(run.suite.bins)[column]
        try:
            picture = next(each for each in run.suite.pictures(record.item) if each.name == record.name)
            fill, _ = contender.fill(picture, bin)
        except Exception as error:  # the scores stand without this picture
            failure(error, model=contender.name, image=record.name, step="drawing the gallery")
            continue
        marked = np.where(picture.holes[bin][..., None], HOLE_COLOUR, picture.truth)
        yield {
            "caption": f"{verdict}: {record.name}, hole {bin}, {score.upper()} {values[row, column]:.3f}",
            "images": {"Input": _png(marked), "Fill": _png(fill), "Truth": _png(picture.truth)},
        }


def page(report: Report, runs: list[Measured], contenders: list[Contender]) -> str:
    sections = []
    for run in runs:
        if finishers := run.finishers():
            has_lpips = np.isfinite(run.table(finishers[0])[..., COLUMNS.index("lpips")]).any()
            scores = ["psnr", "lpips"] if has_lpips else ["psnr"]
            gallery = {
                each.name: list(_extremes(run, each, scores[-1])) for each in contenders if each.name in finishers
            }
            plotted = _address("svg+xml", plots(report, run, scores))
            sections.append({"name": run.suite.name, "plots": plotted, "gallery": gallery})
    details = json.dumps({key: report[key] for key in ("settings", "scoring", "environment", "datasets")}, indent=2)
    template = Environment(loader=PackageLoader(__package__, "."), autoescape=True).get_template("page.html")
    return template.render(tables=tables(report), sections=sections, details=details)
