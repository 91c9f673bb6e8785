from pathlib import Path
from typing import Any

import click

from inpaintkit.cli import _benchmark
from inpaintkit.cli._options import comma_separated

EXAMPLE = "Example: inpaintkit compare saad mine.toml --data dtd --data-root data --steps 2000 --seeds 3 --out fair/"


@click.command("compare", epilog=EXAMPLE)
@click.argument("recipes", nargs=-1, required=True, metavar="RECIPE...")
@click.option("--data", required=True, metavar="DATASET_OR_FOLDER", help="Train all the recipes on this.")
@click.option("--steps", required=True, type=click.IntRange(1), help="Scale each recipe to this many steps.")
@click.option("--seeds", type=click.IntRange(1), default=1, help="Runs of each recipe. [default: 1]")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="For runs and tables.")
@click.option("--init", metavar="MODEL", help="Start every run from these weights, such as a shared warm-up.")
@click.option("--set", "overrides", metavar="KEY=VALUE", multiple=True, help="Change every recipe: 'stages.*.batch=4'.")
@click.option("--models", metavar="A,B", callback=comma_separated, help="Ready models to score beside them.")
@click.option("--datasets", metavar="A,B", callback=comma_separated, help="Score on these. [default: --data]")
@_benchmark.options
def command(as_json: bool, **options: Any) -> None:
    """Train recipes on the same data, steps and seeds, then benchmark them.

    The same command goes on after an interruption. A fifth of a plain folder's files is held out to test on.
    """
    from inpaintkit.compare import compare

    _benchmark.present(compare(**options), as_json)
