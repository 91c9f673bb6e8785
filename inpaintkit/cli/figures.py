from pathlib import Path
from typing import Any

import click

from inpaintkit.cli import _options


@click.command("figures", epilog="Example: inpaintkit figures tmgan --loss lbp -o stages.png")
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="A PNG, PDF or SVG file.")
@click.option("--dataset", metavar="DATASET_OR_FOLDER", help="Where the pictures come from. [default: the embedded]")
@_options.data_root
@_options.protocol
@click.option("--size", type=click.IntRange(16), metavar="N", help="Draw N x N crops. [default: the protocol's]")
@click.option("--masks", type=click.Path(exists=True), help="Your own masks, in place of the protocol's holes.")
@click.option("--loss", "losses", multiple=True, metavar="NAME", help="Add the maps that this loss compares.")
@click.option("--limit", type=click.IntRange(1, 64), default=4, metavar="N", help="Rows of pictures. [default: 4]")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Draw other holes. [default: 0]")
@click.option("--overwrite", is_flag=True, help="Replace a file that exists.")
@_options.device
def command(**options: Any) -> None:
    """Draw a model's stages and other outputs, or several models' fills side by side.

    For a folder that `train` wrote, this adds its discriminator's map of what looks fake.
    """
    from inpaintkit.figures import draw

    click.echo(draw(**options))
