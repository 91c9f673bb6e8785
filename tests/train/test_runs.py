import csv
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from inpaintkit import InpaintError, from_pretrained
from inpaintkit.hub import checkpoint
from inpaintkit.train import state, train
from inpaintkit.train.stage import StageTrainer


def outcome(folder):
    """All that a run leaves, but the clock."""
    rows = [row | {"minutes": 0} for row in csv.DictReader((folder / "scores.csv").read_text().splitlines())]
    files = ("model.safetensors", "last/model.safetensors", "state.safetensors")
    return rows, [checkpoint.read_tensors(folder / name)[1]["sha256"] for name in files]


def before_step(monkeypatch, count, action):
    step, calls = StageTrainer.step, iter(range(1, 10**6))

    def patched(self, *arguments):
        if next(calls) == count:
            action(self)
        return step(self, *arguments)

    monkeypatch.setattr(StageTrainer, "step", patched)


@pytest.fixture
def straight(recipe, tmp_path):
    return outcome(train(recipe, tmp_path / "straight"))


@pytest.mark.parametrize("pause", [6, 10])
def test_twenty_steps_equal_some_a_resume_and_the_rest(recipe, straight, tmp_path, pause):
    folder = train(recipe, tmp_path / "paused", stop_after=pause)
    assert state.read(folder)[0].step == pause
    assert outcome(train(recipe, folder, resume=True)) == straight


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_step_and_the_run_resumes_exactly(recipe, straight, tmp_path, monkeypatch, number):
    before_step(monkeypatch, 9, lambda _: signal.raise_signal(number))
    with pytest.raises(KeyboardInterrupt):
        train(recipe, tmp_path / "run")
    assert state.read(tmp_path / "run")[0].step == 9
    assert outcome(train(recipe, tmp_path / "run", resume=True)) == straight


@pytest.mark.parametrize("victim", ["model.safetensors", "scores.csv", "state.safetensors"])
def test_a_death_in_mid_save_loses_nothing(recipe, straight, tmp_path, monkeypatch, victim):
    folder, replace = train(recipe, tmp_path / "run", stop_after=10), Path.replace

    def die(scratch, target):
        if target.name == victim:
            os.truncate(scratch, 20)
            raise SystemExit
        return replace(scratch, target)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Path, "replace", die)
        train(recipe, folder, resume=True)
    assert from_pretrained(folder).config["training"]["steps"] >= 7
    assert outcome(train(recipe, folder, resume=True)) == straight


@pytest.mark.parametrize("resume", [False, True])
def test_a_death_in_the_first_save_blocks_nothing(recipe, straight, tmp_path, monkeypatch, resume):
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(state, "save", lambda *_: sys.exit())
        train(recipe, tmp_path / "run")
    assert (tmp_path / "run" / "model.safetensors").exists()
    assert outcome(train(recipe, tmp_path / "run", resume=resume)) == straight
    (tmp_path / "run" / state.FILE).unlink()
    with pytest.raises(InpaintError, match="would replace"):
        train(recipe, tmp_path / "run")


@pytest.mark.parametrize(("step", "resume"), [(2, False), (9, True)])
def test_a_second_run_into_one_folder_is_refused(recipe, straight, tmp_path, monkeypatch, step, resume):
    def second(_):
        with torch.random.fork_rng(), pytest.raises(InpaintError, match="Another run is training"):
            train(recipe, tmp_path / "run", resume=resume)

    before_step(monkeypatch, step, second)
    assert outcome(train(recipe, tmp_path / "run")) == straight


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_resumed_state_is_not_left_mapped_which_windows_could_not_replace(recipe, tmp_path):
    _, tensors = state.read(train(recipe, tmp_path / "run", stop_after=1))
    assert tensors and str(tmp_path) not in Path("/proc/self/maps").read_text()


def test_a_loss_that_is_not_finite_never_reaches_the_saved_weights(recipe, tmp_path, monkeypatch):
    before_step(monkeypatch, 9, lambda trainer: next(trainer.discriminator.parameters()).data.fill_(torch.nan))
    with pytest.raises(InpaintError, match="no longer finite"):
        train(recipe, tmp_path / "run")
    saved, tensors = state.read(tmp_path / "run")
    assert saved.step == 7 and all(tensor.isfinite().all() for tensor in tensors.values())


def test_the_folder_holds_the_best_of_the_last_stage_and_no_path(recipe, tmp_path, pictures):
    folder = train(recipe, tmp_path / "run")
    rows = [row for row in outcome(folder)[0] if row["stage"] == "2"]
    assert from_pretrained(folder).config["training"]["steps"] == int(max(rows, key=lambda r: float(r["psnr"]))["step"])
    assert from_pretrained(folder / "last").config["training"]["steps"] == 20
    assert len(list(folder.glob("samples/*.png"))) == 4
    assert not any(str(pictures) in (folder / name).read_text() for name in ("config.json", "recipe.toml", "README.md"))


def test_minutes_end_a_run_and_every_stage_gets_some(recipe, tmp_path):
    folder = train(recipe, tmp_path / "run", minutes=0.004, overrides=["stages.*.steps=100000"])
    saved, _ = state.read(folder)
    assert saved.finished and saved.seconds >= 0.24
    assert {row["stage"] for row in saved.scores} == {1, 2}


def test_init_starts_from_a_model_and_records_it(recipe, tmp_path):
    first = train(recipe, tmp_path / "first", steps=2)
    slow = ["stages.*.optimiser.rate=1e-12", "seed=1"]
    start, tuned = (
        from_pretrained(first),
        from_pretrained(train(recipe, tmp_path / "b", steps=2, init=first, overrides=slow)),
    )
    torch.testing.assert_close(tuned.generator.state_dict(), start.generator.state_dict())
    assert tuned.config["training"]["init"]["name"] == "first"
    with pytest.raises(InpaintError, match=r"does not fit.* add --set generator.width=4$"):
        train(recipe, tmp_path / "c", init=first, overrides=["generator.width=8"])


def test_init_skips_the_warm_up_and_gives_its_steps_to_the_rest(recipe, tmp_path):
    options = {"steps": 4, "overrides": ["stages.0.warm_up=true"]}
    cold = train(recipe, tmp_path / "cold", **options)
    warm = train(recipe, tmp_path / "warm", init=cold, stop_after=2, **options)
    train(recipe, warm, resume=True, **options)
    assert [[(row["stage"], row["step"]) for row in outcome(run)[0]] for run in (cold, warm)] == [
        [("1", "1"), ("2", "4")],
        [("2", "4")],
    ]


@pytest.mark.parametrize(
    "optimiser",
    ['{name="sgd", momentum=0.9, schedule="OneCycleLR"}', '{name="NAdam", schedule={name="StepLR", step_size=3}}'],
)
def test_averaged_weights_and_any_optimiser_and_schedule_resume_exactly(recipe, tmp_path, optimiser):
    overrides = ["ema=0.9", f"stages.1.optimiser={optimiser}", "stages.1.accumulate=2"]
    paused = train(recipe, tmp_path / "paused", overrides=overrides, stop_after=13)
    assert outcome(train(recipe, paused, resume=True)) == outcome(train(recipe, tmp_path / "run", overrides=overrides))


def test_a_run_resumes_after_its_recipe_was_renewed(recipe, straight, tmp_path):
    folder = train(recipe, tmp_path / "run", stop_after=8)
    recipe.write_text('summary = "wider"' + recipe.read_text().replace("width = 4", "width = 8"))
    assert outcome(train(recipe, folder, resume=True)) == straight


def test_a_run_is_never_overwritten_and_a_resume_keeps_its_plan(recipe, tmp_path):
    folder = tmp_path / "run"
    with pytest.raises(InpaintError, match="no training run"):
        train(recipe, folder, resume=True)
    train(recipe, folder, steps=4, stop_after=2)
    with pytest.raises(InpaintError, match="resume=True"):
        train(recipe, folder)
    with pytest.raises(InpaintError, match="4 steps"):
        train(recipe, folder, steps=9, resume=True)
    assert state.read(train(recipe, folder, steps=4, resume=True))[0].step == 4


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("generator.wdith=3", "wdith"),
        ("stages.1.losses.0.name=l3", "loss named 'l3'"),
        ("stages.1.train=['nothing']", "no module 'nothing'"),
        ("stages.0.losses.0.name=lsgan", "needs a discriminator"),
        ("generator={name='telea'}", "no weights"),
        ("stages.1.optimiser.name=rmsporp", "Did you mean 'rmsprop'"),
        ("stages.1.optimiser.name=lbfgs", "needs its closure"),
        ("stages.1.optimiser.rte=1", "rte"),
        ("stages.1.optimiser.schedule=StepLR", "step_size"),
        ("holes=[{name='stroke'}]", "Did you mean 'strokes'"),
        ("validation.best=psrn", "Did you mean 'psnr'"),
        ("data=[]", "`data`"),
        ("stages.*.steps=0", "no stage has any steps"),
    ],
)
def test_a_mistake_in_any_stage_shows_before_training(recipe, tmp_path, override, message):
    with pytest.raises(InpaintError, match=message):
        train(recipe, tmp_path / "run", overrides=[override])
    assert not (tmp_path / "run").exists()


RANK_SCRIPT = """
import json, os, sys
from inpaintkit.hub.checkpoint import checksum
from inpaintkit.train import train
from inpaintkit.train.loop import Run

def report(self, *arguments, original=Run.train):
    original(self, *arguments)
    networks = (self.generator, self.trainers[1].discriminator)
    with open(f"{sys.argv[2]}.rank{os.environ['RANK']}", "w") as file:
        json.dump([checksum(network.state_dict()) for network in networks], file)

Run.train = report
train(sys.argv[1], sys.argv[2], steps=6, overrides=sys.argv[3:], device="cpu")
"""


def test_two_processes_keep_equal_weights_and_score_as_one_does(recipe, tmp_path):
    same_on_any_split = 'stages.1.losses=[{name="l2"}, {name="lsgan"}]'
    (tmp_path / "rank.py").write_text(RANK_SCRIPT)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    command = [*launch, f"--master-port={port}", tmp_path / "rank.py", recipe, tmp_path / "two", same_on_any_split]
    subprocess.run(command, check=True, timeout=300, env=os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)})
    first, second = (json.loads((tmp_path / f"two.rank{rank}").read_text()) for rank in (0, 1))
    assert first == second
    one = train(recipe, tmp_path / "one", steps=6, overrides=[same_on_any_split], device="cpu")
    assert float(outcome(tmp_path / "two")[0][-1]["psnr"]) == pytest.approx(
        float(outcome(one)[0][-1]["psnr"]), abs=0.01
    )


def test_the_command_prints_only_its_own_messages(recipe, tmp_path):
    command = [sys.executable, "-m", "inpaintkit", "train", recipe, "--steps", "1", "--out", tmp_path / "run"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert [line.split()[:2] for line in said.splitlines()] == [["step", "1"]]
