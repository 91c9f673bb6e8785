"""Loops that numba compiles at their first use, and keeps on disk."""

import logging
from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core import event


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    options: dict[str, Any] = {"fastmath": True, "nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(function, cache=True, **options))
    except RuntimeError:  # neither the installation nor the user's cache folder can be written
        return cast(Function, numba.njit(function, **options))


class _Notice(event.Listener):
    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith(__package__):
            self.said = True
            logging.getLogger("inpaintkit.plugins").warning("Compiling for this machine, which takes a few seconds.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())
