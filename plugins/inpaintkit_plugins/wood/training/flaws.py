"""Drawn defects, for what labelled boards seldom show: pale and large knots, hairline cracks, wormholes and stains.

Each function changes a square of tones in place, and returns the pixels of the defect.
"""

import cv2
import numpy as np
from numpy.random import Generator

from inpaintkit_plugins.wood.training.figure import noise, pigment, spread

FINE = 16
"""OpenCV draws at sixteenths of a pixel with `shift=4`."""


def part_grain(rng: Generator, tone: np.ndarray, centre: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Bend the grain around a knot, like a stream around a pier. Returns the distance from the knot, in radii."""
    size = len(tone)
    rows, columns = np.mgrid[:size, :size].astype(np.float32)
    x, y = (columns - centre[0]) / radii[0], (rows - centre[1]) / radii[1]
    push = rng.uniform(0.3, 1) / np.maximum(x**2 + (y / rng.uniform(1, 2.2)) ** 2, 1)
    source = (columns - (columns - centre[0]) * push).astype(np.float32)
    tone[:] = cv2.remap(tone, source, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return np.hypot(x + rng.normal(0, 0.2) * y, y).astype(np.float32)


def knot(rng: Generator, tone: np.ndarray) -> np.ndarray:
    size, radius = len(tone), spread(rng, 3.5, 12) if rng.random() < 0.35 else spread(rng, 10, 36)
    centre, radii = rng.uniform(0.03, 0.97, 2) * size, radius * np.array([1, spread(rng, 0.8, 2)])
    away = part_grain(rng, tone, centre, radii) * (1 + noise(rng, size, radius, radius) * rng.uniform(0.02, 0.12))
    inside = np.clip((1 - away) * radius / spread(rng, 0.7, 1 + radius / 3) + 0.5, 0, 1)
    pale = radius > 10 and rng.random() < 0.5
    depth = rng.uniform(-0.12, 0.22) if pale else spread(rng, 0.25 if radius > 7 else 0.5, 1.1)
    rings = np.sin(away ** rng.uniform(0.7, 1.3) * radius * 6.3 / spread(rng, 2.5, 7) + noise(rng, size, 9, 9))
    body = -depth + rings * spread(rng, 0.02, 0.12) + noise(rng, size, 1.5, 1.5) * spread(rng, 0.015, 0.1)
    body += noise(rng, size, radius / 2, radius / 2) * spread(rng, 0.04, 0.18)
    body += np.exp(-((away * radius / rng.uniform(1, 1.2 + radius / 6)) ** 2)) * rng.uniform(-0.8, 0.25)  # its pith
    shade = inside * body - np.exp(-away / rng.uniform(0.6, 1.5)) * rng.uniform(0, 0.2 if pale else 0.5)
    if rng.random() < 0.65:  # a rim of bark, seldom all the way round
        rim = np.exp(-(((away - 0.92) * radius / rng.uniform(0.6, 1 + radius / 9)) ** 2))
        shade -= (
            rim
            * np.clip(0.7 + 0.5 * noise(rng, size, radius, radius), 0, 1.3)
            * spread(rng, 0.12, 0.5 if pale else 1.4)
        )
    if rng.random() < 0.4:  # a tail of stain along the grain
        across, along = (np.arange(size) - centre[:, None]) / radii[:, None]
        tail = np.outer(np.exp(-np.abs(along - rng.normal()) / rng.uniform(1, 3)), np.exp(-((across * 2.5) ** 2)))
        shade -= (1 - inside) * tail * rng.uniform(0.1, 0.4)
    if radius > 8 and rng.random() < 0.4:  # drying checks
        ink = np.zeros((size, size), np.uint8)
        for end in centre + radii * rng.uniform(-0.7, 0.7, (rng.integers(1, 5), 2)):
            cv2.line(ink, centre.astype(int).tolist(), end.astype(int).tolist(), 255, 1, cv2.LINE_AA)
        shade -= ink * (rng.uniform(0.3, 1.2) / 255)
    tone *= 1 - rng.uniform(0.6, 1) * inside[..., None]
    if radius > 8 and rng.random() < 0.5:  # the rings of the trunk, crowded around it
        crowded = np.sin(np.log(away + 0.1) * spread(rng, 8, 25) + noise(rng, size, radius, radius)).clip(0) ** 3
        shade -= (1 - inside) * crowded * np.exp(-((away / rng.uniform(1.3, 2.2)) ** 2)) * spread(rng, 0.08, 0.3)
    tone += shade[..., None] * pigment(rng, 0.22) * (spread(rng, 0.5, 1) if radius > 10 else 1)
    if rng.random() < 0.35:  # end grain is often greyer than the face
        tone += inside[..., None] * rng.uniform(0, 0.2) * np.array([-1, 0, 0.5])
    return away < 1.05 + 1 / radius


def crack(rng: Generator, tone: np.ndarray) -> np.ndarray:
    """Unlike a growth ring it is jagged, alone, sharp on both sides and grey."""
    size, count = len(tone), rng.integers(10, 45)
    heading = rng.normal(0, 0.12 if rng.random() < 0.8 else 0.9) + rng.normal(0, 0.04, count).cumsum()
    heading += rng.normal(0, rng.uniform(0.04, 0.3), count)
    path = (4 * np.c_[np.sin(heading), np.cos(heading)]).cumsum(0)
    path += rng.uniform(0.1, 0.9, 2) * size - path.mean(0)
    width = spread(rng, 0.45, 3.5) * np.sin(np.linspace(0.25, 2.9, count)) ** 0.5 * rng.lognormal(0, 0.25, count)
    side = np.c_[np.cos(heading), -np.sin(heading)] * np.maximum(width - 1, 0)[:, None] / 2
    ink = np.zeros((size, size), np.uint8)
    cv2.fillPoly(ink, [(np.r_[path + side, (path - side)[::-1]] * FINE).astype(np.int32)], 255, cv2.LINE_AA, 4)
    cover = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.3, 0.7)) * np.float32(min(1, width.mean()) / 255)
    cover *= np.clip(1 + 0.25 * noise(rng, size, 6, 6), 0.3, 1.1)
    tone += np.log(1 - np.minimum(cover, 1) * rng.uniform(0.45, 0.88))[..., None] * pigment(rng, 0.05) / [0.95, 1, 1.2]
    return cv2.dilate(ink, np.ones((3, 3), np.uint8)) > 90


def wormhole(rng: Generator, tone: np.ndarray) -> np.ndarray:
    """Round holes and short tunnels. In thin veneer the scanner's lid shows through, with a shadow on one side."""
    size, radius = len(tone), spread(rng, 1.9, 6.5)
    ink = np.zeros((size, size), np.uint8)
    for centre in rng.uniform(0, size, (rng.integers(1, 5), 2)):
        if rng.random() < 0.2:
            path = centre + rng.normal(rng.normal(0, 2, 2), 1.2, (rng.integers(3, 9), 2)).cumsum(0)
            cv2.polylines(ink, [(path * FINE).astype(np.int32)], False, 255, round(1.2 * radius), cv2.LINE_AA, 4)
        else:
            width = 2 * radius * rng.uniform(0.8, 1.25)
            cv2.ellipse(ink, (centre, (width, width * spread(rng, 1, 1.9)), rng.uniform(0, 180)), 255, -1, cv2.LINE_AA)
    cover = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.4, 0.9))[..., None] / np.float32(255)
    stained = cv2.GaussianBlur(ink, (0, 0), radius)[..., None] / np.float32(255)
    tone += cover * (-spread(rng, 0.7, 2) * pigment(rng, 0.08) - tone) - stained * rng.uniform(0, 0.4)
    if radius > 2.2 and rng.random() < 0.4:
        lid = np.roll(cv2.erode(cover[..., 0], np.ones((3, 3), np.uint8)), rng.integers(-1, 2, 2), (0, 1))
        tone += lid[..., None] * cover * (rng.uniform(0.1, 0.7) * np.array([0.6, 1, 1.5]) - tone)
    return cv2.dilate(ink, np.ones((3, 3), np.uint8)) > 90


def stain(rng: Generator, tone: np.ndarray) -> np.ndarray:
    size, radius = len(tone), spread(rng, 5, 22)
    rows, columns = np.ogrid[:size, :size]
    away = np.hypot(columns - rng.uniform(0, size), (rows - rng.uniform(0, size)) / spread(rng, 0.8, 2.2)) / radius
    away *= np.exp(0.2 * noise(rng, size, radius / 1.5, radius) + 0.08 * noise(rng, size, 2, 8))
    cover = np.clip((1 - away) / spread(rng, 0.08, 0.5) + 0.5, 0, 1)
    tone -= cover[..., None] * spread(rng, 0.45, 1.3) * np.array([rng.uniform(0.9, 1.2), 1, rng.uniform(0.6, 1.1)])
    return cover > 0.25
