from pathlib import Path
from typing import Any

import click

from inpaintkit.cli import _options
from inpaintkit.cli._progress import exit_on_failures, reporting


@click.command("find", epilog="Example: inpaintkit find wood scans/ -o masks/")
@click.argument("find", metavar="FINDER")
@_options.inputs
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), help="A folder for the masks.")
@_options.sensitivity
@_options.grow
@_options.max_megapixels
@_options.overwrite
def command(inputs: tuple[Path, ...], output: Path, **given: Any) -> None:
    """Mark defects: write a mask for each picture, and finds.csv.

    FINDER is a name that `list` shows, or the folder of one that you trained. Review or edit the masks, then give their
    folder to `fill` as --mask.
    """
    from inpaintkit.batch.finds import write_finds
    from inpaintkit.fill import Options

    with reporting("Finding") as progress:
        batch = write_finds(inputs, output, Options(**_options.set_among(given)), progress)
    for result in batch.results:
        click.echo(f"{result.output}: {result.filled:,} pixels marked")
    exit_on_failures(batch)
