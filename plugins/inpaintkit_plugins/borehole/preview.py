"""Before and after, against depth."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from inpaintkit.interfaces import Plan, Raster, View, display_range

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import SubFigure

    from inpaintkit_plugins.borehole.cells import Cells
    from inpaintkit_plugins.borehole.picks import Pick

NULL_COLOUR = (0.55, 0.75, 0.85)
PICK_COLOURS = {"fracture": "#0050ff", "bed": "#00b050"}
TRACKS, TRACK_ROWS = 4, 1000


def draw_log(panel: SubFigure, raster: Raster, plan: Plan, filled: np.ndarray, views: dict[str, View]) -> None:
    from matplotlib import ticker

    missing = np.broadcast_to(False, filled.shape) if raster.missing is None else raster.missing
    depths = np.arange(len(filled)) if raster.depths is None else raster.depths
    style = _style(raster.values[views[""]][~missing[views[""]]], plan.logarithmic)
    axes = iter(panel.subplots(1, 2 * len(views)))
    for title, view in views.items():
        nulls = missing[view]
        for when, values, blank in ("Before", raster.values, nulls), ("After", filled, nulls & ~plan.hole[view]):
            track = next(axes)
            shown = np.ma.masked_array(values[view], blank)
            image = track.imshow(shown, **style)
            track.set(title=when + title, xlabel="Column")
            _label_depths(track, depths[view[0]])
            if when == "Before":
                track.set_ylabel(_depth_title(raster))
            else:
                track.tick_params(labelleft=False)
    bar = panel.colorbar(image, ax=panel.axes, label=raster.unit, shrink=0.5, format="%g")
    bar.ax.yaxis.set_minor_formatter(ticker.NullFormatter())
    if plan.logarithmic:
        bar.locator = ticker.LogLocator(subs=(1, 2, 5))


def draw_picks(path: Path, cells: Cells, picks: list[Pick], degrees: float) -> None:
    """The measured cells in a few tracks side by side, with the picks dashed over them."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    raster, rows = cells.raster, np.arange(len(cells.measured))[cells.rows]
    values = raster.values if raster.values.ndim == 2 else raster.values[..., :3].mean(axis=2)
    depths = np.arange(len(values)) if raster.depths is None else raster.depths
    parts = np.array_split(rows, min(TRACKS, -(-len(rows) // TRACK_ROWS)))
    thinning, columns = -(-len(parts[0]) // (2 * TRACK_ROWS)), np.arange(values.shape[1])
    style = _style(values[rows[::thinning]][cells.measured[rows[::thinning]]], cells.logarithmic)
    with rc_context({"text.parse_math": False, "font.size": 9}):
        figure = Figure(figsize=(1 + 3.5 * len(parts), 10), layout="constrained")
        for track, part in zip(figure.subplots(1, len(parts), squeeze=False).flat, parts, strict=True):
            shown = np.ma.masked_array(values[part[::thinning]], ~cells.measured[part[::thinning]])
            track.imshow(shown, extent=(-0.5, len(columns) - 0.5, len(part) - 0.5, -0.5), **style)
            track.autoscale(False)
            for pick in picks:
                trace = pick.rows(np.radians(degrees) * columns / len(columns)) - part[0]
                if trace.max() > 0 and trace.min() < len(part):
                    track.plot(columns, trace, "--", color=PICK_COLOURS[pick.kind], linewidth=1)
            track.set(xlabel="Column", ylabel=_depth_title(raster))
            _label_depths(track, depths[part])
        figure.suptitle(f"{raster.name}  fractures in blue, beds in green".strip())
        figure.savefig(path, dpi=130)


def _style(measured: np.ndarray, logarithmic: bool) -> dict[str, Any]:
    from matplotlib import colormaps, colors

    limits = display_range(measured[measured > 0] if logarithmic else measured, percent=1)
    norm = (colors.LogNorm if logarithmic else colors.Normalize)(*limits)
    palette = colormaps["afmhot"].with_extremes(bad=NULL_COLOUR)
    return {"cmap": palette, "norm": norm, "aspect": "auto", "interpolation": "nearest"}


def _depth_title(raster: Raster) -> str:
    return "Row" if raster.depths is None else f"Depth  {raster.depth_unit}"


def _label_depths(track: Axes, depths: np.ndarray) -> None:
    """Ticks go on the rows that hold their depths, so they are true for uneven steps too. Shallow is up."""
    from matplotlib.ticker import MaxNLocator

    order = np.argsort(depths)[: np.count_nonzero(np.isfinite(depths))]
    if len(order):
        top, base = depths[order[[0, -1]]]
        ticks = [tick for tick in MaxNLocator(10).tick_values(top, base) if top <= tick <= base]
        track.set_yticks(np.interp(ticks, depths[order], order), [f"{tick:.10g}" for tick in ticks])
        if order[0] > order[-1]:
            track.invert_yaxis()
