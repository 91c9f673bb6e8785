"""Hold a fill's broad tones to what the layout, a guide or the rim says."""

import cv2
import numpy as np

from inpaintkit_plugins.patches.layout.pyramid import COLOURS
from inpaintkit_plugins.patches.planes import Box, blur, rescale, scaled
from inpaintkit_plugins.patches.quilt.canvas import Canvas
from inpaintkit_plugins.patches.quilt.grain import Grain
from inpaintkit_plugins.patches.quilt.sketch import extremes_by

PULL, PULL_BLUR = 0.8, 1.75  # the share of the way to the layout's tone, which is blurred by so many of its cells
SHAPE = 0.5  # in the picture's spread
BRIGHT, CLIPPED = 0.92, 0.98  # JPEG scatters clipped values below the top
HIDDEN = 0.45  # of the excess that the other channels predict, as a tone curve flattens the brightest channel
BRIGHTENS = 0.5  # a channel follows brightness if it changes this much with it, against the one that changes most
QUIET, LONG_RIM = 0.1, 200  # a rim of so many ties is nearly of one value if it spans this share of the range


def towards_layout(canvas: Canvas, box: Box, grain: Grain) -> np.ndarray:
    """At quarter size, the change of colour that takes out the clouds which pieces of different tones make."""
    shape = grain.contrast.shape
    if canvas.sketch.mismatch is None:
        return np.zeros((COLOURS, *shape), np.float32)
    scale = max(canvas.sketch.scale, 4)
    level, (rows, columns) = canvas.level(scale), scaled(box, scale)
    whole_cells = np.s_[box[0].start : rows.stop * scale, box[1].start : columns.stop * scale]
    apart = level.features[:COLOURS, rows, columns] - canvas.now(whole_cells, scale, np.s_[:COLOURS])
    share = PULL / (blur(hole := level.hole[rows, columns], PULL_BLUR) + 1e-6)
    apart = rescale(np.array([blur(plane * hole, PULL_BLUR) * share for plane in apart]), scale, 4, shape)
    # Only along a grain does the layout know the tones better than the pieces do, and a large difference is a shape.
    return apart * ((1 - grain.evenness) ** 3 / (1 + np.square(np.square(apart).sum(0) / SHAPE**2)))


def take_tone(canvas: Canvas, guide: np.ndarray) -> None:
    """Move the fill's broad tones to the guide's, more the further they lie from the rim."""
    hole, sigma = canvas.hole, 2 * canvas.sketch.scale
    share = np.minimum(canvas.depth[hole] / (3 * sigma), 1) / blur(hole.astype(np.float32), sigma)[hole]
    for channel in np.flatnonzero(canvas.measured):
        plane = canvas.image[..., channel]
        plane[hole] += share * blur((guide[..., channel] - plane) * hole, sigma)[hole]


def keep_highlights(canvas: Canvas, places: np.ndarray) -> None:
    """A clipped channel stands for more than it shows. Darkened like the others, a warm highlight would turn blue."""
    slopes = canvas.colours.to_image[:, 0] * np.sign(canvas.colours.to_image[:, 0].sum())
    channels = np.flatnonzero((slopes > BRIGHTENS * slopes.max()) & canvas.measured)
    if len(channels) < 2:
        return
    pixels, means = canvas.image.reshape(canvas.hole.size, -1), canvas.colours.mean
    sources = pixels.take(canvas.origin.take(places), 0)
    for channel in channels:
        clipped = np.flatnonzero(sources[:, channel] > BRIGHT)
        source, at = sources[clipped], places[clipped]
        brightness = ((source - means)[:, channels] / slopes[channels]).max(1)
        hidden = HIDDEN * np.maximum(means[channel] + brightness * slopes[channel] - 1, 0)
        darkened = np.maximum(source[:, channel] - pixels[at, channel], 0)
        pixels[at, channel] += np.minimum(hidden, darkened) * np.interp(source[:, channel], (BRIGHT, CLIPPED), (0, 1))


def keep_quiet(canvas: Canvas, box: Box, places: np.ndarray, inner: np.ndarray, rim: np.ndarray) -> None:
    """A channel that has one value all round a hole, or nearly, has no other inside it. `inner` adjoins `rim`."""
    count, parts = cv2.connectedComponents(canvas.hole[box].view(np.uint8))
    parts, cell = parts[canvas.hole[box]], places.searchsorted(inner)
    lengths = np.bincount(parts[cell], minlength=count)
    closed = lengths**2 > 64 * np.bincount(parts)  # else the rim says too little
    sample = np.append(np.flatnonzero(canvas.known.ravel()[::61]) * 61, rim[::7])
    for plane, measured in zip(canvas.image.reshape(canvas.hole.size, -1).T, canvas.measured, strict=True):
        low, high = extremes_by(parts[cell], plane[rim], count)
        leeway = QUIET * np.ptp(plane[sample]) * (lengths > LONG_RIM) * measured if len(rim) else 0
        if (quiet := closed & (high - low <= leeway)).any():
            inside = quiet[parts]
            values, low, high = plane[places[inside]], low[parts[inside]], high[parts[inside]]
            stray = np.abs(values - (middle := (low + high) / 2)) > 2 * (high - low)
            plane[places[inside]] = np.where(stray, middle, np.clip(values, low, high))
