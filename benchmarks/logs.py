"""Time long borehole logs: reading and writing each format, and filling beside PatchMatch.

    python benchmarks/logs.py formats [--rows 50000] [--columns 360]
    python benchmarks/logs.py fill [--rows 50000] [--model MODEL]

The logs are synthetic: dipping beds with noise, and six turning pads that leave 30% gaps.
"""

import resource
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from inpaintkit import files, fill_file, from_pretrained

NULL = -999.25
ROWS = click.option("--rows", default=50_000, show_default=True)


def synthetic(rows: int, columns: int) -> np.ndarray:
    rng, log = np.random.default_rng(0), np.empty((rows, columns), np.float32)
    beds = np.repeat(rng.normal(100, 20, rows // 8 + 10), 8)
    dip = np.rint(20 + 20 * np.sin(np.arange(columns) * 2 * np.pi / columns)).astype(int)
    for top in range(0, rows, 5000):
        depth = np.arange(top, min(top + 5000, rows))[:, None]
        gaps = (np.arange(columns) * 6 / columns + depth / 2000) % 1 < 0.3
        log[top : top + 5000] = np.where(gaps, NULL, beds[depth + dip] + rng.normal(0, 3, gaps.shape))
    return log


def write_dlis(path: Path, log: np.ndarray) -> None:
    """dliswriter takes minutes over a long log, so it writes the first two rows and the rest are appended."""
    from dliswriter import DLISFile

    file = DLISFile()
    logical = file.add_logical_file()
    logical.add_origin("ORIGIN", origin_reference=1)
    channels = [logical.add_channel("TDEP", data=np.arange(2.0), units="m"), logical.add_channel("IMG", data=log[:2])]
    logical.add_frame("MAIN", channels=channels, index_type="BOREHOLE-DEPTH")
    file.write(path, output_chunk_size=2**22)
    with path.open("ab") as output:
        for row in range(2, len(log)):
            body = b"\1\0\4MAIN" + struct.pack(">Id", 0xC0000001 + row, row) + log[row].astype(">f4").tobytes() + b"\1"
            output.write(struct.pack(">HHHBB", len(body) + 8, 0xFF01, len(body) + 4, 1, 0) + body)


def write_text(path: Path, log: np.ndarray) -> None:
    names, table = [f"IMG{column}" for column in range(log.shape[1])], np.column_stack([np.arange(len(log)), log])
    if path.suffix == ".las":
        header = "\n".join(
            ["~V", "VERS. 2.0 :", "WRAP. NO :", "~C", *(f"{name}. :" for name in ["DEPT", *names]), "~A"]
        )
        np.savetxt(path, table, "%9.3f", header=header, comments="")
    elif path.stem == "wide":
        np.savetxt(path, table, "%.3f", ",", header=",".join(["DEPTH", *names]), comments="")
    else:
        with path.open("w") as output:
            output.write("DEPTH,IMG\n")
            output.writelines(f"{depth},%.3f\n" * len(row) % tuple(row.tolist()) for depth, row in enumerate(log))


@contextmanager
def timed(label: str) -> Iterator[list[float]]:
    seconds, start, start_cpu = [], time.perf_counter(), time.process_time()
    yield seconds
    seconds.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    print(f"{label:48} {seconds[0]:8.2f} s  {time.process_time() - start_cpu:8.2f} s CPU  peak so far {peak:.2f} GB")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@ROWS
@click.option("--columns", default=360, show_default=True)
@click.option("--only", multiple=True, help="log.npy, log.dlis, log.las, wide.csv or long.csv")
def formats(rows: int, columns: int, only: tuple[str, ...]) -> None:
    """Read each format; then write it with every gap filled, which includes reading the copy back."""
    writers = {"log.npy": np.save, "log.dlis": write_dlis} | dict.fromkeys(
        ["log.las", "wide.csv", "long.csv"], write_text
    )
    for name in only or writers:
        with TemporaryDirectory() as folder:
            path = Path(folder, name)
            writers[name](path, synthetic(rows, columns))
            with timed(f"read {name}, {rows} x {columns}, {path.stat().st_size / 1e6:.0f} MB"):
                document = files.read(path)
            filled = np.where(document.rasters[0].missing, 100.125, document.rasters[0].values)
            with timed(f"write {name}"):
                document.write(path.with_stem("filled"), [filled])
            del document, filled


@main.command()
@ROWS
@click.option("--model", default="strata", show_default=True)
@click.option("--patchmatch-rows", default=2500, show_default=True, help="PatchMatch is timed on this many rows.")
@click.option("--longer/--no-longer", default=True, help="Also fill a log ten times as long.")
def fill(rows: int, model: str, patchmatch_rows: int, longer: bool) -> None:
    """Fill a DLIS log of 360 columns, reading and writing included."""
    ours, patchmatch, per_row = from_pretrained(model, device="cpu"), from_pretrained("patchmatch"), []
    for method, length in [(patchmatch, patchmatch_rows), (ours, rows), (ours, 10 * rows)][: 2 + longer]:
        with TemporaryDirectory() as folder:
            write_dlis(Path(folder, "log.dlis"), synthetic(length, 360))
            with timed(f"{method.name}, {length} x 360") as seconds:
                fill_file(Path(folder, "log.dlis"), Path(folder, "filled.dlis"), model=method)
        per_row.append(seconds[0] / length)
    print(f"Per row, {ours.name} is {per_row[0] / per_row[1]:.1f} times as fast as PatchMatch.")
    if longer:
        print(f"Ten times the length takes {10 * per_row[2] / per_row[1]:.1f} times the time.")


if __name__ == "__main__":
    main()
