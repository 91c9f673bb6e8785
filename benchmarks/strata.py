"""The figures of docs/boreholes.md.

python benchmarks/strata.py accuracy DATA/borehole
python benchmarks/strata.py crossings
python benchmarks/strata.py dips
python benchmarks/strata.py speed [--rows 50000 --rows 500000]
python benchmarks/strata.py figure docs/strata.jpg
"""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2
import numpy as np

from inpaintkit import inpaint
from inpaintkit.interfaces import ReadOptions, Request, parse_nodata, read
from inpaintkit_plugins.borehole.cells import sort_cells
from inpaintkit_plugins.borehole.crossings import bridged, kept_contrast
from inpaintkit_plugins.borehole.picks import find_picks
from inpaintkit_plugins.borehole.walls import Wall, fractured_wall, pad_gaps

WHOLE = {
    "Optical": "test/alt1-obi_33.0-36.0m.png",
    "Acoustic": "test/alt1-atv_106.5-109.5m.png",
    "LWD resistivity": "test/48-19a-C2-lwdres_13375-13477ft.png",
}
GAPPED = {
    "FMI array": ("logs/fmi_geotopodiff_y001920-002304.npy", None, "none"),
    "Six pads, 1": ("logs/sixpad_fpemgan_1.png", "223,239,239", "x"),
    "Six pads, 2": ("logs/sixpad_fpemgan_2.png", "223,239,239", "x"),
    "FORGE plot": ("logs/fmi_forge78B-32_4550-4600ft_plot.png", "white", "x"),
    "Pasca plot": ("logs/fmi_pascaA4_8505-8530ft_plot.png", "255,255,229", "x"),
    "CMI plot": ("logs/cmi_anya105_397.5-400.0m_plot.png", "white", "x"),
    "FMS scan": ("logs/fms_paper_scan.png", "white", "none"),
}
LAYOUTS = (6, 0.2), (4, 0.35), (4, 0.5)


@click.group(help=__doc__)
def main() -> None:
    pass


def real_logs(data: Path) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray | None, str]]:
    """A name, the values, the cells to hide, the real gaps and the wrap."""
    for name, file in WHOLE.items():
        values = read(data / file).rasters[0].values
        for pads, share in LAYOUTS:
            yield name, values, pad_gaps(values.shape[:2], pads, share, 100 * share), None, "x"
    for name, (file, colour, wrap) in GAPPED.items():
        raster = read(data / file, ReadOptions(nodata=parse_nodata(colour))).rasters[0]
        cells = sort_cells(Request(raster, nodata=parse_nodata(colour)), None, "linear")
        hidden = np.zeros_like(cells.missing)
        for row, gaps in zip(hidden, cells.missing, strict=True):
            for left, right in np.flatnonzero(np.diff(gaps, prepend=True, append=True)).reshape(-1, 2):
                margin = round(0.3 * (right - left))
                row[left + margin : right - margin] = right - left >= 10
        yield name, np.atleast_3d(raster.values)[..., :3], hidden & cells.measured, ~cells.measured, wrap


def detail(values: np.ndarray, cells: np.ndarray) -> float:
    grey = values.mean(axis=2)
    return float(np.abs(grey - cv2.GaussianBlur(grey, (0, 0), 1))[cells].mean())


@main.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
def accuracy(data: Path) -> None:
    """PSNR in the hidden cells over that of `linear`, the grain of `strata`, and its true over its expected error."""
    click.echo("| Log | `strata-smooth`, dB | `strata`, dB | Grain | Error over uncertainty |\n" + "| --- " * 5 + "|")
    table: dict[str, list[list[float]]] = {}
    for name, values, hidden, gaps, wrap in real_logs(data):
        options, truth = {"wrap": wrap, "ignore": gaps, "domain": "picture"}, np.float32(np.atleast_3d(values))
        grained, expected = inpaint(values, hidden, model="strata", return_uncertainty=True, **options)
        fills = [*(inpaint(values, hidden, model=model, **options) for model in ("linear", "strata-smooth")), grained]
        misses = [(np.atleast_3d(fill) - truth)[hidden] for fill in fills]
        gains = [10 * np.log10(np.mean(misses[0] ** 2) / np.mean(miss**2)) for miss in misses[1:]]
        inner = hidden if gaps is None else hidden & (cv2.dilate(np.uint8(gaps), np.ones((9, 9))) == 0)
        grain = detail(np.float32(np.atleast_3d(grained)), inner) / detail(truth, inner)
        table.setdefault(name, []).append([*gains, grain, np.abs(misses[2]).mean() / expected[hidden].mean()])
    means = {name: np.mean(layouts, axis=0) for name, layouts in table.items()}
    for name, figures in {**means, "Mean": np.mean([*means.values()], axis=0)}.items():
        click.echo("| {} | {:+.2f} | {:+.2f} | {:.2f} | {:.2f} |".format(name, *figures))


def walls(count: int) -> Iterator[tuple[Wall, np.ndarray]]:
    """Walls of 512 x 360 with five fractures, and 30% of gaps between four or six pads, half of them drifting."""
    for number in range(count):
        rng = np.random.default_rng([2, number])
        wall = fractured_wall(rng)
        yield wall, pad_gaps(wall.values.shape, 4 + number % 2 * 2, 0.3, rng.uniform(0, 90), number // 2 % 2 * 0.05)


@main.command()
@click.option("--models", default="linear,strata-smooth,strata", show_default=True)
@click.option("--count", default=20, show_default=True)
def crossings(models: str, count: int) -> None:
    """Then each fracture is cut short under two pads, and the gaps beyond its ends are searched for it.

    It is drawn on if any third of such a gap shows a quarter of its contrast.
    """
    for model in models.split(","):
        whole, beyond = [], []
        for wall, gaps in walls(count):
            traces = [fracture.rows for fracture in wall.fractures]
            fill = inpaint(wall.values, gaps, model=model, wrap="x")
            whole += [*bridged(kept_contrast(fill, wall.values, wall.unbroken, gaps, traces))]
            clear = np.flatnonzero(cv2.dilate(np.uint8(gaps), np.ones((1, 7))).max(axis=0) == 0)
            if len(clear):
                start, stop = clear[[len(clear) // 8, len(clear) // 2]]
                absent = (np.arange(360) >= start) & (np.arange(360) < stop)
                fill = inpaint(np.where(absent, wall.unbroken, wall.values), gaps, model=model, wrap="x")
                beyond += [*(kept_contrast(fill, wall.values, wall.unbroken, gaps & absent, traces).max(axis=1) > 0.25)]
        click.echo(f"{model}: {sum(whole)} of {len(whole)} bridged; {sum(beyond)} of {len(beyond)} drawn on")


def pole(cosine: float, sine: float) -> np.ndarray:
    normal = np.array([cosine, sine, 360 / (2 * np.pi)])
    return normal / np.linalg.norm(normal)


@main.command()
@click.option("--count", default=60, show_default=True)
def dips(count: int) -> None:
    """A fracture is found if a pick's plane is within 2 degrees and 4 rows of it. Then the fractures are taken out."""
    found, fractures, picked, false, rows = 0, 0, 0, 0, 0
    for wall, gaps in walls(count):
        picks = find_picks(wall.values, ~gaps)
        for fracture in wall.fractures:
            tilt = 360 / (2 * np.pi) * np.tan(np.radians(fracture.dip)) * np.exp(1j * np.radians(fracture.azimuth))
            near = (pole(pick.cosine, pick.sine) for pick in picks if abs(pick.row - fracture.depth) < 4)
            found += any(other @ pole(tilt.real, tilt.imag) > np.cos(np.radians(2)) for other in near)
        fractures, picked = fractures + len(wall.fractures), picked + len(picks)
        false, rows = false + len(find_picks(wall.unbroken, ~gaps)), rows + len(gaps)
    click.echo(f"{found} of {fractures} found, among {picked} picks; {false} false picks in {rows:,} unfractured rows")


@main.command()
@click.option("--rows", multiple=True, default=(50_000,), show_default=True)
@click.option("--model", default="strata", show_default=True)
def speed(rows: tuple[int, ...], model: str) -> None:
    """The whole command, on a NumPy log of 360 columns with 30% of drifting gaps. A short run first compiles."""
    piece = np.vstack([wall.values for wall, _ in walls(10)])
    for length in (300, *rows):
        with TemporaryDirectory() as folder:
            source, output = f"{folder}/log.npy", f"{folder}/filled.npy"
            log = np.lib.format.open_memmap(source, "w+", np.float32, (length, 360))
            for top in range(0, length, len(piece)):  # a child's peak memory starts from this process's
                part = piece[: length - top]
                log[top : top + len(part)] = np.where(pad_gaps(part.shape, 4, 0.3, 0.01 * top, 0.01), np.nan, part)
            del log
            command = [sys.executable, "-m", "inpaintkit", "fill", source, "-o", output, "--wrap", "x"]
            started = time.perf_counter()
            _, status, used = os.wait4(os.spawnv(os.P_NOWAIT, sys.executable, [*command, "--model", model]), 0)
            if status:
                raise click.ClickException("The fill failed.")
            if length in rows:
                wall, cpu = time.perf_counter() - started, used.ru_utime + used.ru_stime
                click.echo(f"{length:,} x 360: {wall:.1f} s, {cpu:.1f} s of CPU, {used.ru_maxrss / 1e6:.2f} GB")


@main.command()
@click.argument("output", type=click.Path(path_type=Path))
def figure(output: Path) -> None:
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    wall, gaps = list(walls(3))[-1]
    fill, error = inpaint(wall.values, gaps, model="strata", wrap="x", return_uncertainty=True)
    panels = {
        "Measured": np.where(gaps, np.nan, wall.values),
        "linear": inpaint(wall.values, gaps, model="linear", wrap="x"),
        "strata": fill,
        "The whole wall": wall.values,
        "Uncertainty, times 8": 8 * error,
    }
    sheet, palette = Figure(figsize=(15, 4.5), layout="constrained"), colormaps["afmhot"].with_extremes(bad="#8cbfd9")
    for axes, (title, values) in zip(sheet.subplots(1, len(panels)), panels.items(), strict=True):
        axes.imshow(values, cmap=palette, vmin=0, vmax=0.95)
        axes.set_title(title)
        axes.set_axis_off()
    sheet.savefig(output, dpi=110)


if __name__ == "__main__":
    main()
