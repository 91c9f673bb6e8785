"""The figures of docs/veneer.md. DATA is the folder that holds labelled/, test/ and defects/.

python benchmarks/wood.py finds DATA [--sensitivity 0.5] [--turn 90]
python benchmarks/wood.py repairs DATA [--every 1] [--model NAME]
python benchmarks/wood.py time DATA [--rounds 2]
"""

import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import Image
from scipy import ndimage

import inpaintkit
from inpaintkit.fill import Options, Pipeline
from inpaintkit.interfaces import Raster
from inpaintkit_plugins.wood.halo import union

data_argument = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))


def load(path: Path, turn: int = 0, smooth: bool = True) -> np.ndarray:
    resample = Image.Resampling.BICUBIC if smooth else Image.Resampling.NEAREST
    return np.asarray(Image.open(path).rotate(turn, resample, expand=True))


def patches(mask: np.ndarray) -> Iterator[np.ndarray]:
    parts, count = ndimage.label(mask, np.ones((3, 3)))
    return (parts == part for part in range(1, count + 1))


def full_size(data: Path) -> list[Path]:
    paths = sorted([*data.glob("defects/vsb_supervisely/train/img/*"), *data.glob("defects/vsb_yolo/*/val/images/*")])
    return [path for path in paths if Image.open(path).size == (2800, 1024)]


def share(truths: list[bool]) -> str:
    return f"{sum(truths)} of {len(truths)} ({np.mean(truths):.1%})"


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@data_argument
@click.option("--finder", default="wood", show_default=True)
@click.option("--sensitivity", default=0.5, show_default=True)
@click.option("--turn", default=0, help="Turn the pictures by this many degrees first, on black.")
def finds(data: Path, finder: str, sensitivity: float, turn: int) -> None:
    """A defect is a connected patch of one class, however small. A false find touches no label."""
    pipeline = Pipeline(Options(find=finder, sensitivity=sensitivity))
    names = (data / "labelled/classes.txt").read_text().split()
    by_class, tight, false, marked = defaultdict(list), [], [], []
    for path in sorted(data.glob("labelled/test/images/*")):
        labels = load(data / f"labelled/test/labels/{path.stem}_l.png", turn, smooth=False)
        planned = pipeline.plan(Raster(load(path, turn)), None)
        hole, regions = planned.plan.hole, planned.request.regions
        for number in np.unique(labels[labels > 0]):
            for defect in patches(labels == number):
                by_class[names[number]].append(hole[defect].mean() >= 0.5)
                tight.append(union(regions, hole.shape)[defect].mean() >= 0.5)
        false.append(sum(not labels[region.box][region.pixels].any() for region in regions))
        marked.append(hole.mean())
    clear = [pipeline.plan(Raster(load(path, turn)), None).plan.hole.any() for path in data.glob("test/woods_*")]
    click.echo(f"Defects half covered: {share([found for each in by_class.values() for found in each])}")
    for name, found in sorted(by_class.items()):
        click.echo(f"  {name}: {share(found)}")
    click.echo(f"The same without halos: {share(tight)}")
    click.echo(f"False finds a board: {np.mean(false):.2f}, on {len(false)} boards")
    click.echo(f"Share of a frame that is marked: {np.mean(marked):.1%}")
    click.echo(f"Clear scans of other species marked: {share(clear)}")


@main.command()
@data_argument
@click.option("--every", default=1, show_default=True, help="Take every Nth of the test frames.")
@click.option("--model", help="In place of the default.")
def repairs(data: Path, every: int, model: str | None) -> None:
    """A repair is a connected hole. It is found again if a find in the output, without its halo, touches it."""
    sets = {
        "test frames": sorted(data.glob("labelled/test/images/*"))[::every],
        "full-size boards": full_size(data),
        "scans of other species": sorted(data.glob("defects/woods_unlabelled/*")),
    }
    for name, paths in sets.items():
        again = []
        for path in paths:
            if (hole := inpaintkit.find(path, "wood")).any():
                left = inpaintkit.find(inpaintkit.inpaint(load(path), hole, domain="wood", model=model), "wood", grow=0)
                again += [left[repair].any() for repair in patches(hole)]
        click.echo(f"Repairs found again in {len(paths)} {name}: {share(again)}")


@main.command("time")
@data_argument
@click.option("--rounds", default=2, show_default=True, help="How often each board occurs in the batch.")
def timing(data: Path, rounds: int) -> None:
    """The whole command, from JPEG to JPEG, once its loops have been compiled."""
    boards = full_size(data)
    with TemporaryDirectory() as scratch:
        for name, paths in ("warm-up", boards[:1]), ("one", boards[:1]), ("batch", boards * rounds):
            (folder := Path(scratch, name)).mkdir()
            for number, path in enumerate(paths):
                shutil.copyfile(path, folder / f"{number}.jpg")
            command = [sys.executable, "-m", "inpaintkit", "fill", folder, "--find", "wood", "-o", folder / "clean"]
            started, before = time.perf_counter(), sum(os.times()[2:4])
            subprocess.run(command, check=True, capture_output=True)
            wall, cpu = (time.perf_counter() - started) / len(paths), (sum(os.times()[2:4]) - before) / len(paths)
            if name != "warm-up":
                click.echo(f"Batch of {len(paths)}, with start-up: {wall:.2f} s a board ({cpu:.2f} s of CPU)")


if __name__ == "__main__":
    main()
