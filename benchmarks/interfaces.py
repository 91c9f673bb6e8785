"""Time every interface: commands with their start-up, Python calls for each model, and training's waits.

    python benchmarks/interfaces.py [commands] [calls] [precision] [training] [--models A,B]

The pictures are synthetic wood. Each figure is the median of several runs.
"""

import os
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import click
import cv2
import numpy as np
import torch
from jobs import measure, scan

from inpaintkit import from_pretrained
from inpaintkit.hardware.device import has_bfloat16
from inpaintkit.train import train
from inpaintkit.train.batches import Batches
from inpaintkit.train.stage import StageTrainer
from inpaintkit_plugins.holes.shapes import Rectangles

SIZES = {"small": (256, 256), "large": (2000, 3000)}


def case(size):
    """A picture, with about a fifth of its central 256 x 256 pixels missing."""
    hole = np.zeros(SIZES[size], bool)
    top, left = ((side - 256) // 2 for side in hole.shape)
    hole[top : top + 256, left : left + 256] = Rectangles().draw(256, 256, np.random.default_rng(0), Rectangles.share)
    return scan(*hole.shape, seed=0), hole


def seconds(action, repeats=9):
    action()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return median(times)


class Stopwatch:
    """Adds up the time spent in a method, for as long as the block lasts."""

    def __init__(self, owner, name):
        self.times, original = [], getattr(owner, name)

        def timed(*arguments):
            start = time.perf_counter()
            result = original(*arguments)
            self.times.append(time.perf_counter() - start)
            return result

        self.patch = patch.object(owner, name, timed)


def commands(folder, models):
    def row(label, *arguments, repeats=3):
        costs = [measure(*arguments) for _ in range(repeats)]
        print(f"{label:34} {median(cost.seconds for cost in costs):6.2f} s {costs[0].gigabytes:5.2f} GB", flush=True)

    def command(label, *arguments, **options):
        row(label, "-m", "inpaintkit", *arguments, **options)

    row("import torch", "-c", "import torch")
    command("--help", "--help")
    command("list", "list")
    for size in SIZES:
        for name, pixels in zip(("picture", "mask"), case(size), strict=True):
            cv2.imwrite(str(folder / f"{name}.png"), pixels * np.uint8(255 if name == "mask" else 1))
        for model in models:
            files = folder / "picture.png", "--mask", folder / "mask.png", "-o", folder / "out.png"
            command(f"fill, {size}, {model}", "fill", *files, "--model", model, "--overwrite")
    command("bench --models tmgan,saad,ce", "bench", "--models", "tmgan,saad,ce", repeats=1)
    command("figures", "figures", "tmgan", "-o", folder / "figure.png", repeats=1)
    command(
        "train saad, 10 steps", "train", "saad", "--data=synthetic", "--steps=10", "--out", folder / "run", repeats=1
    )


def calls(folder, models):
    for name in models:
        model = from_pretrained(name, device="cpu")
        for size in SIZES:
            (image, hole), inside = case(size), Stopwatch(model.method, "fill")
            with inside.patch:
                whole = seconds(lambda: model.inpaint(image, hole))  # noqa: B023
            own = median(np.reshape(inside.times, (10, -1)).sum(1)[1:])
            print(
                f"inpaint, {size}, {name:12} {1000 * whole:7.1f} ms, of which {1000 * (whole - own):4.1f} in the core"
            )


def precision(folder, models):
    if not has_bfloat16(torch.device("cpu")):
        print("This CPU has no bfloat16, so the networks run in float32.")
        return
    image, hole = case("small")
    for name in models:
        model = from_pretrained(name, device="cpu")
        quick, fill = seconds(lambda: model.inpaint(image, hole)), model.inpaint(image, hole)  # noqa: B023
        with patch("inpaintkit_plugins.generators.network.has_bfloat16", return_value=False):
            plain, exact = seconds(lambda: model.inpaint(image, hole)), model.inpaint(image, hole)  # noqa: B023
        apart = np.abs(fill.astype(int) - exact)[hole].mean()
        print(f"{name:12} {plain / quick:.1f} times as fast as in float32; the fills are {apart:.2f} levels apart")


def training(folder, models):
    (folder / "boards").mkdir()
    for seed in range(20):
        cv2.imwrite(str(folder / f"boards/{seed}.jpg"), scan(768, 768, seed))
    for name in "tmgan", "saad", "ce":
        waits, steps = Stopwatch(Batches, "at"), Stopwatch(StageTrainer, "step")
        with waits.patch, steps.patch:
            train(name, folder / name, data=folder / "boards", steps=60, overrides=["validation.images=1"])
        print(f"train {name}: waits for data {sum(waits.times) / sum(waits.times + steps.times):.1%} of the time")


PARTS = {part.__name__: part for part in (commands, calls, precision, training)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--models", default="quilt,weave,tmgan,saad,ce,glcic,cam,telea,patchmatch", show_default=True)
def main(parts, models):
    print(f"{os.cpu_count()} cores, {torch.backends.cpu.get_cpu_capability()}")
    for name in parts or PARTS:
        with TemporaryDirectory() as folder:
            PARTS[name](Path(folder), models.split(","))


if __name__ == "__main__":
    main()
