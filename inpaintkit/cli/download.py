from pathlib import Path
from typing import Any

import click


@click.command("download", epilog="Example: inpaintkit download dtd --data-root data")
@click.argument("dataset")
@click.option(
    "--data-root",
    type=click.Path(file_okay=False, path_type=Path),
    default="data",
    envvar="INPAINTKIT_DATA",
    show_default=True,
    show_envvar=True,
    help="The dataset gets a folder in here.",
)
@click.option("--split", type=click.Choice(["test", "train"]), default="test", show_default=True)
def command(dataset: str, data_root: Path, split: Any) -> None:
    """Fetch a dataset from its publisher, whose terms apply."""
    from inpaintkit.datasets import download

    click.echo(download(dataset, data_root, split))
