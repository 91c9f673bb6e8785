import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

import inpaintkit
from inpaintkit import InpaintError, registry
from inpaintkit.testing import example
from inpaintkit_plugins.generators import NETWORKS, network
from inpaintkit_plugins.generators.contextual_attention import EVEN, attention, paste
from inpaintkit_plugins.generators.poisson import blend


def create(name, **options):
    return registry.find("generator", name).create(**options)


def tiny(name, **options):
    torch.manual_seed(0)
    return create(name, width=8, **({"size": 64, "code": 16} if name == "context-encoder" else {}), **options).eval()


def count(module):
    return sum(weight.numel() for weight in module.parameters())


@pytest.mark.parametrize(
    ("name", "parameters", "gmacs"),
    [
        ("tmgan", 3_812_620, 16.42),
        ("dilated-unet", 1_708_035, 9.77),
        ("contextual-attention", 3_601_542, 22.4 + 3.4),
    ],
)
def test_size_matches_the_layer_table(name, parameters, gmacs):
    generator = create(name)
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        generator(torch.zeros(1, 3, 256, 256), torch.zeros(1, 1, 256, 256))
    assert count(generator) == parameters
    assert counter.get_total_flops() / 2e9 == pytest.approx(gmacs, rel=0.003)


def test_the_wide_unet_has_its_size():
    assert count(create("dilated-unet", width=64)) == 6_821_891


def test_tmgan_stage_sizes():
    assert [count(stage) for stage in create("tmgan").children()] == [767_139, 866_531, 965_923, 1_213_027]


def test_the_original_context_encoder_has_71_million_weights():
    with torch.device("meta"):
        assert count(create("context-encoder", size=128)) == pytest.approx(71.1e6, rel=0.002)


def test_a_tmgan_stage_computes_nothing_larger():
    outputs = tiny("tmgan").compute("g64", *example())
    assert {name: output.shape[-1] for name, output in outputs.items()} == {"g32": 8, "g64": 16}


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_ignores_the_hole_even_if_nobody_blanked_it(name):
    truth, hole = example()
    generator = tiny(name)
    assert generator(truth, hole)["image"].equal(generator(truth * (1 - hole), hole)["image"])


@pytest.mark.parametrize(("start", "baseline"), [("mean", "mean"), ("smooth", "push-pull")])
@pytest.mark.parametrize("name", NETWORKS)
def test_an_untrained_network_gives_its_start(name, start, baseline):
    truth, hole = example()
    image = truth * (1 - hole)
    expected = inpaintkit.inpaint(image, hole, model=baseline)
    torch.testing.assert_close(tiny(name, start=start)(image, hole)["image"], expected)


@pytest.mark.parametrize("name", NETWORKS)
def test_bfloat16_leaves_the_last_layer_in_float32(name, monkeypatch):
    truth, hole = example()
    generator = tiny(name)
    monkeypatch.setattr(network, "has_bfloat16", lambda device: False)
    exact = generator(truth, hole)["image"]
    monkeypatch.setattr(network, "has_bfloat16", lambda device: True)
    fast = generator(truth, hole)["image"]
    assert fast.dtype == torch.float32
    assert len(fast.unique()) > 10_000  # bfloat16 has about 256 levels here
    assert 0 < (fast - exact).abs().mean() < 0.01


def test_a_misspelt_start_is_named():
    with pytest.raises(InpaintError, match="Did you mean 'smooth'"):
        create("tmgan", start="smoth")


def test_attention_copies_the_matching_patch_from_outside_the_hole():
    tile = torch.randn(1, 16, 8, 8, generator=torch.Generator().manual_seed(0))
    clean, hole = tile.repeat(1, 1, 4, 4), torch.zeros(1, 1, 32, 32)
    hole[..., 12:16, 12:16] = 1
    faint = clean * (1 - hole / 2)
    rebuilt = paste(faint, attention(faint, hole), EVEN)
    torch.testing.assert_close(rebuilt * hole, clean * hole)
    assert not attention(clean, torch.ones_like(hole)).any()


def test_cam_copies_the_direction_of_the_grain_before_any_training():
    grain = torch.rand(64, generator=torch.Generator().manual_seed(0)).expand(1, 3, 64, 64)
    hole = torch.zeros(1, 1, 64, 64)
    hole[..., 20:44, 20:44] = 1
    plain, copied = (
        tiny("contextual-attention", start="mean", copy_detail=on)(grain, hole)["image"][..., 20:44, 20:44]
        for on in (False, True)
    )
    across, along = (copied.diff(dim=axis).abs().mean() for axis in (3, 2))
    assert plain.std() < 1e-6 and across > 0.1 and across > 3 * along


def test_poisson_blending_removes_a_colour_offset_and_keeps_the_texture():
    _, hole = example()
    hole[1] = 0
    image, texture = torch.full((2, 3, 64, 64), 0.5), torch.zeros(2, 3, 64, 64)
    texture[0, :, 20:28, 12:28] = 0.1
    torch.testing.assert_close(blend(image * (1 - hole), image + texture + 0.3, hole), image + texture)


def test_glcic_blends_only_when_asked():
    truth, hole = example()
    plain, blended = (tiny("completion-net", poisson=on)(truth, hole)["image"] for on in (False, True))
    torch.testing.assert_close(blended, blend(truth, plain, hole))
    assert not blended.allclose(plain)


def test_hr_moves_the_draft_inside_the_hole_alone_even_in_inference_mode(stand_in_vgg):
    truth, hole = (batch[:1] for batch in example())
    image = truth * (1 - hole)
    with torch.inference_mode():
        filled = create("hr", draft="mean", iterations=2)(image.clone(), hole.clone())["image"]
    assert (filled * (1 - hole)).equal(image)
    assert filled[0, 0][hole[0, 0] > 0].std() > 1e-4


@pytest.mark.parametrize("name", ["telea", "biharmonic", "push-pull"])
def test_a_smooth_baseline_gives_deep_data_no_8_bit_steps(name):
    ramp = np.add.outer(np.arange(64) * 3, np.arange(64) * 900).astype(np.uint16)
    hole = np.zeros(ramp.shape, bool)
    hole[8:56, 28:36] = True
    filled = inpaintkit.inpaint(ramp, hole, model=name)
    assert len(np.unique(filled[hole])) > 100  # 8 bits have about 40 levels in this part of the range
    assert np.abs(filled[hole] - ramp[hole].astype(int)).mean() < 1500


def test_telea_reads_no_hole_at_the_border():
    values = torch.full((16, 16), 0.6)
    values[1:4, 1:4], values[-1, -1] = torch.nan, 0
    filled = inpaintkit.inpaint(values, model="telea")
    torch.testing.assert_close(filled[:8, :8], torch.full((8, 8), 0.6), atol=1e-4, rtol=0)


def test_patchmatch_continues_a_pattern_and_prints_nothing(capfd):
    stripes = np.tile(np.uint8([40, 40, 40, 200, 200, 200]), (48, 8))
    hole = np.zeros(stripes.shape, bool)
    hole[20:28, 20:28] = True
    filled = inpaintkit.inpaint(stripes, hole, model="patchmatch")
    assert np.abs(filled[hole] - stripes[hole].astype(int)).mean() < 20
    assert capfd.readouterr().out == ""
