"""The `inpaintkit` command. A command imports what it computes with only when it runs, so `--help` is instant."""

import logging
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from inpaintkit import __version__
from inpaintkit.errors import InpaintError, suggestion


class _Stderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)  # looked up now: a progress bar redirects it


class _Commands(click.Group):
    """Each public module of this package is the command of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in self.list_commands(ctx):
            raise click.ClickException(f"No command '{cmd_name}'. {suggestion(cmd_name, self.list_commands(ctx))}")
        return import_module(f"{__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        logger, handler = logging.getLogger("inpaintkit"), _Stderr()
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except click.UsageError as error:
            error.ctx = None  # one line, without the usage block
            raise
        except (InpaintError, OSError) as error:
            raise click.ClickException(str(error)) from error
        finally:
            logger.removeHandler(handler)


@click.group(cls=_Commands, epilog="Example: inpaintkit fill board.png --mask knots.png -o clean.png")
@click.version_option(__version__)
def main() -> None:
    """Fill holes in pictures and borehole logs; train and compare inpainting models."""
