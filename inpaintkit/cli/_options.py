"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

from inpaintkit import registry

inputs = click.argument("inputs", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="INPUT...")
device = click.option("--device", metavar="NAME", help="For a network: cpu, cuda, cuda:1... [default: the best]")
domain = click.option("--domain", metavar="NAME", help="Whose rules apply; see `list`. [default: by the kind of file]")
grow = click.option("--grow", type=int, metavar="N", help="Widen the hole by N pixels.")
sensitivity = click.option("--sensitivity", type=float, metavar="0-1", help="Higher finds more. [default: 0.5]")
max_megapixels = click.option("--max-megapixels", type=float, metavar="N", help="Refuse larger files. [default: 500]")
overwrite = click.option("--overwrite", is_flag=True, help="Replace files that exist.")
data_root = click.option(
    "--data-root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    envvar="INPAINTKIT_DATA",
    show_envvar=True,
    help="A folder that holds a folder per dataset.",
)
protocol = click.option(
    "--protocol", metavar="NAME", help="Such as rectangles, strokes or strips. [default: the dataset's]"
)


def comma_separated(ctx: click.Context, param: click.Parameter, value: str | None) -> tuple[str, ...]:
    return tuple(part.strip() for part in (value or "").split(",") if part.strip())


def of_files(command: Callable[..., None]) -> Callable[..., None]:
    """What `fill`, `tile` and `extend` share."""
    options = (
        inputs,
        click.option(
            "-o", "--output", required=True, type=click.Path(), help="A file or, for several inputs, a folder."
        ),
        click.option(
            "--model", metavar="MODEL", help="A name from `inpaintkit list`, a folder, an ONNX file or org/repo."
        ),
        click.option("--seed", type=int, metavar="N", help="Another seed gives another fill. [default: 0]"),
        click.option("--samples", type=int, metavar="N", help="Write N different fills, numbered from 1."),
        click.option(
            "--together", is_flag=True, help="The inputs are maps of one material: copy all from the same places."
        ),
        click.option("--format", metavar="ENDING", help="Write png, tif... into a folder. [default: as the input]"),
        click.option("--quality", type=int, metavar="1-100", help="Of JPEG and lossy WebP. [default: 95]"),
        max_megapixels,
        overwrite,
        device,
    )
    return reduce(lambda wrapped, option: option(wrapped), reversed(options), command)


def of_domains(command: Callable[..., None]) -> Callable[..., None]:
    """The options that the installed domains declare."""
    for option in reversed([each for entry in registry.entries("domain") for each in entry.details.get("options", ())]):
        kind = click.Choice(option.type) if isinstance(option.type, tuple) else option.type
        settings: dict[str, Any] = {"is_flag": True} if kind is bool else {"type": kind, "metavar": option.metavar}
        command = click.option(f"--{option.name.replace('_', '-')}", default=None, help=option.help, **settings)(
            command
        )
    return command


def set_among(given: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value is not None}
