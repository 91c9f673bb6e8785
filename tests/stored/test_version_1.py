"""What the first release stored must open whole. v1/ was written by commit 2c00e74, and is never renewed."""

import json
import shutil
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import inpaintkit
from inpaintkit.bench import bench
from inpaintkit.bench.tables import tables
from inpaintkit.compare import compare
from inpaintkit.testing import example
from inpaintkit.train import load_recipe, train
from inpaintkit_plugins.generators import network

TRUTH, HOLE = example()[0][0], example()[1][0, 0] > 0


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "v1", tmp_path / "v1"))


@pytest.mark.parametrize("folder", ["weave", "network", "telea", "paused", "paused/last"])
def test_a_checkpoint_loads_every_weight_and_fills(folder):
    model, stored = inpaintkit.from_pretrained(Path(folder)), load_file(f"{folder}/model.safetensors")
    assert model.weights.keys() == stored.keys()
    assert all(model.weights[name].equal(tensor.float()) for name, tensor in stored.items())
    assert (model.inpaint(TRUTH * ~HOLE, HOLE) - TRUTH)[:, HOLE].abs().mean() < 0.2


def test_a_network_fills_as_it_did():
    with patch.object(network, "has_bfloat16", return_value=False):
        filled = inpaintkit.inpaint(TRUTH, HOLE, model="network")
    np.testing.assert_allclose(filled[:, HOLE], np.load("network-fill.npy"), atol=1e-4)


def test_a_paused_run_ends_where_it_would_have():
    train("recipe.toml", "paused", resume=True)
    torch.testing.assert_close(
        load_file("paused/last/model.safetensors"), load_file("network/model.safetensors"), atol=2e-3, rtol=0
    )


@pytest.mark.parametrize("path", ["recipe.toml", "paused/recipe.toml"])
def test_a_recipe_keeps_its_meaning(path):
    recipe = load_recipe(path)
    assert [stage.steps for stage in recipe.stages] == [1, 4]
    assert [(holes.name, holes.weight) for holes in recipe.holes] == [("rectangles", 1), ("strokes", 0.5)]
    assert (recipe.stages[1].optimiser.name, recipe.stages[1].optimiser.schedule) == ("muon", "decay")


def test_benchmark_results_are_shown_and_extended():
    stored = json.loads(Path("bench/results.json").read_bytes())
    assert {row[1] for row in tables(stored)[0].rows} == {"mean", "telea"}
    report = bench(["mean", "telea", "linear"], out="bench", limit=2, size=32, lpips=False)
    assert report["datasets"][0]["fingerprint"] == stored["datasets"][0]["fingerprint"]
    before, after = ({row["model"]: row["psnr"] for row in each["results"]} for each in (stored, report))
    assert before == pytest.approx({name: after[name] for name in before}, abs=0.01)


def test_a_comparison_is_shown_and_keeps_its_runs():
    stored = json.loads(Path("compare/compare.json").read_bytes())
    assert tables(stored)[0].rows[0][1] == "v1"
    weights = Path("compare/runs/v1/seed-0/last/model.safetensors")
    before = weights.stat().st_mtime_ns
    report = compare(["recipe.toml"], "compare", data="synthetic", steps=2, limit=2, size=32, lpips=False)
    assert weights.stat().st_mtime_ns == before
    assert report["results"][0]["psnr"] == pytest.approx(stored["results"][0]["psnr"], abs=0.3)
