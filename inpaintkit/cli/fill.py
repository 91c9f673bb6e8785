import logging
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import Any

import click

from inpaintkit.cli import _options

EXAMPLES = """\b
Examples:
  inpaintkit fill photo.png --mask scratch.png -o clean.png
  inpaintkit fill boards/ --mask labels/ --classes Dead_Knot --grow 8 -o clean/
  inpaintkit fill well.dlis --channel FMI_DYN --check -o filled.dlis
"""


@click.command("fill", epilog=EXAMPLES)
@click.argument("inputs", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="INPUT...")
@click.option("-o", "--output", required=True, type=click.Path(), help="A file or, for several inputs, a folder.")
@click.option("--mask", type=click.Path(), help="A mask (white is the hole), a label file, or a folder of either.")
@click.option("--model", metavar="MODEL", help="A name from `inpaintkit list`, a folder, an ONNX file or org/repo.")
@click.option("--invert-mask", is_flag=True, help="White means keep.")
@click.option("--grow", type=int, metavar="N", help="Widen the hole by N pixels.")
@click.option("--classes", multiple=True, metavar="A,B", help="The labels to fill, by name or number. [default: all]")
@click.option("--nodata", metavar="VALUE", help="The value or colour of missing pixels: -32768, 223,239,239 or white.")
@click.option("--wrap", type=click.Choice(["x", "y", "xy", "none"]), help="Edges that join. [default: x for logs]")
@click.option("--channel", multiple=True, metavar="NAME", help="The image or images of a log to fill.")
@click.option("--depth", metavar="TOP:BASE", help="Fill only this interval of a log.")
@click.option("--min-measured", type=float, metavar="SHARE", help="Emptier rows of a log stay null. [default: 0.15]")
@click.option("--scale", type=click.Choice(["auto", "log", "linear"]), help="Fill a log on this scale.")
@click.option("--uncertainty", type=click.Path(), metavar="FILE", help="Write each pixel's expected error.")
@click.option("--preview", type=click.Path(), metavar="FILE", help="Draw before and after.")
@click.option("--check", is_flag=True, help="Hide some known pixels, fill them and print the error.")
@click.option("--format", metavar="ENDING", help="Write png, tif... into a folder. [default: as the input]")
@click.option("--quality", type=int, metavar="1-100", help="Of JPEG and lossy WebP. [default: 95]")
@click.option("--max-megapixels", type=float, metavar="N", help="Refuse larger files. [default: 500]")
@click.option("--overwrite", is_flag=True, help="Replace files that exist.")
@_options.device
def command(inputs: tuple[Path, ...], output: str, **given: Any) -> None:
    """Fill the holes in pictures and the gaps in borehole logs.

    An INPUT is a file or a folder of files. Without --mask, the missing pixels are the hole. With several files, one
    that fails does not stop the rest, and the same command goes on after an interruption.
    """
    from inpaintkit.jobs import Batch, fill_file, fill_files

    options = {name: value for name, value in given.items() if value is not None}
    with _progress_bar() as progress, _messages_with_file_names():
        if len(inputs) > 1 or inputs[0].is_dir():
            batch = fill_files(inputs, output, progress=progress, **options)
        else:
            batch = Batch([fill_file(inputs[0], output, progress=progress, **options)])
    for result in batch.results:
        click.echo(f"{result.output}: {result.filled:,} pixels filled")
        for check in result.checks:
            click.echo(check)
    if batch.failures:
        total = len(batch.failures) + len(batch.results) + len(batch.skipped)
        raise click.ClickException(f"{len(batch.failures)} of {total} files failed, as named above.")


@contextmanager
def _progress_bar() -> Iterator[Callable[[float, int], None]]:
    """A bar on a terminal; elsewhere, a line every ten seconds."""
    if not sys.stderr.isatty():
        last = monotonic()

        def print_line(done: float, total: int) -> None:
            nonlocal last
            if monotonic() - last > 10:
                last = monotonic()
                click.echo(f"Filling: {done / total:.0%}", err=True)

        yield print_line
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Filling", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def _messages_with_file_names() -> Iterator[None]:
    """In a batch, a message says which file it is about, unless it is logged with `once` as true of all."""
    from inpaintkit.jobs.batch import current_file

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
