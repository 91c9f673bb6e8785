"""Synthetic borehole walls whose beds and fractures are known, and the gaps that a pad tool would leave in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

Shape = tuple[int, int]


@dataclass(frozen=True)
class Fracture:
    depth: float
    dip: float
    """In degrees, where cells are as tall as they are wide."""
    azimuth: float
    """Of its deepest point, in degrees from the first column."""
    rows: np.ndarray
    """Where it crosses each column."""


@dataclass(frozen=True)
class Wall:
    values: np.ndarray
    """Float32 rows x columns in [0, 1]."""
    unbroken: np.ndarray
    """The same wall without its fractures."""
    fractures: list[Fracture]


def pad_gaps(shape: Shape, pads: int, share: float, start: float = 0, drift: float = 0) -> np.ndarray:
    """True between the pads. The first gap starts at column `start`, and moves by `drift` columns a row."""
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return (columns - start - drift * rows) * pads / shape[1] % 1 < share


def fractured_wall(rng: Generator, shape: Shape = (512, 360), fractures: int = 5) -> Wall:
    """Beds, vugs and noise, cut by dark fractures that dip 20 to 75 degrees and go all the way round."""
    rock = 0.6 + rng.uniform(0.05, 0.1) * _beds(rng, shape, steepness=_among(rng, 0.05, 0.2, 0.5), wobble=0.7)
    rock += _blobs(rng, shape, size=2.5, rarity=2.8) * (0.3 - rock)
    planes = [_fracture(rng, shape, rng.uniform(20, 75), rng.uniform(0, 0.7)) for _ in range(fractures)]
    broken = rock.copy()
    for plane in planes:
        broken += 0.85 * _opening(plane.rows, shape[0], rng.uniform(0.9, 2)) * (0.05 - broken)
    grain = rng.uniform(0.01, 0.04) * _noise(rng, shape, 0.7, 0.7)
    return Wall(
        np.asarray((broken + grain).clip(0, 1), np.float32), np.asarray((rock + grain).clip(0, 1), np.float32), planes
    )


def varied_wall(rng: Generator, shape: Shape = (512, 360), textures: Sequence[np.ndarray] = ()) -> np.ndarray:
    """A wall to train on: any mix of rocks and of a tool's flaws. Grey `textures` may lend it their detail."""
    wobble = _among(rng, 0, 0.5, 1.5, 4)
    beds = _beds(rng, shape, _among(rng, 0, 0.03, 0.15, 0.4, 0.9), wobble)
    wall = rng.choice([0.1, 0.4, 1, 1, 1.5]) * beds * np.exp(rng.uniform(0, 0.4) * _noise(rng, shape, 15, 30))
    for _ in range(rng.integers(3)):
        blobs = _blobs(rng, shape, _between(rng, 0.8, 14), rng.uniform(0.8, 3.2))
        wall += blobs * (rng.normal(0, 2.5) - wall)
    for _ in range(rng.choice([0, 0, 2, 5, 12]) * shape[0] // 400):
        wall += _rough_opening(rng, shape) * (rng.choice([-1, -1, -1, 1]) * rng.uniform(2, 6) - wall)
    patchy = np.exp(rng.uniform(0, 0.6) * _noise(rng, shape, 12, 40))
    if textures and rng.random() < 0.5:
        wall += _between(rng, 0.2, 2) * _borrowed(rng, shape, textures[int(rng.integers(len(textures)))])
    if rng.random() < 0.75:
        wall += _between(rng, 0.1, 2) * patchy * _clouds(rng, shape)
    return _as_measured(rng, wall, patchy)


def _among(rng: Generator, *values: float) -> float:
    return np.float64(rng.choice(values))


def _between(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 1e-9)


def _noise(rng: Generator, shape: Shape, tall: float, wide: float) -> np.ndarray:
    """Smooth noise of unit variance, whose first and last columns join."""
    rows, columns = (max(2, int(side / max(1, size / 2))) for side, size in zip(shape, (tall, wide), strict=True))
    coarse = rng.standard_normal((rows, columns), np.float32)
    coarse = _blurred(coarse, tall * rows / shape[0], wide * columns / shape[1])
    thrice = cv2.resize(np.tile(coarse, 3), (3 * shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)
    return _standard(thrice[:, shape[1] : -shape[1]])


def _blurred(values: np.ndarray, tall: float, wide: float) -> np.ndarray:
    margin = int(4 * wide) + 1
    joined = np.pad(values, ((0, 0), (margin, margin)), "wrap")
    return cv2.GaussianBlur(joined, (0, 0), sigmaX=wide + 1e-3, sigmaY=tall + 1e-3)[:, margin:-margin]


def _series(rng: Generator, length: int, size: float) -> np.ndarray:
    """Smooth noise along one axis, whose ends join."""
    spectrum = np.fft.rfft(rng.standard_normal(length)) * np.exp(-2 * (np.pi * size * np.fft.rfftfreq(length)) ** 2)
    return _standard(np.fft.irfft(spectrum, length))


def _clouds(rng: Generator, shape: Shape) -> np.ndarray:
    stretch, roughness = _between(rng, 0.4, 5), rng.uniform(-0.3, 0.9)
    return _standard(
        np.sum([size**roughness * _noise(rng, shape, size, size * stretch) for size in (0.7, 2, 5, 12, 30)], 0)
    )


def _beds(rng: Generator, shape: Shape, steepness: float, wobble: float) -> np.ndarray:
    """Sets of layers, each with a dip of its own that changes slowly, and each cut off by the set above."""
    height, width = shape
    rows, turn = np.arange(height)[:, None], 2 * np.pi * np.arange(width) / width
    around = width / (2 * np.pi) * np.stack([np.cos(turn), np.sin(turn)])
    dip, wall, length = steepness * rng.normal(size=2), np.zeros(shape, np.float32), height + 2048
    bumps = wobble * _noise(rng, shape, _between(rng, 6, 30), _between(rng, 8, 30))
    for top in [0, *np.sort(rng.integers(height, size=rng.poisson(height / 400)))]:
        change = np.stack([_series(rng, length, 60)[:height] for _ in range(2)], 1)
        relief = (dip + min(steepness, 0.25) * (0.4 * rng.normal(size=2) + 0.2 * change)) @ around
        layers = sum(rng.uniform(0.05, 1) * _series(rng, length, size) for size in (_between(rng, 0.6, 2), 4, 14))
        layers += rng.uniform(0, 1.5) * np.tanh(8 * _series(rng, length, _between(rng, 2, 25)))
        drawn = np.interp(rows - relief + bumps + 1024, np.arange(length), _standard(layers))
        np.copyto(wall, drawn, where=(rows - relief[top] > top) | (top == 0))
    return wall


def _blobs(rng: Generator, shape: Shape, size: float, rarity: float) -> np.ndarray:
    """Vugs or pebbles, from 0 outside to 1 inside."""
    field = _noise(rng, shape, size, size * _between(rng, 0.6, 3.5)) + 0.4 * _noise(rng, shape, 40, 90)
    return ((field - rarity) * size).clip(0, 1)


def _fracture(rng: Generator, shape: Shape, dip: float, crookedness: float) -> Fracture:
    height, width = shape
    depth, azimuth = rng.uniform(0, height), rng.uniform(0, 360)
    turn = 2 * np.pi * np.arange(width) / width - np.radians(azimuth)
    rows = depth + width / (2 * np.pi) * np.tan(np.radians(dip)) * np.cos(turn)
    return Fracture(depth, dip, azimuth, rows + crookedness * _series(rng, width, width / 24))


def _opening(rows: np.ndarray, height: int, aperture: float | np.ndarray) -> np.ndarray:
    across = np.float32((np.arange(height)[:, None] - rows) / (aperture * np.hypot(1, np.gradient(rows))))
    return np.exp(-0.5 * np.minimum(across**2, 50))


def _rough_opening(rng: Generator, shape: Shape) -> np.ndarray:
    """A fracture that may be crooked, swell, fade and end."""
    height, width = shape
    rows = _fracture(rng, shape, rng.uniform(5, 77), _among(rng, 0, 0.7, 2, 4)).rows
    rows = rows + rng.choice([0, 0.3, 0.8]) * _series(rng, width, 2.5)
    aperture = _between(rng, 0.6, 3) * np.exp(rng.uniform(0, 0.35) * _series(rng, width, 8))
    present = (rng.choice([0, 0.7, 3, 3]) + _series(rng, width, width / 14)) * rng.choice([0.7, 6])
    return rng.uniform(0.4, 1) * present.clip(0, 1) * _opening(rows, height, aperture)


def _borrowed(rng: Generator, shape: Shape, texture: np.ndarray) -> np.ndarray:
    """A texture, mirrored so that it goes round the hole, and tilted like a bed."""
    rows, columns = np.indices(shape, np.float32)
    texture = np.ascontiguousarray(texture.T) if rng.random() < 0.5 else texture
    texture = texture[:, : int(shape[1] * _between(rng, 0.25, 1))]
    turn = 2 * np.pi * columns / shape[1] + rng.uniform(0, 7)
    rows += rng.choice([0, 0.1]) * shape[1] * np.sin(turn) + rng.uniform(0, len(texture))
    columns = (columns + rng.integers(shape[1])) % shape[1] * (2 * texture.shape[1] / shape[1])
    texture = _blurred(np.asarray(texture, np.float32), 0, 0.4 * texture.shape[1] / shape[1])
    columns, rows = np.asarray([columns, _between(rng, 0.5, 1.5) * rows], np.float32)
    return _standard(cv2.remap(texture, columns, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT))


def _as_measured(rng: Generator, wall: np.ndarray, patchy: np.ndarray) -> np.ndarray:
    """Add what a tool adds: streaks, an off-centre glare, jerks, blur, noise and a clipped scale."""
    shape = height, width = wall.shape
    wall = _standard(wall)
    streaks = (80, 0.6, 0.2), (60, 4, 0.2), (100, width / 30, 0.2), (100, width / 10, 0.4), (0.3, width / 6, 0.2)
    for tall, wide, chance in streaks:
        if rng.random() < chance:
            wall += _between(rng, 0.05, 0.9) * _noise(rng, shape, tall, wide)
    if rng.random() < 0.15:
        wall = wall[(np.arange(height) + 1.5 * _series(rng, height, 2)).astype(int).clip(0, height - 1)]
    wall += _between(rng, 0.01, 0.6) * patchy * _noise(rng, shape, _between(rng, 0.3, 1), _between(rng, 0.3, 1.5))
    if rng.random() < 0.5:
        wall = _blurred(np.asarray(wall, np.float32), _between(rng, 0.3, 2.5), _between(rng, 0.4, 3))
    wall = _standard(wall)
    if rng.random() < 0.35:
        wall = _standard(np.tanh(rng.uniform(0.5, 1.5) * (wall + rng.normal(0, 0.7))))
    return np.float32(0.5 + wall / 7).clip(0, 1)
