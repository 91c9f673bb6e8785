from typing import Any

import click

from inpaintkit.cli import _options
from inpaintkit.cli.fill import fill_all


@click.command("tile", epilog="Example: inpaintkit tile colour.png normal.png height.tif --together -o tiled/")
@_options.of_files
@click.option("--wrap", type=click.Choice(["x", "y", "xy"]), default="xy", show_default=True, help="Edges to join.")
def command(**given: Any) -> None:
    """Make pictures repeat with no seam."""
    fill_all(domain="tile", **given)
