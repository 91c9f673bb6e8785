import json
import re

import numpy as np
import pytest
from PIL import Image

from inpaintkit import InpaintError, figures
from inpaintkit.bench import bench
from inpaintkit.bench.tables import tables
from inpaintkit.compare import compare
from inpaintkit.datasets import items
from inpaintkit.train import train

RECIPE = """
generator = { name = "tmgan", width = 4 }
validation = { images = 1, size = 32 }

[[stages]]
steps = 100
size = 32
batch = 1
discriminator = { name = "segmentor", width = 4 }
losses = [{ name = "l1" }, { name = "bce", weight = 0.01 }]
"""


@pytest.fixture
def recipes(tmp_path):
    (tmp_path / "one.toml").write_text(RECIPE)
    (tmp_path / "two.toml").write_text(RECIPE.replace("l1", "l2"))
    return tmp_path / "one.toml", tmp_path / "two.toml"


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr("inpaintkit.bench.outputs.write", lambda *_: None)
    monkeypatch.setattr("inpaintkit.bench.summary.cost", lambda *_: {})


def test_equal_runs_give_mean_and_spread_and_resume(recipes, pictures, tmp_path, cli, no_report):
    out = tmp_path / "out"
    command = ["compare", *recipes, "--data", pictures, "--out", out, "--no-lpips", "--models", "mean", "--steps"]
    assert "one/seed-0" in cli(*command, 2).stdout
    weights = out / "runs" / "one" / "seed-0" / "last" / "model.safetensors"
    written = weights.stat().st_mtime_ns
    report = json.loads(cli(*command, 2, "--seeds", 2, "--json").stdout)
    assert weights.stat().st_mtime_ns == written

    assert {row["model"]: len(row["runs"]) for row in report["results"]} == {"one": 2, "two": 2, "mean": 1}
    runs = [row["psnr"] for row in report["runs"] if row["model"].startswith("one/")]
    assert runs[0] != runs[1]
    assert report["results"][0]["psnr"] == pytest.approx(np.mean(runs))
    assert report["results"][0]["spread"]["psnr"] == pytest.approx(np.std(runs, ddof=1))
    assert [model["training"]["steps"] for model in report["models"][:4]] == [2] * 4
    assert "two/seed-1 was trained on" in (out / "compare.md").read_text("utf-8")

    assert {tuple(test["models"]) for test in report["comparisons"]} == {
        ("mean", "one"),
        ("mean", "two"),
        ("one", "two"),
    }
    assert not any(path.is_symlink() for path in out.rglob("*"))  # Windows seldom allows them
    trained, tested = ({item.name for item in items(out / "data", split)} for split in ("train", "test"))
    assert (len(trained - tested), report["datasets"][0]["pictures"]) == (6, 2)
    assert "another recipe, data, --steps" in cli(*command, 3).stderr


def test_the_page_ranks_recipes_and_one_seed_settles_nothing(recipes, tmp_path):
    compare(recipes, tmp_path, data="synthetic", steps=1, limit=8, size=32, lpips=False)
    page = (tmp_path / "bench" / "report.html").read_text("utf-8")
    assert "one run of a recipe cannot tell it from luck" in page
    assert {*re.findall(r">1</td><td[^>]*>(\w+)<", page)} < {"one", "two"} and "deviation over training seeds" in page


def test_a_recipe_with_one_run_is_called_untested_and_not_level(recipes, tmp_path, no_report):
    options = {"data": "synthetic", "steps": 1, "limit": 8, "size": 32, "lpips": False}
    table = tables(compare(recipes[:1], tmp_path, models=["mean", "telea"], **options))[0]
    assert "Add seeds to test it against one." in table.verdict and "told from one" not in table.verdict
    assert [row[3] for row in table.rows[1:]] == ["needs seeds", ""]


def test_a_folder_that_the_first_release_split_by_links_goes_on(recipes, pictures, tmp_path, no_report):
    out = tmp_path / "out"
    report = compare(recipes[:1], out, data=pictures, steps=1, lpips=False)
    for split in ("train", "test"):
        (out / "data" / split).mkdir()
        for item in items(out / "data", split):
            (out / "data" / split / item.name).symlink_to(pictures / item.name)
    (out / "data" / "inpaintkit-split.json").unlink()
    linked = bench(out / "runs" / "one" / "seed-0" / "last", out / "data", lpips=False)
    assert linked["datasets"][0]["fingerprint"] == report["datasets"][0]["fingerprint"]
    assert compare(recipes[:1], out, data=pictures, steps=1, lpips=False)["results"] == report["results"]
    (pictures / "0.png").unlink()
    with pytest.raises(InpaintError, match="started on other files"):
        compare(recipes[:1], out, data=pictures, steps=1, lpips=False)


def test_a_recipe_that_fails_does_not_stop_the_others(recipes, pictures, tmp_path, no_report):
    recipes[0].write_text(RECIPE.replace("l1", "no-such-loss"))
    report = compare(recipes, tmp_path / "out", data=pictures, steps=1, lpips=False)
    assert [row["model"] for row in report["results"]] == ["two"]
    assert [failure["model"] for failure in report["failures"]] == ["one/seed-0"]


def test_figures_show_stages_loss_maps_and_the_discriminator(recipes, pictures, tmp_path):
    run = train(recipes[0], tmp_path / "run", data=pictures, steps=1)
    path = figures.draw(run / "last", tmp_path / "figure.svg", dataset=pictures, losses=["lbp"], limit=1)
    drawn = path.read_text("utf-8")
    assert all(f"<!-- {title} -->" in drawn for title in ("g32", "g64", "g128", "lbp of fill", "looks fake in fill"))
    with pytest.raises(InpaintError, match="overwrite=True"):
        figures.draw("telea", path)
    assert Image.open(figures.draw("telea", tmp_path / "plain.png", limit=2, size=32)).width == 3 * 256


def test_figures_set_several_models_side_by_side(cli, recipes, pictures, tmp_path):
    runs = [train(recipes[0], tmp_path / name, data=pictures, steps=1) / "last" for name in ("oak", "ash")]

    def titles(*models):
        path = tmp_path / "figure.svg"
        assert cli("figures", *models, "--size=32", "--limit=1", "-o", path, "--overwrite").exit_code == 0
        return re.findall("<!-- (.*) -->", path.read_text("utf-8"))

    assert titles(*runs, "telea") == ["original", "input", "oak", "ash", "telea"]
    # One path lies inside the other, so neither can be shortened.
    whole = "".join(titles(runs[0], runs[0].parent)[2:])  # each is wrapped over several lines
    assert whole.replace(" ", "") == f"1:{runs[0]}2:{runs[0].parent}".replace(" ", "")
