import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inpaintkit import InpaintError, registry
from inpaintkit.train import Recipe, load_recipe


@pytest.mark.parametrize("name", registry.names("recipe"))
def test_a_recipe_survives_being_saved(name):
    recipe = load_recipe(name)
    assert Recipe.parse(tomllib.loads(recipe.to_toml()), name) == recipe


@given(st.lists(st.integers(1, 5000), min_size=1, max_size=6), st.integers(1, 10000))
def test_steps_scale_every_stage_in_proportion(lengths, steps):
    stages = [{"steps": length, "losses": [{"name": "l1"}]} for length in lengths]
    scaled = Recipe.parse({"generator": {"name": "any"}, "stages": stages}, "").changed(steps=steps)
    assert scaled.steps == steps and scaled.changed(steps=steps) == scaled
    if steps >= len(lengths):
        for stage, length in zip(scaled.stages, lengths, strict=True):
            assert stage.steps >= 1 and abs(stage.steps - steps * length / sum(lengths)) <= len(lengths)


def test_set_reaches_into_lists(recipe):
    changed = load_recipe(recipe).changed(["stages.*.batch=6", "stages.1.discriminator.norm=region"])
    assert [stage.batch for stage in changed.stages] == [6, 6]
    assert changed.stages[1].discriminator.options["norm"] == "region"


@pytest.mark.parametrize(
    ("override", "message"),
    [("stages.0.bacth=1", "bacth: there is no such key"), ("stages.7.batch=1", "no such place"), ("seed", "KEY=VALUE")],
)
def test_a_wrong_setting_is_named(recipe, override, message):
    with pytest.raises(InpaintError, match=message):
        load_recipe(recipe).changed([override])


def test_a_recipe_saved_on_windows_is_the_same(recipe):
    clean = load_recipe(recipe)
    recipe.write_text(recipe.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_recipe(recipe) == clean


@pytest.mark.parametrize(("line", "message"), [("format = 2", "Upgrade"), ("seed = ", "line 1"), ("sede = 1", "sede")])
def test_a_wrong_file_is_named(recipe, line, message):
    recipe.write_text(line + recipe.read_text())
    with pytest.raises(InpaintError, match=f"tiny.toml.*{message}"):
        load_recipe(recipe)
