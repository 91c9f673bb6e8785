"""The bundled checkpoints. To store a new checkpoint's reference output, run this file with its name."""

import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import inpaintkit
import inpaintkit_zoo
from inpaintkit.testing import example
from inpaintkit.train import load_recipe
from inpaintkit_plugins.generators import network

ZOO = Path(inpaintkit_zoo.__file__).parent
REFERENCES = Path(__file__).parent / "references"
BUNDLED = sorted(weights.parent.name for weights in ZOO.glob("*/model.safetensors"))
TOLERANCE = 1e-3


def filled_pixels(name):
    truth, hole = (batch[0] for batch in example())
    with patch.object(network, "has_bfloat16", return_value=False):
        return inpaintkit.inpaint(truth, hole[0] > 0, model=name, device="cpu")[:, hole[0] > 0].numpy()


@pytest.mark.parametrize("name", BUNDLED)
def test_the_fill_has_not_drifted(name):
    reference = np.load(REFERENCES / f"{name}.npy")
    np.testing.assert_allclose(filled_pixels(name), reference, atol=TOLERANCE)
    assert np.abs(reference - filled_pixels("push-pull")).max() > 5 * TOLERANCE, "the start alone would pass"


@pytest.mark.parametrize("name", BUNDLED)
def test_a_checkpoint_is_float16_from_its_recipe_and_open_data(name):
    recipe, config = load_recipe(name), inpaintkit.from_pretrained(name).config
    assert recipe.generator.model_dump().items() <= config["generator"].items()
    assert config["training"]["steps"] == recipe.steps
    open_data = {("photos/train", "*"), ("materials/train", "*"), ("veneer", "vsb_*"), ("synthetic", "*")}
    drawn = {("synthetic", "synthetic-wood-*"), ("synthetic", "synthetic-borehole-*"), ("walls", "*")}
    assert {(source.name, source.include) for source in recipe.data} <= open_data | drawn
    assert {tensor.dtype for tensor in load_file(ZOO / name / "model.safetensors").values()} <= {torch.half, torch.long}


def test_the_bundled_weights_fit_in_40_megabytes():
    assert 0 < sum((ZOO / name / "model.safetensors").stat().st_size for name in BUNDLED) <= 40e6


if __name__ == "__main__":
    np.save(REFERENCES / f"{sys.argv[1]}.npy", filled_pixels(sys.argv[1]))
