"""Discriminators and losses, against values worked out from the papers."""

import math

import pytest
import torch

from inpaintkit import InpaintError, registry
from inpaintkit.interfaces import Discriminator, Pair
from inpaintkit.testing import example
from inpaintkit_plugins.discriminators.critic import local_crop
from inpaintkit_plugins.discriminators.patchgan import RegionNorm
from inpaintkit_plugins.losses.lbp import neighbour_kernels


def create(kind, name, **options):
    return registry.find(kind, name).create(**options)


def pair(fake, truth, hole):
    return Pair(fake, truth.lerp(fake, hole), truth, hole, fake, hole)


class Brightness(Discriminator):
    """A segmentor whose logit is `gain` times the pixel's brightness."""

    def __init__(self, gain=1.0):
        super().__init__()
        self.gain = torch.nn.Parameter(torch.tensor(gain))

    def forward(self, image, hole):
        return [self.gain * image.mean(1, keepdim=True)]

    def fakeness(self, hole, logits):
        return hole


@pytest.fixture
def bright_fill():
    """A black picture with a quarter of it filled in white."""
    hole = torch.zeros(2, 1, 8, 8)
    hole[..., 2:6, 2:6] = 1
    return pair(hole.repeat(1, 3, 1, 1), torch.zeros(2, 3, 8, 8), hole)


@pytest.mark.parametrize(("width", "parameters"), [(32, 694_241), (64, 2_764_737)])
def test_patchgan_size(width, parameters):
    assert sum(weight.numel() for weight in create("discriminator", "patchgan", width=width).parameters()) == parameters


@pytest.mark.parametrize(("size", "scores"), [(32, 2), (64, 6), (128, 14), (256, 30)])
def test_patchgan_score_maps(size, scores):
    (logits,) = create("discriminator", "patchgan", width=4, norm="region")(*example(size))
    assert logits.shape == (2, 1, scores, scores)


def test_patchgan_names_a_picture_that_is_too_small():
    with pytest.raises(InpaintError, match="at least 24"):
        create("discriminator", "patchgan", width=4)(*example(16))


def test_the_segmentor_has_its_size_and_is_not_shown_the_hole():
    segmentor, (truth, hole) = create("discriminator", "segmentor"), example(32)
    assert sum(weight.numel() for weight in segmentor.parameters()) == pytest.approx(2.78e6, rel=0.002)
    (logits,) = segmentor(truth, hole)
    assert logits.equal(segmentor(truth, 1 - hole)[0])
    assert segmentor.fakeness(hole, logits).equal(hole)


def test_region_norm_standardises_each_region_of_each_picture_apart():
    features, hole = example()
    normalised = RegionNorm(3)(features + 5 * hole, hole)
    for picture, missing in zip(normalised, hole[:, 0] > 0, strict=True):
        for region in (missing, ~missing):
            spread, mean = torch.std_mean(picture[:, region], dim=1, correction=0)
            torch.testing.assert_close((mean, spread), (torch.zeros(3), torch.ones(3)), atol=1e-3, rtol=0)


def test_region_norm_takes_a_region_of_one_pixel():
    hole = torch.zeros(1, 1, 3, 3)
    hole[..., 1, 1] = 1
    assert RegionNorm(2)(torch.rand(1, 2, 3, 3), hole)[0, :, 1, 1].tolist() == [0, 0]


def test_the_local_crop_holds_the_largest_hole():
    hole = torch.zeros(1, 1, 64, 64)
    hole[..., 2:6, 2:6] = hole[..., 40:64, 30:60] = 1
    crop = local_crop(hole, hole)
    assert (crop.shape[-2:], crop.sum()) == ((32, 32), 24 * 30)


def test_glpg_is_judged_on_each_patch_and_both_branches_count_alike():
    image, hole = torch.rand(2, 3, 128, 128), torch.ones(2, 1, 128, 128)
    (logits,) = create("discriminator", "global-local-patch", width=4)(image, hole)
    assert logits.shape == (2, (128 // 16) ** 2 + (64 // 8) ** 2)


def test_lbp_kernels():
    kernels = neighbour_kernels(radius=3, neighbours=8)[:, 0]
    torch.testing.assert_close(kernels.sum((1, 2)), torch.zeros(8))
    assert kernels[0, 3, 6] == kernels[2, 0, 3] == 1  # right, then up
    assert kernels[1, :2, 5:].flatten().tolist() == pytest.approx([0.1066, 0.0147, 0.7721, 0.1066], abs=5e-5)


def test_lbp_shows_the_bits_of_the_brighter_neighbours():
    ramp = torch.linspace(0, 1, 16).expand(1, 3, 16, 16)  # brighter to the right: neighbours 0, 1 and 7
    assert 255 * create("loss", "lbp").show(ramp)[0, 0, 8, 8].item() == pytest.approx(1 + 2 + 128)


def test_lbp_sees_texture_and_not_brightness():
    lbp, (truth, hole) = create("loss", "lbp"), example()
    assert lbp.generator(pair(truth + 0.1, truth, hole), None) < 1e-6
    assert lbp.generator(pair(torch.full_like(truth, 0.5), truth, hole), None) > 0.01


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [("l1", {}, 1), ("l2", {"rim": 1}, (12 * 10 + 4) / 16), ("discounted-l1", {"gamma": 0.5}, (12 + 4 * 0.5) / 16)],
)
def test_pixel_losses(name, options, expected, bright_fill):
    assert create("loss", name, **options).generator(bright_fill, None).item() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "options", "for_generator", "for_discriminator"),
    [
        ("lsgan", {}, 1, 0),
        ("bce", {}, math.log(1 + math.e), 1.75 * math.log(2) + 0.25 * math.log(1 + 1 / math.e)),
        ("wgan-gp", {"penalty": 0}, 1, -1),
        ("wgan-gp", {}, 1, -1 + 10 * (48**0.5 / 192 - 1) ** 2),
    ],
)
def test_high_means_fake_and_the_generator_is_judged_in_the_hole(
    name, options, for_generator, for_discriminator, bright_fill
):
    loss = create("loss", name, **options)
    assert loss.generator(bright_fill, Brightness()).item() == pytest.approx(for_generator)
    assert loss.discriminator(bright_fill, Brightness()).item() == pytest.approx(for_discriminator)


def test_r1_is_taken_on_the_mean_logit(bright_fill):
    assert create("loss", "r1").discriminator(bright_fill, Brightness(2.0)).item() == pytest.approx(4 / 192)
