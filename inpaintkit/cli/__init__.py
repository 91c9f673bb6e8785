"""The `inpaintkit` command. A command imports what it computes with only when it runs, so `--help` is instant."""

import logging
import re
import sys
from importlib import import_module
from io import TextIOWrapper
from pkgutil import iter_modules
from typing import Any

import click

from inpaintkit import __version__, registry
from inpaintkit.errors import InpaintError, suggestion

_BUILT_IN = [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]


def _with_flags(message: str, ctx: click.Context) -> str:
    """Messages name options as Python's keywords, which read here as the running command's flags."""
    name = ctx.invoked_subcommand
    command = _Commands().get_command(ctx, name) if name else ctx.command
    flags = {option.name: max(option.opts, key=len) for option in command.params if isinstance(option, click.Option)}

    def flag(match: re.Match[str]) -> str:
        keyword, value = match[1], "" if match[2] in (None, "True") else " " + match[2].strip('"')
        return flags[keyword] + value if keyword in flags else match[0]

    return re.sub(r"`(\w+)(?:=([^`]+))?`", flag, message)


class _Stderr(logging.Handler):
    def __init__(self, ctx: click.Context) -> None:
        super().__init__()
        self.ctx = ctx

    def emit(self, record: logging.LogRecord) -> None:
        # sys.stderr is looked up now, as a progress bar redirects it.
        print(_with_flags(self.format(record), self.ctx), file=sys.stderr)


class _Commands(click.Group):
    """Each public module of this package is the command of its name. Plugins add more."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_BUILT_IN + registry.names("command"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name in _BUILT_IN:
            return import_module(f"{__name__}.{cmd_name}").command
        if cmd_name not in registry.names("command"):
            raise click.ClickException(f"No command '{cmd_name}'. {suggestion(cmd_name, self.list_commands(ctx))}")
        return registry.find("command", cmd_name).load()

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):  # a table's arrows or a file's name must not fail in a narrow encoding
            if isinstance(stream, TextIOWrapper):
                stream.reconfigure(errors="replace")
        logger, handler = logging.getLogger("inpaintkit"), _Stderr(ctx)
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
            raise click.ClickException(_with_flags(str(error), ctx)) from error
        finally:
            logger.removeHandler(handler)


@click.group(cls=_Commands, epilog="Example: inpaintkit fill board.png --mask knots.png -o clean.png")
@click.version_option(__version__)
def main() -> None:
    """Fill holes in pictures and borehole logs; train and compare inpainting models."""
