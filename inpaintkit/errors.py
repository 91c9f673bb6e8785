"""The one exception for a user's mistake, and helpers that word it."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class InpaintError(ValueError):
    """Bad input. The message is one line that names the cause and the cure.

    It names an option as a keyword in backticks, such as `grow` or `overwrite=True`. The command shows that as a flag.
    """


def suggestion(name: str, choices: Iterable[str]) -> str:
    """What to say after 'no such name': the likeliest choice, or all of them."""
    choices = sorted(choices)
    close = get_close_matches(name.lower(), choices, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(choices)}."


def one_line(error: BaseException) -> str:
    """A library's message, to quote in one of ours."""
    return " ".join(str(error).split())[:300]


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a library that comes with one of our extras, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InpaintError(
            f'This needs {module.partition(".")[0]}. In the inpaintkit folder, run: pip install ".[{extra}]"'
        ) from error
