from pathlib import Path
from typing import Any

import click

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("train-finder", epilog="Example: inpaintkit train-finder boards/ --mask labels/ --out oak-finder")
@click.argument("boards", type=FOLDER)
@click.option(
    "--mask",
    required=True,
    type=click.Path(exists=True, path_type=Path),
    help="The boards' labels or masks, as for `fill`. They must mark every defect.",
)
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A new folder.")
@click.option("--clear", type=FOLDER, help="Pictures of wood with no defects, whose figure should be left alone.")
@click.option("--steps", default=1000, show_default=True, type=click.IntRange(1), help="Each takes 16 crops.")
@click.option(
    "--init",
    default="wood",
    show_default=True,
    metavar="FINDER",
    help="Start from the shipped finder, from a folder that this wrote, or from `imagenet`.",
)
@click.option(
    "--rate", default=5e-4, show_default=True, type=click.FloatRange(0, 1, min_open=True), help="Of learning."
)
@click.option("--seed", default=0, type=click.IntRange(0), help="Another seed draws other crops.")
def command(**options: Any) -> None:
    """Teach the wood finder your own labelled boards.

    The folder that this writes works in place of `wood`, in `find` and in `fill --find`.
    """
    from inpaintkit_plugins.wood.training.run import train_finder

    train_finder(**options)
    click.echo(options["out"])
