"""Drawn clear wood of no particular species: what the finder must learn to leave alone.

Pictures here are tones (logarithms of colour), so layers add. The grain runs down the rows.
"""

import cv2
import numpy as np
from numpy.random import Generator


def spread(rng: Generator, low: float, high: float) -> float:
    """A number whose logarithm is uniform."""
    return float(low * (high / low) ** rng.random())


def noise(rng: Generator, size: int, across: float, along: float) -> np.ndarray:
    """Smooth noise of about unit variance, whose features have these lengths in pixels."""
    rows, columns = int(size / along) + 3, int(size / across) + 3
    grid = rng.standard_normal((rows, columns), np.float32)
    stretch = np.array([[1 / across, 0, rng.random()], [0, 1 / along, rng.random()]])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(grid, stretch, (size, size), flags=flags, borderMode=cv2.BORDER_REFLECT)


def pigment(rng: Generator, variety: float = 0.15) -> np.ndarray:
    """How much each of red, green and blue changes. Darker wood is mostly redder."""
    warmth = rng.normal(0.2, 1.3 * variety)
    return (np.array([1 - warmth, 1, 1 + warmth]) + rng.normal(0, variety / 3, 3)).astype(np.float32)


def draw_figure(rng: Generator, size: int) -> np.ndarray:
    rows, columns = np.mgrid[:size, :size].astype(np.float32)
    age = _age(rng, rows, columns)
    phase, rings = _rings(rng, age)
    strong = rng.random() < 0.25
    layers = [rings * (rng.uniform(0.3, 1.0) if strong else spread(rng, 0.03, 0.4))]
    for _ in range(2):  # bands of colour that follow the rings
        layers.append(_profile(rng, age, spread(rng, 3, 70)) * spread(rng, 0.01, 0.2 if strong else 0.09))
    if rng.random() < 0.2:  # sapwood
        edge = (age - rng.choice(age.ravel())) / spread(rng, 0.7, 8)
        layers.append(np.tanh(edge) * rng.uniform(0.1, 0.45))
    if rng.random() < 0.25:  # dark veins, as in zebrano and rosewood
        veins = np.maximum(_profile(rng, age, spread(rng, 1.5, 8)) + 0.4 * noise(rng, size, 9, 60) - 0.6, 0)
        layers.append(-np.minimum(veins, 1) * rng.uniform(0.2, 0.9))
    if rng.random() < 0.25:  # curl
        layers.append(noise(rng, size, spread(rng, 15, 120), spread(rng, 3, 16)) * spread(rng, 0.02, 0.1))
    if rng.random() < 0.25:  # flecks and lace
        width = spread(rng, 1.5, 9)
        flecks = noise(rng, size, width, width * spread(rng, 0.4, 5)) + 0.4 * noise(rng, size, 40, 120)
        layers.append(np.clip(3 * (flecks - rng.uniform(0, 1.2)), 0, 1) * rng.choice([-1, 1]) * spread(rng, 0.07, 0.35))
    fibres = np.zeros((size, size), np.float32)
    for across in 1, 2.5, 7, 25:
        fibres += noise(rng, size, across, across * spread(rng, 2, 25)) * spread(rng, 0.006, 0.09 if strong else 0.05)
    if rng.random() < 0.6:  # pores, scattered or gathered in the earlywood
        pores = noise(rng, size, rng.uniform(0.9, 2.2), spread(rng, 2, 22)) + (phase < 0.3) * rng.uniform(0, 1.3)
        fibres += np.clip(pores - rng.uniform(0.8, 2), 0, 1) * spread(rng, 0.1, 0.7) * (1 if rng.random() < 0.2 else -1)
    for _ in range(rng.integers(7)):
        fibres -= _mark(rng, size)
    sway = noise(rng, size, 90, 110) * spread(rng, 0.5, 9)
    layers.append(cv2.remap(fibres, columns + sway, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))
    tone = np.stack(layers, -1).astype(np.float32) @ np.stack([pigment(rng) for _ in layers])
    return tone - np.median(tone[::5, ::5], (0, 1))


def _mark(rng: Generator, size: int) -> np.ndarray:
    """A speck, a long pore or a soft streak, which sound wood has here and there."""
    width, length, depth = [
        (rng.uniform(0.6, 1.4), rng.uniform(0.7, 2.2), spread(rng, 0.15, 0.7)),
        (rng.uniform(0.6, 1.3), spread(rng, 2, 12), spread(rng, 0.1, 0.45)),
        (spread(rng, 1.2, 7), spread(rng, 12, 70), spread(rng, 0.07, 0.35)),
    ][rng.integers(3)]
    along, across = np.exp(-(((np.arange(size) - rng.uniform(0, size, (2, 1))) / [[length], [width]]) ** 2))
    return depth * np.outer(along, across)


def _age(rng: Generator, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the pith. A cut that passes the pith at a slant shows cathedrals."""
    size = len(rows)
    heart = rng.uniform(0.1, 0.9) * size if rng.random() < 0.55 else -size
    depth = spread(rng, 15, 250) + rows * spread(rng, 0.02, 0.35) + noise(rng, size, 70, 130) * spread(rng, 0.5, 7)
    age = np.hypot(columns - heart + noise(rng, size, 150, 90) * spread(rng, 0.5, 7), depth)
    age += noise(rng, size, spread(rng, 1.5, 8), spread(rng, 10, 40)) * spread(rng, 0.05, 1.2)
    if rng.random() < 0.15:  # wild grain, though not so wild that it closes into eyes like a pale knot's
        width = spread(rng, 18, 60)
        age += columns * np.sign(size / 2 - heart) * 0.4
        age += noise(rng, size, width, width * rng.uniform(1, 3)) * width * rng.uniform(0.08, 0.25)
    return age - age.min()


def _rings(rng: Generator, age: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far through its year each pixel grew, and the shade of the latewood."""
    width = spread(rng, 2.5, 26)
    ends = np.cumsum(width * rng.lognormal(0, 0.35, int(2 * age.max() / width) + 4)) - 2 * width
    years = np.interp(age, ends, np.arange(len(ends)))
    phase = years % 1
    darkness = rng.lognormal(0, 0.3, len(ends))[years.astype(int)]
    shade = (phase ** spread(rng, 1, 10) * darkness).astype(np.float32)
    return phase, -cv2.GaussianBlur(shade, (0, 0), rng.uniform(0.5, 1.2))


def _profile(rng: Generator, age: np.ndarray, length: float) -> np.ndarray:
    count = int(age.max() / length) + 2
    return np.interp(age / length, np.arange(count), rng.standard_normal(count))
