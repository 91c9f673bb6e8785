from typing import Any

import click

from inpaintkit.cli import _options
from inpaintkit.cli.fill import fill_all


@click.command("extend", epilog="Example: inpaintkit extend oak.png --size 4096x2048 -o wide.png")
@_options.of_files
@click.option("--size", required=True, metavar="WxH", help="The new width and height, in pixels.")
@click.option("--wrap", type=click.Choice(["x", "y", "xy"]), help="New edges that are to join.")
def command(**given: Any) -> None:
    """Grow pictures to a larger size, with more of the same texture around them."""
    fill_all(**given)
