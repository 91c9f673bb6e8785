"""`fill --preview`: before and after, side by side."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from inpaintkit.errors import InpaintError
from inpaintkit.files import channels
from inpaintkit.interfaces import Plan, Raster, View

if TYPE_CHECKING:
    from matplotlib.figure import SubFigure

SUFFIXES = (".png", ".jpg", ".jpeg", ".pdf", ".svg")
MOST_PIXELS = 1200
"""Along a side. Anything longer is thinned, and gets a close-up too."""
CLOSE_UP = 400
MISSING_COLOUR = (0.55, 0.75, 0.85)


def require_suffix(path: Path) -> None:
    """Call this before filling, so that a wrong name costs no time."""
    if path.suffix.lower() not in SUFFIXES:
        raise InpaintError(f"`preview` writes {', '.join(SUFFIXES)}, not '{path.name}'.")


def draw(path: Path, results: Sequence[tuple[Raster, Plan, np.ndarray]]) -> None:
    """Draw each raster beside its filled values."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"text.parse_math": False, "axes.formatter.useoffset": False, "font.size": 9}):
        figure = Figure(figsize=(12, 9 * len(results)), layout="compressed")
        panels = figure.subfigures(len(results), squeeze=False).flat
        for panel, (raster, plan, filled) in zip(panels, results, strict=True):
            panel.suptitle(f"{raster.name}  {np.count_nonzero(plan.hole):,} values filled".strip())
            views = _views(plan.hole, plan.along_rows)
            if not plan.draw(panel, raster, filled, views):
                _draw_picture(panel, raster, plan.hole, filled, views)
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


def _draw_picture(
    panel: SubFigure, raster: Raster, hole: np.ndarray, filled: np.ndarray, views: dict[str, View]
) -> None:
    missing = np.broadcast_to(False, hole.shape) if raster.missing is None else raster.missing
    known = raster.values[views[""]][~missing[views[""]]]
    low, high = (0, 255) if filled.dtype == np.uint8 else channels.display_range(known, percent=1)
    for pair, (title, view) in zip(panel.subplots(len(views), 2, squeeze=False), views.items(), strict=True):
        pictures = ("Before", raster.values, missing[view]), ("After", filled, missing[view] & ~hole[view])
        for axes, (when, values, blank) in zip(pair, pictures, strict=True):
            rgb = (channels.rgb(values[view]).astype(np.float32) - low) / (high - low)
            rgb[blank] = MISSING_COLOUR
            axes.imshow(np.nan_to_num(rgb).clip(0, 1))
            axes.set_title(when + title)
            axes.set_axis_off()
        marked = hole[view] & ~missing[view]
        if marked.any() and min(marked.shape) > 1:
            pair[0].contour(marked, levels=[0.5], colors="magenta", linewidths=0.8)
