"""The report's plots, as SVG."""

from io import BytesIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from inpaintkit.bench.summary import Report
from inpaintkit.interfaces import Score

STYLE: Any = {"text.parse_math": False, "svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False}
MARKERS = "osD^vP*X"


def against_hole(rows: list[Report], score: Score) -> bytes:
    """A line for each model, with a point for each bin."""
    with matplotlib.rc_context(STYLE):
        figure, names = Figure(figsize=(6.5, 3.6), layout="constrained"), list(dict.fromkeys(r["model"] for r in rows))
        axes = figure.add_subplot(xlabel="Share of the picture that is hole", ylabel=score.heading)
        for place, name in enumerate(names):
            bins, values = zip(*((row["bin"], row[score.key]) for row in rows if row["model"] == name), strict=True)
            axes.plot(bins, np.array(values, float), marker=MARKERS[place % len(MARKERS)])
        figure.legend(axes.lines, names, loc="outside right upper", frameon=False)
        figure.savefig(svg := BytesIO(), format="svg", metadata={"Date": None})
    return svg.getvalue()
