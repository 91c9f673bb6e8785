"""Before and after, against depth."""

from typing import TYPE_CHECKING

import numpy as np

from inpaintkit.interfaces import Plan, Raster, View, display_range

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import SubFigure

NULL_COLOUR = (0.55, 0.75, 0.85)


def draw_log(panel: "SubFigure", raster: Raster, plan: Plan, filled: np.ndarray, views: dict[str, View]) -> None:
    from matplotlib import colormaps, colors, ticker

    missing = np.broadcast_to(False, filled.shape) if raster.missing is None else raster.missing
    measured = raster.values[views[""]][~missing[views[""]]]
    limits = display_range(measured[measured > 0] if plan.logarithmic else measured, percent=1)
    depths = np.arange(len(filled)) if raster.depths is None else raster.depths
    norm = (colors.LogNorm if plan.logarithmic else colors.Normalize)(*limits)
    palette = colormaps["afmhot"].with_extremes(bad=NULL_COLOUR)
    axes = iter(panel.subplots(1, 2 * len(views)))
    for title, view in views.items():
        nulls = missing[view]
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
