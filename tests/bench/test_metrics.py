import cv2
import numpy as np
import pytest
import torch
from skimage import data
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from inpaintkit import InpaintError
from inpaintkit.scores import Scorer, cases_of
from inpaintkit_plugins.metrics.fid import Fid
from inpaintkit_plugins.metrics.spot import areas

HOLE = np.pad(np.ones((32, 32), bool), 16)


def case(fill, truth, hole=HOLE):
    fill, truth = (
        np.broadcast_to(np.atleast_3d(np.rint(each)), (*hole.shape, 3)).astype(np.uint8) for each in (fill, truth)
    )
    return cases_of(truth, np.zeros_like(hole), [(fill, hole)])[0]


def score(metric, *pictures):
    return {key: value for key, (value,) in Scorer([metric])([case(*pictures)]).items()}


@pytest.mark.parametrize("top", [0, 20])
def test_psnr_and_ssim_agree_with_scikit_image(top):
    truth, hole = data.astronaut()[100:164, 200:290], np.zeros((64, 90), bool)
    hole[top : top + 30, :40] = True
    fill = case(100, truth, hole).fill
    wanted = structural_similarity(fill, truth, channel_axis=2, gaussian_weights=True, use_sample_covariance=False)
    assert score("ssim", fill, truth, hole)["ssim"] == pytest.approx(wanted, abs=1e-9)
    assert score("psnr", fill, truth, hole)["psnr"] == pytest.approx(peak_signal_noise_ratio(truth, fill))


def test_errors_of_the_hole_and_of_an_exact_fill():
    decibels = -20 * np.log10(0.2)
    wanted = {"psnr": decibels - 10 * np.log10(0.25), "psnr_hole": decibels, "mse": 0.01, "mae": 0.05}
    assert score("psnr", 151, 100) == pytest.approx(wanted)
    assert score("psnr", 100, 100)["psnr"] == 60


def test_grain_and_rim_tell_a_blur_from_a_colour_shift():
    truth, other = np.random.default_rng(0).normal(128, 12, (2, 64, 64, 3))
    assert score("grain", other, truth)["grain"] == pytest.approx(1, abs=0.1)
    assert score("rim", other, truth)["rim"] < 4
    assert score("rim", np.rint(truth) + 20, truth)["rim"] == pytest.approx(20, abs=0.01)


def test_the_step_at_the_rim_of_a_flat_fill_is_no_grain():
    truth, strips = np.random.default_rng(0).normal(128, 3, (64, 64)), np.tile(np.arange(64) % 16 < 4, (64, 1))
    assert score("grain", 60, truth, strips)["grain"] < 0.05


def test_contrast_finds_the_scale_that_is_lost():
    truth, hole = data.gravel()[:192, :192].astype(float), np.pad(np.ones((128, 128), bool), 32)
    assert list(score("contrast", truth, truth, hole).values()) == pytest.approx([1] * 6)
    blurred = score("contrast", cv2.GaussianBlur(truth, (0, 0), 2), truth, hole)
    assert blurred["contrast_1"] < 0.3 < 0.9 < blurred["contrast_16"]
    faded = score("contrast", (truth + truth.mean()) / 2, truth, hole)
    assert list(faded.values()) == pytest.approx([0.5] * 6, abs=0.08)


def test_lpips_has_the_reference_values(lpips):
    ramp, everywhere = np.tile(np.arange(64) * 255 / 63, (64, 1)), np.ones((64, 64), bool)
    cases = [case(ramp, ramp), case(ramp.T, ramp, everywhere), case(127.5, ramp)]
    assert Scorer([lpips])(cases)["lpips"] == pytest.approx([0.0, 0.5206, 0.2885], abs=1e-4)


def test_the_probe_of_spot_cannot_learn_the_picture_that_it_judges():
    rng, sources = np.random.default_rng(0), [str(number // 2) for number in range(40)]
    alike = rng.normal(size=(40, 2, 30, 200))
    assert areas(alike, sources).mean() == pytest.approx(0.5, abs=0.04)
    marked, shifted = alike.copy(), alike.copy()
    marked[np.arange(40), 1, :, np.arange(40) // 2] += 5  # a mark of each source's own, which its two crops share
    shifted[:, 1, :, :10] += 1
    assert areas(marked, sources).mean() == pytest.approx(0.5, abs=0.06)
    assert areas(shifted, sources).mean() > 0.95
    assert np.isnan(areas([*shifted[:4], np.empty((2, 0, 0))], sources[:5])).all()


def test_spot_finds_a_blur_but_not_the_truth():
    try:
        scorer = Scorer(["spot"])
    except InpaintError as error:
        pytest.skip(str(error))
    truths = [data.gravel()[top : top + 64, :64] for top in range(0, 320, 64)]
    assert scorer([case(cv2.blur(truth, (5, 5)), truth) for truth in truths])["spot"].min() > 0.95
    assert (scorer([case(truth, truth) for truth in truths])["spot"] == 0.5).all()


@pytest.mark.filterwarnings("ignore:Metric `Kernel")
def test_fid_and_kid_agree_with_torchmetrics():
    from torchmetrics.image.fid import FrechetInceptionDistance
    from torchmetrics.image.kid import KernelInceptionDistance

    given, features = torch.nn.Identity(), np.random.default_rng(0).normal([[0], [0.3]], [[1], [2]], (50, 2, 8))
    given.num_features = 8
    theirs = FrechetInceptionDistance(given), KernelInceptionDistance(given, subsets=2, subset_size=50)
    for metric in theirs:
        metric.update(torch.tensor(features[:, 0]), real=True)
        metric.update(torch.tensor(features[:, 1]), real=False)
    wanted = [theirs[0].compute().item(), theirs[1].compute()[0].item()]
    assert Fid(network=given).pool(features, []) == pytest.approx(wanted)
