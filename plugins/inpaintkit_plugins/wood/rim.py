"""Give a repair at the board's edge the scan's own rim: its blur, its shade and its raggedness."""

import numpy as np

from inpaintkit_plugins.wood.conveyor import Edge, beside
from inpaintkit_plugins.wood.tone import like

OUTSIDE, INSIDE = 3, 2
"""The strip that is copied reaches this many rims' widths onto the conveyor, and onto the board."""


def across_rims(halos: np.ndarray, edges: list[Edge]) -> np.ndarray:
    """A halo that reaches the board's rim takes in the whole of it, and no more of the conveyor than is copied."""
    reached = halos.copy()
    for edge in edges:
        side = edge.turned(reached)[:, : max(0, int(edge.line.max())) + INSIDE * edge.rim + 1]
        strip = np.arange(side.shape[1]) < edge.line[:, None] + INSIDE * edge.rim
        side |= strip & (side & strip).any(1, keepdims=True)
    return reached & ~beside(edges, halos.shape, 1 - OUTSIDE)


def mend_rim(filled: np.ndarray, hole: np.ndarray, flawed: np.ndarray, ignore: np.ndarray, edge: Edge) -> np.ndarray:
    """Copy the rim into `hole` from rows that are not `flawed`, in place. Returns the pixels that it covered.

    The wood must have been filled up to the edge, since the copy takes on its colour and fades into it.
    """
    from scipy import ndimage  # slow to import, and every fill loads this module

    covered = np.zeros(hole.shape, bool)
    picture, hole, flawed = edge.turned(np.atleast_3d(filled)), edge.turned(hole), edge.turned(flawed)
    height, width = hole.shape
    columns = np.rint(edge.line).astype(int)[:, None] + np.arange(-OUTSIDE * edge.rim, INSIDE * edge.rim + 1)
    depths = (columns - edge.line[:, None]) / edge.rim
    strip = np.arange(height)[:, None], columns.clip(0, width - 1)
    wanted = hole[strip] & (columns == strip[1])
    sound = np.flatnonzero(
        (np.abs(edge.seen - edge.line) < edge.rim / 2) & ~(flawed[strip] & (depths < INSIDE - 0.5)).any(1)
    )
    if not len(sound):
        return covered
    pixels = np.nan_to_num(picture[strip].astype(np.float32))
    inner = _colour_by_row(pixels[:, -edge.rim :], ~(edge.turned(ignore)[strip] & ~wanted)[:, -edge.rim :])
    profile = np.median(pixels[sound, :, :3], 0)
    step = np.linalg.norm(np.median(inner[sound, :3], 0) - profile[0])
    woodiness = np.minimum(np.linalg.norm(profile - profile[0], axis=1) / (step + 1e-9), 1)

    for (run,) in ndimage.find_objects(ndimage.label((wanted & (depths < 1)).any(1))[0]):
        rows = np.arange(run.start, run.stop)
        donors, nudge = _donors(rows, sound, edge, inner)
        across = columns[rows] - (edge.line[rows] - edge.line[donors] + nudge + columns[donors, 0])[:, None]
        places = np.broadcast_arrays(donors[:, None], across)
        copy = np.dstack([ndimage.map_coordinates(one, places, order=1, mode="nearest") for one in pixels.T.mT])
        copy += woodiness[:, None] * (inner[rows] - inner[donors])[:, None]
        fade = np.clip((depths[rows] - 0.5) / (INSIDE - 1), 0, 1)[..., None]
        copy += fade * (pixels[rows] - copy)
        where = rows[np.nonzero(wanted[rows])[0]], columns[rows][wanted[rows]]
        picture[where] = like(copy[wanted[rows]], picture, ~flawed)
        edge.turned(covered)[where] = True
    return covered


def _colour_by_row(pixels: np.ndarray, visible: np.ndarray) -> np.ndarray:
    from scipy import ndimage

    rows, everywhere = np.flatnonzero(visible.any(1)), np.arange(len(pixels))
    means = (pixels * visible[..., None])[rows].sum(1) / visible[rows].sum(1, keepdims=True)
    colours = np.column_stack([np.interp(everywhere, rows, channel) for channel in means.T])
    return ndimage.gaussian_filter1d(colours, pixels.shape[1] / 2, axis=0)


def _donors(rows: np.ndarray, sound: np.ndarray, edge: Edge, inner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stretch of `sound` rows that best stands in for `rows`, and the shifts that join it on at both ends."""
    ragged, there_and_back = edge.seen - edge.line, np.r_[sound, sound[::-1]]
    starts = np.arange(0, len(there_and_back), 1 + len(sound) // 100)
    stretches = there_and_back[(starts[:, None] + np.arange(len(rows))) % len(there_and_back)]
    neighbours = np.r_[np.nan, ragged, np.nan][[rows[0], rows[-1] + 2]]
    misfits = np.nan_to_num(neighbours - ragged[stretches[:, [0, -1]]])
    jumps = (np.abs(np.diff(stretches)) > 1).sum(1)
    tint = np.abs(inner[stretches] - inner[rows]).mean((1, 2)) / (np.abs(inner[rows]).mean() + 1e-9)
    lacking = np.maximum(np.minimum(edge.line[rows], OUTSIDE * edge.rim) - edge.line[stretches], 0).mean(1)  # conveyor
    best = np.argmin(np.abs(misfits).sum(1) + 3 * lacking + 3 * jumps + 30 * tint)
    return stretches[best], np.linspace(misfits[best, 0], misfits[best, 1], len(rows))
