import runpy
from _thread import interrupt_main
from pathlib import Path

from click.testing import CliRunner

from inpaintkit.train import state
from inpaintkit.train.stage import StageTrainer

ROOT = Path(__file__).parents[2]
MAIN = runpy.run_path(ROOT / "benchmarks" / "gpu.py")["main"]


def test_without_a_gpu_it_says_so_and_does_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    result = CliRunner().invoke(MAIN, ["--out", tmp_path / "gpu"])
    assert (result.exit_code, "There is no CUDA GPU" in result.stderr, list(tmp_path.iterdir())) == (1, True, [])


def test_it_pauses_when_its_time_is_up_and_goes_on(tmp_path, monkeypatch):
    stand_ins = {"zoo": lambda: ["recipe.toml"], "run_tests": lambda *_: None, "time_models": lambda *_: None}
    for name, stand_in in stand_ins.items():
        monkeypatch.setitem(MAIN.callback.__globals__, name, stand_in)
    monkeypatch.chdir(ROOT / "tests" / "stored" / "v1")
    arguments, step = ["--out", tmp_path, "--device", "cpu"], StageTrainer.step
    with monkeypatch.context() as patch:
        patch.setattr(StageTrainer, "step", lambda *given: interrupt_main() or step(*given))
        assert "Paused" in CliRunner().invoke(MAIN, arguments).stdout
    assert state.read(tmp_path / "recipe.toml")[0].step == 1
    assert "All is done" in CliRunner().invoke(MAIN, arguments).stdout
    assert state.read(tmp_path / "recipe.toml")[0].finished
