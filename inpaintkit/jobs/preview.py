"""`fill --preview`: before and after, side by side."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from inpaintkit import bands
from inpaintkit.errors import InpaintError
from inpaintkit.interfaces import Raster
from inpaintkit.jobs.plan import Plan

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import SubFigure

SUFFIXES = (".png", ".jpg", ".jpeg", ".pdf", ".svg")
MOST_PIXELS = 1200
"""Along a side. Anything longer is thinned, and gets a close-up too."""
CLOSE_UP = 400
NULL_COLOUR = (0.55, 0.75, 0.85)

View = tuple[slice, slice]


def require_suffix(path: Path) -> None:
    """Call this before filling, so that a wrong name costs no time."""
    if path.suffix.lower() not in SUFFIXES:
        raise InpaintError(f"--preview writes {', '.join(SUFFIXES)}, not '{path.name}'.")


def draw(path: Path, results: Sequence[tuple[Raster, Plan, np.ndarray]]) -> None:
    """Draw each raster beside its filled values; a log against depth."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"text.parse_math": False, "axes.formatter.useoffset": False, "font.size": 9}):
        figure = Figure(figsize=(12, 9 * len(results)), layout="compressed")
        panels = figure.subfigures(len(results), squeeze=False).flat
        for panel, (raster, plan, filled) in zip(panels, results, strict=True):
            panel.suptitle(f"{raster.name}  {np.count_nonzero(plan.hole):,} values filled".strip())
            (_draw_log if plan.is_log else _draw_picture)(panel, raster, plan, filled)
        figure.savefig(path, dpi=130, bbox_inches="tight")


def _views(hole: np.ndarray, whole_rows: bool) -> dict[str, View]:
    """The whole and, if that had to be thinned, the part with the most hole."""
    rows, columns = (-(-side // MOST_PIXELS) for side in hole.shape)
    views = {"": np.s_[::rows, ::columns] if whole_rows else np.s_[:: max(rows, columns), :: max(rows, columns)]}
    if max(rows, columns) > 1 and hole.any():
        down = _densest(np.count_nonzero(hole, axis=1))
        views[", close up"] = down, slice(None) if whole_rows else _densest(np.count_nonzero(hole[down], axis=0))
    return views


def _densest(counts: np.ndarray) -> slice:
    length = min(CLOSE_UP, len(counts))
    start = int(np.convolve(counts, np.hanning(length + 2)[1:-1], "valid").argmax())
    return slice(start, start + length)


def _nulls(raster: Raster, view: View) -> np.ndarray:
    return np.zeros(raster.values[view].shape[:2], bool) if raster.missing is None else raster.missing[view]


def _limits(raster: Raster, view: View, positive: bool = False) -> tuple[float, float]:
    measured = raster.values[view][~_nulls(raster, view)]
    return bands.display_range(measured[measured > 0] if positive else measured, percent=1)


def _draw_log(panel: "SubFigure", raster: Raster, plan: Plan, filled: np.ndarray) -> None:
    from matplotlib import colormaps, colors, ticker

    views = _views(plan.hole, whole_rows=True)
    depths = np.arange(len(filled)) if raster.depths is None else raster.depths
    norm = (colors.LogNorm if plan.logarithmic else colors.Normalize)(*_limits(raster, views[""], plan.logarithmic))
    palette = colormaps["afmhot"].with_extremes(bad=NULL_COLOUR)
    axes = iter(panel.subplots(1, 2 * len(views)))
    for title, view in views.items():
        nulls = _nulls(raster, view)
        for when, values, blank in ("Before", raster.values, nulls), ("After", filled, nulls & ~plan.hole[view]):
            track = next(axes)
            shown = np.ma.masked_array(values[view], blank)
            image = track.imshow(shown, cmap=palette, norm=norm, aspect="auto", interpolation="nearest")
            track.set(title=when + title, xlabel="Column")
            _label_depths(track, depths[view[0]])
            if when == "Before":
                track.set_ylabel("Row" if raster.depths is None else f"Depth  {raster.depth_unit}")
            else:
                track.tick_params(labelleft=False)
    bar = panel.colorbar(image, ax=panel.axes, label=raster.unit, shrink=0.5, format="%g")
    bar.ax.yaxis.set_minor_formatter(ticker.NullFormatter())
    if plan.logarithmic:
        bar.locator = ticker.LogLocator(subs=(1, 2, 5))


def _label_depths(track: "Axes", depths: np.ndarray) -> None:
    """Ticks go on the rows that hold their depths, so they are true for uneven steps too. Shallow is up."""
    from matplotlib.ticker import MaxNLocator

    order = np.argsort(depths)[: np.count_nonzero(np.isfinite(depths))]
    if len(order):
        top, base = depths[order[[0, -1]]]
        ticks = [tick for tick in MaxNLocator(10).tick_values(top, base) if top <= tick <= base]
        track.set_yticks(np.interp(ticks, depths[order], order), [f"{tick:.10g}" for tick in ticks])
        if order[0] > order[-1]:
            track.invert_yaxis()


def _draw_picture(panel: "SubFigure", raster: Raster, plan: Plan, filled: np.ndarray) -> None:
    views = _views(plan.hole, whole_rows=False)
    low, high = (0, 255) if filled.dtype == np.uint8 else _limits(raster, views[""])
    for pair, (title, view) in zip(panel.subplots(len(views), 2, squeeze=False), views.items(), strict=True):
        nulls, hole = _nulls(raster, view), plan.hole[view]
        pictures = ("Before", raster.values, nulls), ("After", filled, nulls & ~hole)
        for axes, (when, values, blank) in zip(pair, pictures, strict=True):
            rgb = (bands.rgb(values[view]).astype(np.float32) - low) / (high - low)
            rgb[blank] = NULL_COLOUR
            axes.imshow(np.nan_to_num(rgb).clip(0, 1))
            axes.set_title(when + title)
            axes.set_axis_off()
        marked = hole & ~nulls
        if marked.any() and min(marked.shape) > 1:
            pair[0].contour(marked, levels=[0.5], colors="magenta", linewidths=0.8)
