"""What `bench` adds to the time spent in models and metrics, and how its memory changes with the dataset.

python benchmarks/harness.py overhead [--models saad,telea] [--pictures 40] [--no-lpips] [--report]
python benchmarks/harness.py memory [--pictures 100 --pictures 1000]
"""

import resource
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import click
from PIL import Image

from inpaintkit import datasets, from_pretrained
from inpaintkit.bench import bench
from inpaintkit.bench.contenders import Runner
from inpaintkit.scores import Scorer


def folder_of(count: int, folder: Path) -> Path:
    items = datasets.items("synthetic", "train")
    folder.mkdir()
    for number in range(count):
        Image.fromarray(items[number * 7 % len(items)].load().values).save(folder / f"{number}.jpg", quality=90)
    return folder


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--models", default="tmgan,saad,ce", show_default=True)
@click.option("--pictures", default=40, show_default=True)
@click.option("--lpips/--no-lpips", default=True)
@click.option("--report", is_flag=True, help="Also write the files of --out.")
@click.option("--cpu-time", is_flag=True, help="Count CPU time in place of wall time, for a busy machine.")
def overhead(models: str, pictures: int, lpips: bool, report: bool, cpu_time: bool) -> None:
    """Imports and the loading of the models are not counted."""
    clock, spent = time.process_time if cpu_time else time.perf_counter, Counter[str]()

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            started = clock()
            result = function(*arguments, **options)
            spent[name] += clock() - started
            return result

        return call

    with TemporaryDirectory() as scratch:
        loaded, data = [from_pretrained(name) for name in models.split(",")], folder_of(pictures, Path(scratch, "data"))
        bench(loaded[0], data, limit=1, lpips=lpips, out=Path(scratch, "first") if report else None)
        with (
            patch.object(Runner, "fill", timed("models", Runner.fill)),
            patch.object(Scorer, "measure", timed("metrics", Scorer.measure)),
        ):
            timed("all", bench)(loaded, data, lpips=lpips, out=Path(scratch, "out") if report else None)
    added = spent["all"] / (spent["models"] + spent["metrics"]) - 1
    click.echo(f"models {spent['models']:.1f} s, metrics {spent['metrics']:.1f} s, the harness adds {added:.1%}")


@main.command()
@click.option("--pictures", multiple=True, default=(100, 1000), show_default=True)
def memory(pictures: tuple[int, ...]) -> None:
    """The process's peak after each run, on Linux. LPIPS is left out, as its larger peak would hide any growth."""
    for count in (min(pictures), *sorted(pictures)):  # the first run also pays for the imports
        with TemporaryDirectory() as scratch:
            bench("mean", folder_of(count, Path(scratch, "data")), lpips=False, out=Path(scratch, "out"))
        click.echo(f"{count} pictures: peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB")


if __name__ == "__main__":
    main()
