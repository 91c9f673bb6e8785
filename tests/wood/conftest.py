import cv2
import numpy as np
import pytest


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def wood():
    """Upright grain. Each knot (x, y, radius) is dark, parts the grain, and stains the wood out to twice its radius."""

    def draw(height=200, width=320, knots=(), seed=0):
        rng = np.random.default_rng(seed)
        rows, columns = np.indices((height, width), np.float32)
        across, shade = columns + 2 * np.sin(rows / 70), np.ones((height, width))
        for x, y, radius in knots:
            away = np.hypot(columns - x, rows - y) / radius
            across = across - (columns - x) * np.exp(-((away / 1.6) ** 2))
            shade *= np.where(away < 1, 0.45 + 0.05 * np.sin(12 * away) - 0.2 * (away > 0.85), 1)
            shade *= 1 - 0.2 * np.clip(3 * (2 - away), 0, 1)
        fibres = cv2.GaussianBlur(rng.normal(0, 0.1, (height, width)), (0, 0), sigmaX=0.6, sigmaY=4)
        shade *= 1 - 0.12 * (0.5 + 0.5 * np.sin(across / 2 + np.sin(across / 9))) ** 2 + fibres
        return (shade[..., None] ** [0.9, 1, 1.2] * [215, 175, 125]).clip(0, 255).astype(np.uint8)

    return draw


@pytest.fixture
def disc():
    return lambda shape, x, y, radius: np.hypot(*(np.indices(shape[:2]) - np.reshape([y, x], (2, 1, 1)))) <= radius
