"""The packages in examples/, each found through its entry point as if pip had installed it."""

import json
import shutil
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from inpaintkit import InpaintError, from_pretrained, registry, testing
from inpaintkit.compare import compare
from inpaintkit.train import state, train

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SMALL = ["generator.width=8", "stages.*.size=32", "stages.*.batch=2", "validation.size=32", "validation.images=1"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    def copy(name):
        site = shutil.copytree(EXAMPLES / f"inpaintkit-{name}", tmp_path / "site")
        project = tomllib.loads((site / "pyproject.toml").read_text("utf-8"))["project"]
        (record := site / f"inpaintkit_{name}-1.dist-info").mkdir()
        (record / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1\n")
        (record / "entry_points.txt").write_text(
            f"[inpaintkit]\n{name} = {project['entry-points']['inpaintkit'][name]}"
        )
        monkeypatch.syspath_prepend(site)
        registry._all_entries.cache_clear()
        return site / f"inpaintkit_{name}"

    yield copy
    registry._all_entries.cache_clear()
    for module in [name for name in sys.modules if name.startswith(("inpaintkit_flow", "inpaintkit_fourier"))]:
        del sys.modules[module]


def test_a_flow_model_learns_resumes_varies_and_takes_steps(install, tmp_path, cli):
    install("flow")
    testing.check_generator("flow", width=8)
    options = {"steps": 60, "overrides": [*SMALL, "validation.every=20"]}
    straight, paused = train("flow", tmp_path / "a", **options), train("flow", tmp_path / "b", stop_after=25, **options)
    torch.testing.assert_close(
        state.read(train("flow", paused, resume=True))[1], state.read(straight)[1], rtol=0, atol=0
    )
    first, *_, last = (row["g_l2"] for row in state.read(straight)[0].scores)
    assert last < 0.8 * first

    picture, hole = np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8), np.eye(32, dtype=bool)
    Image.fromarray(picture).save(tmp_path / "in.png")
    Image.fromarray(hole).save(tmp_path / "hole.png")
    fill = ["fill", tmp_path / "in.png", "--mask", tmp_path / "hole.png", "--model", straight]
    assert cli(*fill, "--seed", 1, "-o", tmp_path / "out.png").exit_code == 0
    seeded, model = np.asarray(Image.open(tmp_path / "out.png")), from_pretrained(straight)
    assert np.array_equal(seeded, model.inpaint(picture, hole, seed=1))
    assert not np.array_equal(seeded, model.inpaint(picture, hole, seed=2))
    assert not np.array_equal(seeded, from_pretrained(straight, steps=1).inpaint(picture, hole, seed=1))
    with pytest.raises(InpaintError, match="Its options: width, steps"):
        from_pretrained(straight, stpes=1)


def test_a_recipe_in_the_manner_of_lama_trains_on_its_own_masks(install, tmp_path):
    install("fourier")
    (masks := tmp_path / "masks").mkdir()
    Image.fromarray(corner := np.pad(np.ones((8, 8), bool), (0, 24))).save(masks / "corner.png")
    run = train("fourier", tmp_path / "bars", steps=2, overrides=SMALL)
    saved, tensors = state.read(run)
    assert saved.scores[-1]["g_feature-matching"] > 0
    torch.testing.assert_close(from_pretrained(run / "last").weights, state.part(tensors, "averaged"))

    run = train("fourier", tmp_path / "own", steps=1, overrides=[*SMALL, f"holes=[{{name='masks', folder='{masks}'}}]"])
    blanked, _, truth = np.asarray(Image.open(next(run.glob("samples/*.png")))).reshape(3, 32, 32, 3)
    assert np.array_equal((blanked != truth).any(2), corner)
    assert str(tmp_path) not in (run / "recipe.toml").read_text()


def test_compare_refuses_runs_of_other_code_but_not_of_other_comments(install, tmp_path, caplog):
    package, out = install("flow"), tmp_path / "out"
    (package / "helper.py").write_text("LIMIT = 1\n")
    (package / "flow.py").write_text((package / "flow.py").read_text() + "from .helper import LIMIT\n")

    def run():
        return compare(["flow"], out, data="synthetic", steps=1, overrides=SMALL, limit=1, size=32, lpips=False)

    first = run()
    (package / "helper.py").write_text("LIMIT  =  1  # as before\n")
    assert run()["results"] == first["results"]
    (package / "helper.py").write_text("LIMIT = 2\n")
    with pytest.raises(InpaintError, match=r"code of a part of 'flow' has changed.* Delete"):
        run()
    shutil.rmtree(out / "runs" / "flow")
    assert run()["results"]

    plan = json.loads((out / "plan.json").read_bytes())
    del plan["recipes"]["flow"]["code"]
    (out / "plan.json").write_text(json.dumps(plan | {"format": 1}))
    assert run()["results"] and "Keeping the runs" in caplog.text
