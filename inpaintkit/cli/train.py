from pathlib import Path
from typing import Any

import click

from inpaintkit.cli import _options


@click.command(
    "train", epilog="Example: inpaintkit train saad --init saad --data my-boards --minutes 10 --out runs/oak"
)
@click.argument("recipe")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The run's folder.")
@click.option("--data", metavar="DATASET_OR_FOLDER", help="Train on this in place of the recipe's data.")
@_options.data_root
@click.option("--steps", type=click.IntRange(1), help="Scale the stages to this many steps in all.")
@click.option("--minutes", type=click.FloatRange(0, min_open=True), help="Scale the stages to this much training time.")
@click.option("--init", metavar="MODEL", help="Start from this model's weights.")
@click.option("--set", "overrides", metavar="KEY=VALUE", multiple=True, help="Change the recipe: stages.0.batch=4.")
@click.option("--resume", is_flag=True, help="Go on with the run in --out, by its original plan.")
@click.option("--stop-after", type=click.IntRange(1), metavar="STEPS", help="Pause after this many more steps.")
@click.option("--track", metavar="NAME", multiple=True, help="Also send scores to tensorboard, wandb, mlflow...")
@_options.device
def command(recipe: str, **options: Any) -> None:
    """Train a model from a recipe.

    RECIPE is a TOML file or a name that `list` shows. The folder that this writes works as a model in every command.
    """
    from inpaintkit.train import train

    click.echo(train(recipe, **options))
