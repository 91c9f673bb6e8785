"""Procedural textures. Each takes a random generator and returns SIZE x SIZE x 3 floats, about in [0, 1]."""

import cv2
import numpy as np
from numpy.random import Generator

SIZE = 256
ROWS, COLUMNS = np.mgrid[:SIZE, :SIZE].astype(np.float32)
TURN = 2 * np.pi


def _noise(rng: Generator, tall: float, wide: float | None = None, slope: float = 2) -> np.ndarray:
    """Tileable unit-variance noise with features about this many pixels tall and wide; a low `slope` is rougher."""
    down, across = np.fft.fftfreq(SIZE)[:, None] * tall, np.fft.rfftfreq(SIZE) * (wide or tall)
    gain = (1 + 9 * (down**2 + across**2)).astype(np.float32) ** (-slope / 2)
    field = np.fft.irfft2(gain * rng.standard_normal((*gain.shape, 2), np.float32).view(np.complex64)[..., 0])
    return (field - field.mean()) / field.std()


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _lattice(rng: Generator) -> tuple[np.ndarray, np.ndarray, float]:
    """Coordinates in periods, perhaps turned, waved and seen at a slant, and the period in pixels."""
    period = _log_uniform(rng, 10, 72)
    angle = rng.choice([0, TURN / 4, TURN / 8, rng.uniform(0, TURN), rng.normal(0, 0.05)])
    x, y = COLUMNS - SIZE / 2, ROWS - SIZE / 2
    if rng.random() < 0.5:
        waviness, depth = rng.uniform(0, 2.5), 1 + rng.normal(0, 0.0006) * x + rng.normal(0, 0.0006) * y
        x, y = x / depth + waviness * _noise(rng, 120, slope=4), y / depth + waviness * _noise(rng, 120, slope=4)
    u, v = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    return u / period + rng.random(), v / period + rng.random(), period


def _palette(rng: Generator, count: int | np.integer) -> np.ndarray:
    """Colours from dark to light, often muted."""
    greys = np.sort((np.arange(count) + rng.random(int(count))) / count)[:, None]
    colours = greys + rng.uniform(0.02, 0.25) * (rng.normal(size=3) + rng.normal(size=(int(count), 3)))
    return colours.clip(0.02, 0.98).astype(np.float32)


def _shade(level: np.ndarray, palette: np.ndarray) -> np.ndarray:
    stops = np.linspace(0, 1, len(palette))
    return np.stack([np.interp(level, stops, channel) for channel in palette.T], 2).astype(np.float32)


def _photograph(rng: Generator, picture: np.ndarray) -> np.ndarray:
    """Uneven light, a surface, a lens and a sensor, so that no pattern repeats exactly."""
    light = 1 + rng.uniform(0, 0.08) * _noise(rng, 200, slope=4)
    surface = rng.uniform(0, 0.05) * _noise(rng, _log_uniform(rng, 1, 8), _log_uniform(rng, 1, 8))
    lit = (picture * light[..., None] + surface[..., None]).astype(np.float32)
    sensor = rng.uniform(0, 0.012) * rng.standard_normal(lit.shape, np.float32)
    return cv2.GaussianBlur(lit, (0, 0), rng.uniform(0.45, 1)) + sensor


def _bands(rng: Generator, u: np.ndarray) -> np.ndarray:
    count = rng.integers(2, 6)
    edges = np.cumsum(rng.dirichlet(np.full(count, 3)))[:-1]
    return rng.permutation(_palette(rng, count))[np.digitize(u % 1, edges)]


def stripes(rng: Generator) -> np.ndarray:
    u, v, _ = _lattice(rng)
    if rng.random() < 0.25:
        u = u + rng.uniform(0.3, 1.5) * np.abs(v % 1 - 0.5)  # zigzag
    smooth = rng.random() < 0.25
    return _photograph(rng, _shade(0.5 + np.sin(TURN * u) / 2, _palette(rng, 3)) if smooth else _bands(rng, u))


def checks(rng: Generator) -> np.ndarray:
    u, v, _ = _lattice(rng)
    if rng.random() < 0.5:
        return _photograph(rng, _palette(rng, 2)[(np.floor(u) + np.floor(v)).astype(int) % 2])
    return _photograph(rng, _bands(rng, np.stack([u, v])).mean(0))  # tartan


def dots(rng: Generator) -> np.ndarray:
    u, v, period = _lattice(rng)
    u = u + rng.choice([0, 0.5]) * np.floor(v)
    distance = np.linalg.norm([u % 1 - 0.5, v % 1 - 0.5], float(rng.choice([1, 2, 2, 2, np.inf])), axis=0)
    inside = ((rng.uniform(0.15, 0.45) - distance) * period + 0.5).clip(0, 1)
    return _photograph(rng, _shade(inside, rng.permutation(_palette(rng, rng.integers(2, 4)))))


def weave(rng: Generator) -> np.ndarray:
    u, v, _ = _lattice(rng)
    warp_on_top = (np.floor(2 * u) + np.floor(2 * v)) % rng.integers(2, 5) < 1
    roundness = np.abs(np.sin(TURN * np.where(warp_on_top, u, v))) ** rng.uniform(0.3, 1)
    return _photograph(rng, _palette(rng, 3)[1 + warp_on_top] * (0.3 + 0.7 * roundness[..., None]))


def bricks(rng: Generator) -> np.ndarray:
    u, v, period = _lattice(rng)
    length = rng.choice([1, 2, 3])
    u = u / length + rng.choice([0, 0.5]) * np.floor(v)
    tone = rng.normal(1, rng.uniform(0.02, 0.2), (64, 64, 1))[
        np.floor(v).astype(int) % 64, np.floor(u).astype(int) % 64
    ]
    mortar = np.minimum(u % 1 * length, v % 1) < max(1.5 / period, rng.uniform(0.04, 0.15))
    joint, face = rng.permutation(_palette(rng, 2))
    return _photograph(rng, np.where(mortar[..., None], joint, face * tone))


def cells(rng: Generator) -> np.ndarray:
    """Cracked mud, mosaic and foam: the regions nearest to random points."""
    away = np.ones((SIZE, SIZE), np.uint8)
    away.flat[rng.choice(away.size, round(_log_uniform(rng, 25, 400)))] = 0
    distance, owner = cv2.distanceTransformWithLabels(away, cv2.DIST_L2, 5)
    tones = rng.normal(0.65, rng.uniform(0.02, 0.2), int(owner.max()) + 1)
    tone = tones[owner.view(np.int32)] - rng.random() * distance / distance.max()
    crack = cv2.morphologyEx(owner.astype(np.float32), cv2.MORPH_GRADIENT, np.ones([rng.integers(2, 4)] * 2)) > 0
    return _photograph(rng, _shade(np.where(crack, 0, tone), _palette(rng, 3)))


def clouds(rng: Generator) -> np.ndarray:
    level = _noise(rng, _log_uniform(rng, 4, 90), _log_uniform(rng, 4, 90), rng.uniform(1.3, 3.5))
    level = np.abs(np.sin(level * rng.uniform(1, 3))) if rng.random() < 0.3 else 0.5 + level * rng.uniform(0.1, 0.5)
    return _photograph(rng, _shade(level, _palette(rng, rng.integers(2, 5))))


def wood(rng: Generator) -> np.ndarray:
    """A plane sawn through growth rings at a slight taper, with fibres and pores along the grain."""
    across = COLUMNS - rng.uniform(-150, SIZE + 150) + rng.normal(0, 0.05) * ROWS
    below_pith = rng.uniform(30, 200) + rng.normal(0, 0.08) * ROWS
    radius = np.hypot(across, below_pith) + rng.uniform(0.3, 2) * _noise(rng, 300, 60, slope=3.5)
    widths = _log_uniform(rng, 5, 26) * rng.lognormal(0, 0.3, 300)
    year = np.interp(radius, np.cumsum(widths), np.arange(300))
    latewood = cv2.GaussianBlur((year % 1) ** rng.uniform(1.5, 5), (0, 0), 0.8)
    pores = (_noise(rng, 14, 1.5) - 1.6).clip(0) * rng.uniform(0, 0.3)
    fibres = rng.uniform(0.03, 0.09) * _noise(rng, 40, 1.5) + rng.uniform(0.02, 0.1) * _noise(rng, 400, 40)
    darkness = rng.uniform(0.15, 0.7) * latewood + pores + fibres
    light = rng.uniform(0.45, 0.95) * np.array([1, rng.uniform(0.78, 0.92), rng.uniform(0.7, 0.85)]).cumprod()
    picture = light * np.exp(-darkness[..., None] * np.array([0.6, 0.85, 1.05]))
    return _photograph(rng, picture if rng.random() < 0.8 else picture.swapaxes(0, 1).copy())


def borehole(rng: Generator) -> np.ndarray:
    """An unrolled wall, on which dipping beds and fractures are sinusoids. It wraps from side to side."""

    def plane(height: float) -> np.ndarray:
        return ROWS + height * np.sin(TURN * (COLUMNS / SIZE + rng.random())) + rng.uniform(0.2, 1.2) * _noise(rng, 25)

    tops = np.cumsum(_log_uniform(rng, 3, 22) * rng.lognormal(0, 0.8, 400)) - SIZE
    level = rng.normal(0.55, rng.uniform(0.06, 0.22), 401)[np.digitize(plane(_log_uniform(rng, 2, 45)), tops)]
    level += rng.uniform(0.01, 0.08) * _noise(rng, _log_uniform(rng, 1.5, 8), _log_uniform(rng, 2, 14))
    for _ in range(rng.poisson(1.3)):
        fracture = np.exp(-(((plane(rng.uniform(15, 90)) - rng.uniform(0, SIZE)) / rng.uniform(1, 3.5)) ** 2))
        level += rng.choice([-0.5, -0.35, 0.3]) * fracture * (1 + 0.4 * _noise(rng, 20))
    level -= rng.choice([0, 0.5]) * (_noise(rng, 9, slope=4) - 2).clip(0, 1)  # vugs
    level += rng.uniform(0, 0.03) * _noise(rng, 500, 6)  # marks left by the tool
    grey, heat = [[0, 0, 0], [1, 1, 1]], [[0.05, 0, 0], [0.55, 0.2, 0], [0.95, 0.6, 0.1], [1, 1, 0.85]]
    rock = [[0.05, 0.05, 0.05], 0.5 + rng.normal(0, 0.04, 3), [0.9, 0.88, 0.82]]
    picture = _shade(level, np.array([grey, heat, rock][rng.integers(3)]))
    return cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 1.1))
