"""Options that several commands share."""

import gc
import sys
from importlib import import_module
from pathlib import Path

import click


def _load_torch(ctx: click.Context, param: click.Parameter, device: str | None) -> str | None:
    """A command that takes a device needs torch. Hiding its objects from the collector saves a quarter of start-up."""
    if "torch" not in sys.modules and not ctx.resilient_parsing:
        gc.disable()
        import_module("torch")
        gc.freeze()
        gc.enable()
    return device


device = click.option(
    "--device", metavar="NAME", callback=_load_torch, help="cpu, cuda, cuda:1, mps... [default: the best available]"
)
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
