"""`inpaintkit dips`."""

from contextlib import ExitStack
from pathlib import Path

import click

from inpaintkit import InpaintError

FILE = click.Path(dir_okay=False, path_type=Path)
PREVIEWS = (".png", ".jpg", ".jpeg", ".pdf", ".svg")


@click.command(epilog="Example: inpaintkit dips well.dlis --channel FMI_DYN --diameter 8.5in -o dips.csv")
@click.argument("log", type=FILE)
@click.option("-o", "--output", type=FILE, required=True, help="The CSV file to write.")
@click.option("--diameter", metavar="LENGTH", help="The hole's, such as 8.5in or 216mm. It gives the dip angle.")
@click.option("--beds", is_flag=True, help="Pick the bedding too.")
@click.option("--channel", metavar="NAME", help="Which image of a file that holds several.")
@click.option("--depth", metavar="TOP:BASE", help="Pick only in this interval.")
@click.option("--nodata", metavar="VALUE", help="The value or colour of the gaps.")
@click.option("--degrees", type=click.FloatRange(120, 360), default=360, help="How much of the circle the log spans.")
@click.option("--preview", type=FILE, help="Draw the picks over the log, in this file.")
@click.option("--overwrite", is_flag=True, help="Replace files that exist.")
def command(
    log: Path,
    output: Path,
    diameter: str | None,
    beds: bool,
    channel: str | None,
    depth: str | None,
    nodata: str | None,
    degrees: float,
    preview: Path | None,
    overwrite: bool,
) -> None:
    """Pick the fractures and beds of a borehole log.

    Only measured cells count, never filled ones.
    """
    from inpaintkit.interfaces import ReadOptions, Request, parse_nodata, read, replacing
    from inpaintkit_plugins.borehole import dips
    from inpaintkit_plugins.borehole.cells import parse_depth, sort_cells
    from inpaintkit_plugins.borehole.preview import draw_picks

    _require_writable(log, output, (".csv",), overwrite)
    if preview:
        _require_writable(log, preview, PREVIEWS, overwrite)
    interval = None if depth is None else parse_depth(depth)
    options = ReadOptions((channel,) if channel else (), parse_nodata(nodata))
    raster, *others = read(log, options).rasters
    if others:
        raise InpaintError(f"{log} holds several images. Pick one with `channel`.")
    width = None if diameter is None else dips.diameter_of(diameter, raster)
    cells = sort_cells(Request(raster, nodata=options.nodata), interval, "auto")
    picks = dips.pick_log(cells, beds=beds, degrees=degrees)
    with ExitStack() as stack:
        dips.write_csv(stack.enter_context(replacing(output)), dips.to_dips(picks, raster, width))
        if preview:
            draw_picks(stack.enter_context(replacing(preview)), cells, picks, degrees)
    fractures = sum(pick.kind == "fracture" for pick in picks)
    rest = f"beds: {len(picks) - fractures}" if beds else "--beds picks the bedding too"
    click.echo(f"Wrote {output}. Fractures: {fractures}; {rest}.")


def _require_writable(log: Path, path: Path, suffixes: tuple[str, ...], overwrite: bool) -> None:
    if path.suffix.lower() not in suffixes:
        raise InpaintError(f"{path} must end in {', '.join(suffixes)}.")
    if path.exists() and log.exists() and path.samefile(log):
        raise InpaintError(f"{path} is the log itself. Choose another name.")
    if path.exists() and not overwrite:
        raise InpaintError(f"{path} exists. Add `overwrite=True` to replace it.")
