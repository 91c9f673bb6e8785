from pathlib import Path
from typing import Any

import click

from inpaintkit.cli import _options
from inpaintkit.cli._progress import exit_on_failures, reporting

EXAMPLES = """\b
Examples:
  inpaintkit fill photo.png --mask scratch.png -o clean.png
  inpaintkit fill boards/ --mask labels/ --classes Dead_Knot --grow 8 -o clean/
  inpaintkit fill well.dlis --channel FMI_DYN --check -o filled.dlis
"""


@click.command("fill", epilog=EXAMPLES)
@_options.of_files
@click.option("--mask", type=click.Path(), help="A mask (white is the hole), a label file, or a folder of either.")
@click.option("--invert-mask", is_flag=True, help="White means keep.")
@click.option("--find", metavar="FINDER", help="Find the hole, with a finder that `list` shows or a folder.")
@_options.sensitivity
@_options.grow
@click.option("--classes", multiple=True, metavar="A,B", help="The labels to fill, by name or number. [default: all]")
@click.option("--nodata", metavar="VALUE", help="The value or colour of missing pixels: -32768, 223,239,239 or white.")
@click.option("--wrap", type=click.Choice(["x", "y", "xy", "none"]), help="Edges that join. [default: x for logs]")
@click.option("--channel", multiple=True, metavar="NAME", help="The image or images of a log to fill.")
@_options.domain
@_options.of_domains
@click.option("--ignore", type=click.Path(), metavar="MASK", help="Pixels that the fill may not see or copy.")
@click.option("--source", type=click.Path(), metavar="MASK", help="The only pixels that the fill may copy.")
@click.option("--guide", metavar="MODEL", help="Let this model lay the hole out, and --model give it texture.")
@click.option("--uncertainty", type=click.Path(), metavar="FILE", help="Write each pixel's expected error.")
@click.option("--preview", type=click.Path(), metavar="FILE", help="Draw before and after.")
@click.option("--check", is_flag=True, help="Hide some known pixels, fill them and print the error.")
def command(**given: Any) -> None:
    """Fill the holes in pictures and the gaps in borehole logs.

    An INPUT is a file or a folder of files. Without --mask, the missing pixels are the hole. With several files, one
    that fails does not stop the rest, and the same command goes on after an interruption.
    """
    fill_all(**given)


def fill_all(inputs: tuple[Path, ...], output: str, together: bool, **given: Any) -> None:
    from inpaintkit.batch import Batch, fill_file, fill_files

    options = _options.set_among(given)
    with reporting("Filling") as progress:
        if len(inputs) > 1 or inputs[0].is_dir():
            batch = fill_files(inputs, output, together=together, progress=progress, **options)
        else:
            batch = Batch([fill_file(inputs[0], output, progress=progress, **options)])
    for result in batch.results:
        click.echo(f"{', '.join(map(str, result.outputs))}: {result.filled:,} pixels filled")
        for check in result.checks:
            click.echo(check)
    exit_on_failures(batch)
