"""What a command that works through files shows meanwhile, and at the end."""

import logging
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from inpaintkit.batch import Batch


@contextmanager
def reporting(title: str) -> Iterator[Callable[[float, int], None]]:
    with _progress_bar(title) as progress, _messages_with_file_names():
        yield progress


def exit_on_failures(batch: Batch) -> None:
    if batch.failures:
        total = len(batch.failures) + len(batch.results) + len(batch.skipped)
        raise click.ClickException(f"{len(batch.failures)} of {total} files failed, as named above.")


@contextmanager
def _progress_bar(title: str) -> Iterator[Callable[[float, int], None]]:
    """A bar on a terminal; elsewhere, a line every ten seconds."""
    if not sys.stderr.isatty():
        last = monotonic()

        def print_line(done: float, total: int) -> None:
            nonlocal last
            if monotonic() - last > 10:
                last = monotonic()
                click.echo(f"{title}: {done / total:.0%}", err=True)

        yield print_line
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def _messages_with_file_names() -> Iterator[None]:
    """In a batch, a message says which file it is about, unless it is logged with `once` as true of all."""
    from inpaintkit.batch.many import current_file

    said = Counter[str]()

    def name(record: logging.LogRecord) -> bool:
        message, source = record.getMessage(), current_file.get()
        if getattr(record, "once", False):
            said[message] += 1
            return said[message] == 1
        if source and source.name not in message:
            record.msg, record.args = f"{source}: {message}", ()
        return True

    handlers = logging.getLogger("inpaintkit").handlers
    for handler in handlers:
        handler.addFilter(name)
    try:
        yield
    finally:
        for handler in handlers:
            handler.removeFilter(name)
