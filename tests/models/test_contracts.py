"""Whatever is registered is checked. A part needs a line here only to be made smaller."""

from inspect import signature

import numpy as np
import pytest
import torch

from inpaintkit import registry, testing
from inpaintkit.interfaces import Discriminator, Generator, Loss
from inpaintkit.train import load_recipe
from inpaintkit.train.batches import Batch
from inpaintkit.train.stage import StageTrainer

SMALL = {
    "context-encoder": {"code": 16, "size": 64},
    "hr": {"draft": "mean", "iterations": 1},
    "perceptual": {"stages": 1, "pretrained": False},
}
# A generator with suffixes runs a user's file, and is tested with one.
GENERATORS = [entry.name for entry in registry.entries("generator") if not entry.details.get("suffixes")]
# Those that others trained download their files, and are tested against the stand-in Hub.
METHODS = [each.name for each in registry.entries("method") if not each.details.keys() & {"suffixes", "trained_on"}]
TRAINABLE = [name for name in GENERATORS if not registry.find("generator", name).details.get("weightless")]


def options_of(kind, name):
    return signature(registry.find(kind, name).load()).parameters


def small(kind, name, **options):
    narrow = {"width": 8} if "width" in options_of(kind, name) else {}
    return {"name": name} | options | narrow | SMALL.get(name, {})


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("name", GENERATORS)
def test_generator(name, stand_in_vgg):
    testing.check_generator(**small("generator", name))


@pytest.mark.parametrize("name", METHODS)
def test_method(name):
    testing.check_method(name)


@pytest.mark.parametrize("name", registry.names("discriminator"))
def test_discriminator(name):
    testing.check_discriminator(**small("discriminator", name))


@pytest.mark.parametrize(
    "options",
    [
        {"name": "patchgan", "norm": "region"},
        {"name": "patchgan", "norm": "spectral"},
        {"name": "global", "backbone": "original"},
        {"name": "global-local", "backbone": "original"},
        {"name": "segmentor", "stages": 1, "detail": True},
    ],
    ids=str,
)
def test_discriminator_variant(options):
    testing.check_discriminator(width=8, **options)


@pytest.mark.parametrize("name", registry.names("loss"))
def test_loss(name):
    testing.check_loss(**small("loss", name))


@pytest.mark.parametrize("discriminator", registry.names("discriminator"))
@pytest.mark.parametrize("generator", TRAINABLE)
def test_the_discriminator_alone_teaches_any_generator(generator, discriminator):
    testing.check_training(small("generator", generator), small("discriminator", discriminator), [{"name": "bce"}])


@pytest.mark.parametrize("discriminator", registry.names("discriminator"))
def test_gradient_penalties_work_with_any_discriminator(discriminator):
    losses = [{"name": "wgan-gp"}, {"name": "r1"}]
    testing.check_training(small("generator", "dilated-unet"), small("discriminator", discriminator), losses)


@pytest.mark.parametrize("name", registry.names("recipe"))
def test_every_stage_of_a_recipe_takes_a_step(name):
    recipe = load_recipe(name)

    def create(kind, part):
        options = small(kind, part.name, **part.options)
        return registry.find(kind, options.pop("name")).create(**options)

    generator = create("generator", recipe.generator)
    for stage in recipe.stages:
        truth, hole = testing.example(generator.size or {"g32": 192, "g64": 96}.get(stage.output, 64))
        for term in stage.losses:
            term.model_extra.update(SMALL.get(term.name, {}))
        discriminator = stage.discriminator and create("discriminator", stage.discriminator)
        batch = Batch(truth, hole, 0 * hole, generator.draft(stage.output, truth * (1 - hole), hole))
        terms = StageTrainer(stage, generator, discriminator, torch.device("cpu")).step(batch, 0, 0.5)
        assert {term.partition("_")[2] for term in terms} == {term.name for term in stage.losses}


class Restless(Generator):
    def forward(self, image, hole):
        return {"image": torch.from_numpy(np.random.default_rng().random(image.shape, "f4"))}


class Forgetful(Generator):
    def __init__(self):
        super().__init__()
        self.shade = torch.rand(1) / 5 + 0.4  # not a parameter or a buffer, so it is not saved

    def forward(self, image, hole):
        return {"image": image + hole * self.shade}


class DividesByTheHole(Discriminator):
    def forward(self, image, hole):
        return [(image * hole).sum((1, 2, 3)) / hole.sum()]


class HardThreshold(Loss):
    def generator(self, pair, discriminator):
        return pair.mean((pair.fake - pair.truth).sign().abs())


@pytest.mark.parametrize(
    ("check", "broken", "rule"),
    [
        (testing.check_generator, Restless, "known pixels alone"),
        (testing.check_generator, Forgetful, "state_dict"),
        (testing.check_discriminator, DividesByTheHole, "an empty hole"),
        (testing.check_loss, HardThreshold, "not all zero"),
    ],
)
def test_a_broken_part_fails_with_its_rule(check, broken, rule, monkeypatch):
    find, load = registry.find, registry.Entry.load
    made_up = {kind: registry.Entry(kind, "broken", "", "", "tests") for kind in registry.KINDS}
    monkeypatch.setattr(registry, "find", lambda kind, name: made_up[kind] if name == "broken" else find(kind, name))
    monkeypatch.setattr(registry.Entry, "load", lambda entry: broken if entry.name == "broken" else load(entry))
    with pytest.raises(AssertionError, match=rule):
        check("broken")
