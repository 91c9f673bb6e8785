"""Test on a CUDA GPU, time the models there, and train the zoo's recipes. `make gpu` runs it.

It stops after --minutes, and the same command goes on where it stopped. Delete --out to begin again.
"""

import logging
import os
import subprocess
import sys
from _thread import interrupt_main
from pathlib import Path
from threading import Timer

import click
import torch

from inpaintkit import InpaintError, registry
from inpaintkit.bench import bench
from inpaintkit.bench.render import show
from inpaintkit.bench.tables import costs
from inpaintkit.train import state, train

TESTS = Path(__file__).parents[1] / "tests" / "models" / "test_devices.py"


def zoo() -> list[str]:
    return [name for name in registry.names("model") if name in registry.names("recipe")]


def run_tests(passed: Path, device: str) -> None:
    if not passed.exists():
        command = [sys.executable, "-m", "pytest", "--quiet", TESTS]
        if subprocess.run(command, env=os.environ | {"INPAINTKIT_TEST_DEVICE": device}, check=False).returncode:
            raise click.ClickException("The tests above failed, so nothing was timed or trained.")
        passed.touch()


def time_models(folder: Path, device: str) -> None:
    if not (folder / "results.json").exists() and (report := bench(zoo(), out=folder, device=device)):
        show([costs(report)])


def train_zoo(folder: Path, data_root: Path, device: str) -> None:
    failed = []
    for name in zoo():
        click.echo(f"Training {name}", err=True)
        try:
            train(name, folder / name, data_root=data_root, resume=(folder / name / state.FILE).exists(), device=device)
        except InpaintError as error:
            failed.append(f"{name}: {error}")
    if failed:
        raise click.ClickException("\n".join(["These were not trained.", *failed]))


@click.command(help=__doc__)
@click.option("--data-root", default="data", type=Path, envvar="INPAINTKIT_DATA", show_default=True, show_envvar=True)
@click.option("--out", default="runs/gpu", type=Path, show_default=True)
@click.option("--minutes", default=9.0, show_default=True)
@click.option("--device", default="cuda", show_default=True)
def main(data_root: Path, out: Path, minutes: float, device: str) -> None:
    if device.startswith("cuda") and not torch.cuda.is_available():
        cause = "finds no GPU or no driver" if torch.version.cuda else "was built without CUDA"
        raise click.ClickException(f"There is no CUDA GPU: torch {torch.__version__} {cause}. Nothing was run.")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("inpaintkit").setLevel(logging.INFO)
    out.mkdir(parents=True, exist_ok=True)
    alarm = Timer(60 * minutes, interrupt_main)  # as on Ctrl-C, training finishes its step and saves
    alarm.start()
    try:
        run_tests(out / "tests-passed", device)
        time_models(out / "timings", device)
        train_zoo(out, data_root, device)
        click.echo(f"All is done. The timings and the models are in {out}.")
    except KeyboardInterrupt:
        click.echo("Paused. Run the same command to go on.")
    finally:
        alarm.cancel()


if __name__ == "__main__":
    main()
