"""What a recipe can ask of the one loop."""

import pytest
import torch
from torch import nn

from inpaintkit import InpaintError, from_pretrained, registry, testing
from inpaintkit.interfaces import Generator, Loss
from inpaintkit.train import state, train
from inpaintkit.train.optimisers import Descent
from inpaintkit.train.recipe import Optimiser


class Tempered(Loss):
    def __init__(self):
        super().__init__()
        self.log_scale = nn.Parameter(torch.zeros(()))

    def generator(self, pair, discriminator):
        return pair.mean((pair.fake - pair.truth).abs()) / self.log_scale.exp() + self.log_scale


class Fourier(Generator):
    def __init__(self):
        super().__init__()
        self.mix = nn.Conv2d(6, 6, 1)

    def forward(self, image, hole):
        spectrum = torch.fft.rfft2(image, norm="ortho")
        mixed = torch.complex(*self.mix(torch.cat([spectrum.real, spectrum.imag], 1)).chunk(2, 1))
        return {"image": torch.fft.irfft2(mixed, image.shape[-2:], norm="ortho")}


@pytest.fixture(autouse=True)
def _registered(monkeypatch):
    ours = {"loss": Tempered, "generator": Fourier}
    entries = [registry.Entry(kind, each.__name__, "", each, "tests") for kind, each in ours.items()]
    every, load = (*registry._all_entries(), *entries), registry.Entry.load
    monkeypatch.setattr(registry, "_all_entries", lambda: every)
    monkeypatch.setattr(registry.Entry, "load", lambda entry: entry.target if entry in entries else load(entry))


def weights(folder, name="generator"):
    return state.part(state.read(folder)[1], name)


def test_the_checkpoint_holds_the_moving_average(recipe, tmp_path):
    folder = train(recipe, tmp_path / "run", overrides=["ema=0.25"], stop_after=4)
    before = from_pretrained(folder / "last").weights
    after = from_pretrained(train(recipe, folder, resume=True, stop_after=1) / "last").weights
    torch.testing.assert_close(after, {key: 0.25 * before[key] + 0.75 * raw for key, raw in weights(folder).items()})
    assert (after["head.layer.bias"] - weights(folder)["head.layer.bias"]).abs().max() > 5e-5


def test_accumulated_batches_equal_one_large_batch(recipe, tmp_path):
    plain = ["precision=float32", 'stages.1.losses=[{name="l2"}, {name="lsgan"}]', "stages.1.discriminator.norm=none"]
    plain += [f'stages.*.{side}={{name="sgd", rate=0.1}}' for side in ("optimiser", "discriminator_optimiser")]
    whole, parts, small = (
        train(recipe, tmp_path / key, steps=4, overrides=[*plain, f"stages.*.{key}"])
        for key in ("batch=4", "accumulate=2", "batch=2")
    )
    for side in ("generator", "discriminator"):
        torch.testing.assert_close(weights(parts, side), weights(whole, side))
    assert not weights(small)["head.layer.bias"].allclose(weights(whole)["head.layer.bias"], atol=1e-4)


def test_a_schedule_of_torch_spans_the_stage():
    descent, rates = Descent(Optimiser(rate=1, schedule="CosineAnnealingLR"), [nn.Parameter(torch.ones(1))], 4), []
    for step in range(4):
        descent.step(step / 4)
        rates.append(descent.optimiser.param_groups[0]["lr"])
    assert rates == pytest.approx([1, 0.854, 0.5, 0.146], abs=1e-3)


def test_the_parameters_of_a_loss_learn_and_resume(recipe, tmp_path):
    options = {"overrides": ['stages.1.losses=[{name="Tempered"}, {name="lsgan"}]'], "steps": 7}
    straight = weights(train(recipe, tmp_path / "straight", **options), "losses")
    paused = train(recipe, tmp_path / "paused", stop_after=4, **options)
    assert straight["0.log_scale"] < weights(paused, "losses")["0.log_scale"] < 0
    assert weights(train(recipe, paused, resume=True), "losses") == straight


def test_a_generator_that_fails_in_bfloat16_trains_in_float32(recipe, tmp_path, monkeypatch):
    monkeypatch.setattr("inpaintkit.train.loop.has_bfloat16", lambda _: True)
    fourier = "generator={name='Fourier'}"
    assert state.read(train(recipe, tmp_path / "run", steps=2, overrides=[fourier]))[0].finished
    with pytest.raises(InpaintError, match="fails in bfloat16"):
        train(recipe, tmp_path / "forced", overrides=[fourier, "precision=bfloat16"])
    with pytest.warns(UserWarning, match="fails in bfloat16"):
        testing.check_generator("Fourier")


def test_a_stage_without_steps_builds_nothing(recipe, tmp_path):
    overrides = ["stages.1.steps=0", "stages.1.discriminator.name=absent", "stages.1.losses.0.name=absent"]
    assert state.read(train(recipe, tmp_path / "run", steps=1, overrides=overrides))[0].finished


def test_scores_reach_a_tracker(recipe, tmp_path, cli):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    assert "not installed" in cli("train", recipe, "--out", tmp_path / "run", "--track", "absent").stderr
    assert cli("train", recipe, "--out", tmp_path / "run", "--steps", 4, "--track", "tensorboard").exit_code == 0
    events = EventAccumulator(str(tmp_path / "run" / "trackers" / "run")).Reload().Scalars("psnr")
    rows = state.read(tmp_path / "run")[0].scores
    assert [(each.step, each.value) for each in events] == [(r["step"], pytest.approx(r["psnr"])) for r in rows]
