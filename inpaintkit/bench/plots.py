"""The report's plots, as SVG."""

from io import BytesIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from inpaintkit.bench.measure import Measured
from inpaintkit.bench.scorer import COLUMNS
from inpaintkit.bench.summary import Report

LABELS = {"psnr": "PSNR in dB (higher is better)", "lpips": "LPIPS (lower is better)"}
STYLE: Any = {"text.parse_math": False, "svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False}
MARKERS = "osD^vP*X"
GROUPS = 3


def _against_hole(run: Measured, contender: str, score: str) -> tuple[np.ndarray, np.ndarray]:
    """A point per bin. A single bin is split by the holes' measured size."""
    table = run.table(contender)[..., [COLUMNS.index("hole"), COLUMNS.index(score)]].swapaxes(0, 1)
    groups = table if len(table) > 1 else np.array_split(table[0, table[0, :, 0].argsort()], GROUPS)
    points = np.array([np.ma.masked_invalid(group).mean(0).filled(np.nan) for group in groups if len(group)])
    return 100 * points[:, 0], points[:, 1]


def plots(report: Report, run: Measured, scores: list[str]) -> bytes:
    """Each score against hole size, then the last of them against speed."""
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(4 * len(scores) + 4, 4), layout="constrained")
        *by_hole, by_speed = figure.subplots(1, len(scores) + 1)
        shown = [(place, model) for place, model in enumerate(report["models"]) if model["name"] in run.finishers()]
        for place, model in shown:
            look = {"color": f"C{place}", "marker": MARKERS[place % len(MARKERS)]}
            for axes, score in zip(by_hole, scores, strict=True):
                axes.plot(*_against_hole(run, model["name"], score), **look)
                axes.set(xlabel="Hole, in % of the picture", ylabel=LABELS[score])
            if "latency_ms" in model:
                quality = np.nanmean(run.table(model["name"])[..., COLUMNS.index(scores[-1])])
                by_speed.plot(max(model["latency_ms"], 0.1), quality, markersize=9, **look)
        by_speed.set(xlabel="Milliseconds per fill", ylabel=LABELS[scores[-1]], xscale="log")
        low, high = by_speed.get_xlim()
        by_speed.set_xlim(10 ** np.floor(np.log10(low)), 10 ** np.ceil(np.log10(high)))
        by_speed.xaxis.set(major_formatter=FuncFormatter(lambda x, _: f"{x:g}"), minor_formatter=NullFormatter())
        names = [model["name"] for _, model in shown]
        figure.legend(by_hole[0].lines, names, loc="outside upper center", ncols=5, frameon=False)
        figure.savefig(svg := BytesIO(), format="svg", metadata={"Date": None})
    return svg.getvalue()
