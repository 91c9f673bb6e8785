"""The papers' experiments, with training and scoring left out: is each comparison a fair one?"""

import csv
import runpy
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "reproduce.py"


@pytest.fixture(params=[False, True], ids=["small", "full"])
def planned(request, tmp_path):
    """An experiment's calls of `compare`, and the runs that it trains besides."""
    script = runpy.run_path(SCRIPT)

    def plan(experiment):
        compared, trained = [], {}

        class Recording(script["Study"]):
            def train(self, folder, name, recipe, data, **options):
                trained[folder, name, data] = recipe
                return [f"{folder}/{name}/{data}"]

            def compare(self, folder, recipes, data, own, **options):
                compared.append((recipes, options.get("init")))

            def untrained(self, name, generator):
                return name

        script["EXPERIMENTS"][experiment](Recording(tmp_path, tmp_path, request.param, None, None, None, None))
        return compared, trained

    return plan


def differences(first, second):
    one, other = (recipe.model_dump() for recipe in (first, second))
    (stage,), (rival,) = one.pop("stages"), other.pop("stages")
    return {key for ours, theirs in ((one, other), (stage, rival)) for key in ours if ours[key] != theirs[key]}


def test_saad_table_1_changes_the_discriminator_alone(planned):
    (dtd, _), (borehole, _) = planned("saad-table-1")[0]
    for recipes in dtd, borehole:
        assert [differences(recipes["saad"], recipes[name]) for name in ("ce", "glcic", "glpg", "patchgan")] == [
            {"discriminator"}
        ] * 4
        assert [term.name for term in recipes["no-discriminator"].stages[0].losses] == ["l2"]
    assert (dtd["saad"].holes[0].name, borehole["saad"].holes[0].name) == ("rectangles", "strips")


def test_the_sweep_changes_the_weight_and_the_discriminator_alone(planned):
    ((recipes, _),), _ = planned("saad-weights")
    assert len(recipes) == 9
    assert differences(recipes["saad-0.03"], recipes["glpg-0.03"]) == {"discriminator"}
    changed = zip(*(recipes[name].stages[0].losses for name in ("saad-0.003", "saad-0.03")), strict=True)
    assert [
        (a.name, a.weight, b.weight, a.discriminator_weight == b.discriminator_weight) for a, b in changed if a != b
    ] == [("bce", 0.003, 0.03, True)]


@pytest.mark.parametrize("seeds", [1, 2])
def test_a_comparison_writes_its_figures_with_intervals(tmp_path, seeds):
    script = runpy.run_path(SCRIPT)
    study = script["Study"](tmp_path, tmp_path, False, 1, seeds, 3, "cpu")
    recipe = script["against"](study.recipe("saad"), "saad").changed(
        ["stages.0.size=32", "validation={images=1, size=32}"]
    )
    study.compare("trial", {"saad": recipe}, "synthetic", "saad", models=["mean"], size=32, lpips=False)
    scores, gaps = (
        list(csv.DictReader((tmp_path / "results" / f"trial-synthetic-{name}.csv").read_text().splitlines()))
        for name in ("scores", "gaps")
    )
    assert {row["run"] for row in scores} == {"mean", *(f"saad/seed-{seed}" for seed in range(seeds))}
    assert all(float(row["low"]) <= float(row["mean"]) <= float(row["high"]) for row in scores)
    assert [row["score"] for row in gaps] == ["psnr", "ssim"]
    assert all(float(row["picture_margin"]) > 0 for row in gaps)
    assert all(float(row["margin"]) > 0 if seeds > 1 else row["margin"] == "" for row in gaps)


def test_coverage_is_the_share_that_is_known(planned):
    ((recipes, _),), _ = planned("saad-coverage")
    assert recipes["saad-80"].holes[0].share == (0.18, 0.22)
    assert differences(recipes["saad-80"], recipes["saad-40"]) == {"holes"}
    assert differences(recipes["saad-40"], recipes["glpg-40"]) == {"discriminator"}


def test_tmgan_table_5_changes_one_thing_at_a_time(planned):
    ((recipes, start),), _ = planned("tmgan-table-5")
    assert start == "warm-ups/tmgan/veneer"
    assert {name: differences(recipes["tmgan"], recipe) for name, recipe in recipes.items()} == {
        "tmgan": set(),
        "no-lbp": {"losses"},
        "lbp-1": {"losses"},
        "lbp-7": {"losses"},
        "no-region-norm": {"discriminator"},
    }
    last = recipes["lbp-7"].stages[0].losses[-1]
    assert (last.name, last.options) == ("lbp", {"radius": 7})


def test_tmgans_rivals_get_its_steps_and_holes_and_table_5_shares_its_run(planned):
    compared, trained = planned("tmgan-tables")
    tmgan = trained["tmgan-table-5", "tmgan", "veneer"]
    assert tmgan == planned("tmgan-table-5")[0][0][0]["tmgan"]
    for recipes, _ in compared:
        assert [(each.steps, each.holes) for each in recipes.values()] == [(tmgan.steps, tmgan.holes)] * 2
