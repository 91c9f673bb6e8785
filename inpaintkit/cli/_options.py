"""Options that several commands share."""

from pathlib import Path

import click

device = click.option("--device", metavar="NAME", help="cpu, cuda, cuda:1, mps... [default: the best available]")
data_root = click.option(
    "--data-root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    envvar="INPAINTKIT_DATA",
    show_envvar=True,
    help="A folder that holds a folder per dataset.",
)


def comma_separated(ctx: click.Context, param: click.Parameter, value: str | None) -> tuple[str, ...]:
    return tuple(part.strip() for part in (value or "").split(",") if part.strip())
