"""Time the three real jobs through the `fill` command, with their peak memory. The pictures are synthetic wood.

python benchmarks/jobs.py [boards] [large] [log] [--model MODEL] [--small]
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
import cv2
import numpy as np

from inpaintkit_plugins.datasets.drawing import wood

READ_AND_WRITE = """
import pathlib, sys, inpaintkit.batch, inpaintkit.files
inpaintkit.from_pretrained(*sys.argv[3:], device="cpu")
document = inpaintkit.files.read(sys.argv[1])
values = document.rasters[0].values.copy()
values[0, 0] ^= 1  # an unchanged file would only be copied
document.write(pathlib.Path(sys.argv[2]), [values])
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float

    def since(self, baseline: Cost, files: int = 1) -> str:
        seconds, cpu = ((ours - theirs) / files for ours, theirs in zip(self[:2], baseline[:2], strict=True))
        return f"{seconds:5.2f} s ({cpu:.2f} s CPU), peak {self.gigabytes:.2f} GB"


def measure(*arguments: object) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException("A measured command failed.")
    peak = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak)


def fill(source: Path, mask: Path, output: Path, model: str | None) -> Cost:
    options = ["--device", "cpu", "--overwrite", *(["--model", model] if model else [])]
    return measure("-m", "inpaintkit", "fill", source, "--mask", mask, "-o", output, *options)


def scan(height: int, width: int, seed: int) -> np.ndarray:
    """Mirrored tiles under sensor noise, so that files compress no better than real ones."""
    rng = np.random.default_rng(seed)
    tile = (110 + 130 * wood(rng).clip(0, 1)).astype(np.uint8)
    picture = np.pad(tile, ((0, height - len(tile)), (0, width - len(tile)), (0, 0)), "symmetric")
    picture += rng.integers(0, 8, (height, width, 1), np.uint8)
    return picture


def boards(folder: Path, model: str | None, small: bool) -> None:
    """Start-up is taken out by subtracting a batch of one."""
    count = 3 if small else 21
    for name in "labels", "jpg", "png":
        (folder / name).mkdir()
    for index in range(count):
        board, rng = scan(1024, 2800, index), np.random.default_rng(index)
        board[:, :170] //= 10
        board[:, -170:] //= 10
        knots = [f"0 {x} {rng.uniform(0.1, 0.9)} {128 / 2800} {128 / 1024}" for x in (0.15, 0.3, 0.5, 0.7, 0.85)]
        (folder / f"labels/{index}.txt").write_text("\n".join(knots))
        for ending in "jpg", "png":
            cv2.imwrite(str(folder / f"{ending}/{index}.{ending}"), board)
    for ending in "jpg", "png":
        one, whole = (
            fill(source, folder / "labels", folder / "out", model)
            for source in (folder / f"{ending}/0.{ending}", folder / ending)
        )
        print(f"2800x1024 {ending}, five 128x128 knots, per board: {whole.since(one, count - 1)}. Target: 0.5 s.")


def large(folder: Path, model: str | None, small: bool) -> None:
    height, width = (1500, 2000) if small else (6000, 8000)
    masks = {name: np.zeros((height, width), np.uint8) for name in ("five small holes", "a diagonal scratch")}
    for share in 0.1, 0.3, 0.5, 0.7, 0.9:
        cv2.circle(masks["five small holes"], (int(share * width), int(share * height)), 32, (255,), -1)
    cv2.line(masks["a diagonal scratch"], (0, 0), (width, height), (255,), 4)
    for name, mask in masks.items():
        cv2.imwrite(str(folder / f"{name}.png"), mask)
    for ending in "jpg", "png":
        source, output = folder / f"scan.{ending}", folder / f"out.{ending}"
        cv2.imwrite(str(source), scan(height, width, 0))
        baseline = measure("-c", READ_AND_WRITE, source, output, *filter(None, [model]))
        print(f"{width}x{height} {ending}: starting, reading and writing take {baseline.seconds:.2f} s.")
        for name in masks:
            cost = fill(source, folder / f"{name}.png", output, model)
            print(f"  {name} adds {cost.since(baseline)}. Target: 3 s, 1.5 GB.")


def log(folder: Path, model: str | None, small: bool) -> None:
    options = (["--model", model] if model else []) + (["--rows=300", "--patchmatch-rows=100"] if small else [])
    subprocess.run([sys.executable, Path(__file__).with_name("logs.py"), "fill", *options], check=True)
    print("Targets: 10 times as fast, at most 12 times the time, 6 GB.")


JOBS = {job.__name__: job for job in (boards, large, log)}


@click.command(help=__doc__)
@click.argument("jobs", nargs=-1, type=click.Choice(list(JOBS)))
@click.option("--model", help="[default: the default model]")
@click.option("--small", is_flag=True, help="Small inputs, to try the script; the targets do not apply.")
def main(jobs: tuple[str, ...], model: str | None, small: bool) -> None:
    for name in jobs or JOBS:
        with TemporaryDirectory() as folder:
            JOBS[name](Path(folder), model, small)
        sys.stdout.flush()


if __name__ == "__main__":
    main()
