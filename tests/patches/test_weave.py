import cv2
import numpy as np
import pytest
import torch
from scipy.stats import spearmanr
from skimage import data

import inpaintkit
from inpaintkit.hub import checkpoint
from inpaintkit.interfaces import Case
from inpaintkit.train import train
from inpaintkit_plugins.holes.shapes import Rectangles
from inpaintkit_plugins.metrics.texture import Grain
from inpaintkit_plugins.patches.weave.kriging import krige

ROWS, COLUMNS = np.mgrid[:256, :256]
BLOCK = (abs(ROWS - 120) < 45) & (abs(COLUMNS - 135) < 50)
STRIPS = COLUMNS % 50 > 34


@pytest.fixture(scope="module")
def weave():
    return inpaintkit.from_pretrained("weave", device="cpu")


@pytest.mark.parametrize("hole", [BLOCK, STRIPS], ids=["block", "strips"])
@pytest.mark.parametrize(
    "pattern",
    [ROWS // 9, (ROWS + COLUMNS) // 14, ROWS // 16 + COLUMNS // 16, ROWS // 21 + COLUMNS // 21],
    ids=["stripes", "diagonals", "checks", "odd checks"],
)
def test_stripes_and_checks_continue(weave, pattern, hole):
    image = np.uint8([[200, 40, 30], [20, 90, 220]])[pattern % 2]
    error = abs(weave.inpaint(image, hole).astype(int) - image)[hole]
    assert error.mean() < 1 and (error > 30).mean() < 0.005


@pytest.mark.parametrize("period", [30.25, 41.3])
def test_an_exact_repeat_is_preferred_to_a_nearer_one_that_is_slightly_off(weave, period):
    """Down the stripes they repeat exactly; across them, only to within a fraction of a pixel."""
    image = np.uint8(127 + 120 * np.tanh(8 * np.sin(2 * np.pi * COLUMNS / period)))
    assert abs(weave.inpaint(image, BLOCK).astype(int) - image).max() <= 2


def test_a_thin_gap_in_smooth_data_is_bridged_smoothly(weave):
    log = (np.sin(ROWS / 9 + np.sin(COLUMNS / 16 * 2 * np.pi) / 2) + np.cos(ROWS / 23))[:, :16]
    hole = (COLUMNS[:, :16] - 6) // 2 == 0
    assert abs(weave.inpaint(log, hole) - log)[hole].mean() < 0.05 * log.std()


def test_every_band_is_copied_from_the_same_place(weave):
    grass, gravel = data.grass()[:256, :256], data.gravel()[:256, :256]
    filled = weave.inpaint(np.dstack([grass, gravel, 255 - grass, gravel // 2, grass // 2]), BLOCK)[BLOCK]
    correlation = np.corrcoef(filled.T)
    assert correlation[0, 2] < -0.95 and correlation[0, 4] > 0.95 and correlation[1, 3] > 0.95


@pytest.mark.parametrize("texture", [data.grass, data.gravel, data.brick])
def test_a_texture_keeps_its_grain(weave, texture):
    image = np.dstack([texture()[:256, :256]] * 3)
    assert 0.75 < Grain().measure(Case(image, weave.inpaint(image, BLOCK), BLOCK, np.zeros_like(BLOCK)))[0] < 1.25


def test_uncertainty_ranks_the_error_better_than_distance_and_is_in_the_image_s_units(weave):
    advantages, ratios = [], []
    for seed, photograph in enumerate([data.astronaut(), data.coffee(), data.chelsea(), data.rocket()]):
        image = cv2.resize(photograph, (256, 256), interpolation=cv2.INTER_AREA)
        hole = Rectangles().draw(256, 256, np.random.default_rng(seed), None)
        filled, uncertainty = weave.inpaint(image, hole, return_uncertainty=True)
        error = abs(filled.astype(float) - image).mean(2)[hole]
        distance = cv2.distanceTransform(hole.view(np.uint8), cv2.DIST_L2, 3)
        advantages.append(spearmanr(uncertainty[hole], error).statistic - spearmanr(distance[hole], error).statistic)
        ratios.append(uncertainty[hole].mean() / error.mean())
    assert np.mean(advantages) > 0.05
    assert 0.5 < np.median(ratios) < 2


def test_finishing_in_bands_leaves_no_seam(weave, monkeypatch):
    image = data.grass()[:256, :256]
    whole = weave.inpaint(image, STRIPS)
    monkeypatch.setattr("inpaintkit_plugins.patches.weave.generator.FINISH_PIXELS", 256 * 48)
    assert abs(weave.inpaint(image, STRIPS).astype(int) - whole).max() <= 2


def test_kriging_carries_streaks_across_a_hole():
    streaks = np.tile(np.random.default_rng(0).standard_normal(64, np.float32), (1, 64, 1))
    known = ~BLOCK[::4, ::4]
    assert abs(krige(streaks * known, known) - streaks)[0][~known].mean() < 0.2


def test_training_sees_what_filling_sees(weave):
    image = torch.from_numpy(data.astronaut()[:64, :64] / np.float32(255)).permute(2, 0, 1)[None]
    hole = torch.zeros(1, 1, 64, 64)
    hole[..., 12:50, 10:52] = 1
    with torch.no_grad():
        filling, training = (
            weave.generator(image * (1 - hole), hole),
            weave.generator.compute("image", image * (1 - hole), hole),
        )
    torch.testing.assert_close(filling["uncertainty"], training["interval"][:, -1:], atol=1e-4, rtol=0)
    torch.testing.assert_close(filling["image"] * hole, training["image"] * hole, atol=1e-4, rtol=0)


def test_it_can_be_fine_tuned_on_a_folder(weave, tmp_path):
    (tmp_path / "mine").mkdir()
    for texture in data.grass, data.gravel:
        cv2.imwrite(str(tmp_path / f"mine/{texture.__name__}.png"), texture())
    quick = ["stages.*.size=96", "stages.*.batch=2", "stages.*.examples=3", "validation={images=1, size=96}"]
    quick.append("stages.*.losses.0.pretrained=false")  # so that the test needs no download
    folder = train("weave", tmp_path / "run", data=tmp_path / "mine", init="weave", steps=4, overrides=quick)
    tuned = inpaintkit.from_pretrained(folder).generator
    assert checkpoint.checksum(tuned.state_dict()) != checkpoint.checksum(weave.generator.state_dict())
