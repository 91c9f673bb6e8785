"""quilt on patterns that repeat, but not to the bit."""

import cv2
import numpy as np
import pytest

import inpaintkit

ROWS, COLUMNS = np.mgrid[:256, :256]
HOLE = ((abs(ROWS - 170) < 50) & (abs(COLUMNS - 80) < 60)) | ((abs(ROWS - 75) < 50) & (abs(COLUMNS - 100) < 18))
BLOCK = (abs(ROWS - 128) < 30) & (abs(COLUMNS - 128) < 30)


def scanned(pattern, seed=0):
    noise = np.random.default_rng(seed).normal(0, 2, pattern.shape)
    return np.uint8(cv2.GaussianBlur(30 + 190.0 * pattern, (0, 0), 0.6) + noise)


def uneven_stripes(seed):
    rng = np.random.default_rng(seed)
    return scanned(np.repeat(rng.random(128), rng.integers(2, 9, 128))[COLUMNS], seed)


def checks():
    return scanned((ROWS // 16 + COLUMNS // 16) % 2)


@pytest.mark.parametrize("seed", range(4))
def test_every_stripe_runs_straight_through_with_its_grain(seed):
    image = uneven_stripes(seed)
    filled = inpaintkit.inpaint(image, HOLE).astype(int)
    assert abs(filled - image).max() < 20
    assert np.diff(filled, axis=0)[HOLE[1:]].std() > 2


def test_stains_elsewhere_are_not_repeated():
    clean, image = checks(), checks()
    for centre in (60, 125), (195, 130), (128, 62), (131, 197), (64, 64), (190, 192), (60, 195), (196, 58):
        cv2.circle(image, centre, 4, 125, cv2.FILLED)
    assert abs(inpaintkit.inpaint(image, BLOCK).astype(int) - clean)[BLOCK].max() < 20


def test_only_the_sources_are_copied():
    """The second channel is ruled one way in the sources and the other way elsewhere, too faintly to matter."""
    image = np.dstack([checks() / 255, np.where(ROWS >= 170, 0.002 * (COLUMNS % 2), 0.002 * (ROWS % 2))])
    filled = inpaintkit.inpaint(image, BLOCK, source=ROWS >= 170)[110:146, 110:146, 1]
    assert abs(np.diff(filled, axis=1)).mean() > 5 * abs(np.diff(filled, axis=0)).mean()


def test_another_seed_takes_other_repeats():
    first, second = (inpaintkit.inpaint(checks(), BLOCK, seed=seed)[BLOCK] for seed in (0, 1))
    assert (first != second).mean() > 0.3
