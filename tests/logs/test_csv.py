import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from inpaintkit import files, fill_file, fill_files, inpaint
from inpaintkit_plugins.borehole.formats import table

NAMES = ["DEPTH", *(f"Amp {number}" for number in range(16))]
DEPTHS = [f"{1500 + row / 8:.3f}" for row in range(48)]


@pytest.fixture
def cells(beds):
    values, gaps = beds(columns=16)
    return np.where(gaps, "-9999", np.char.mod("%.4f", values)).tolist()


def join(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def wide(cells, header=(NAMES,)):
    return join([*header, *([depth, *row] for depth, row in zip(DEPTHS, cells, strict=True))])


def long(cells):
    rows = [["A 1 2", depth, 80 + index, cell] for index, depth in enumerate(DEPTHS) for cell in cells[index]]
    return join([["well", "TDEP", "GR", "AMP"], ["", "m", "API", "dB"], *rows])


def long_by_azimuth(cells):
    rows = [[column * 22.5, depth, cells[row][column]] for column in range(16) for row, depth in enumerate(DEPTHS)]
    return join([["Azimuth (deg)", "Depth (m)", "AMP"], *rows[100:], *rows[:100]])


LAYOUTS = {
    "wide": wide,
    "units row": lambda cells: wide(cells, [NAMES, ["m"] + ["dB"] * 16]),
    "no header": lambda cells: wide(cells, []),
    "no header or depth": join,
    "degrees": lambda cells: wide(cells, [["MD", *(np.arange(16) * 22.5)]]),
    "data frame": lambda cells: wide(cells, [["", *range(16)]]),
    "degrees beside other curves": lambda cells: join(
        [["", "GR", "TVD", "DEPTH", *range(180, 540, 10)[:16], "CALI"]]
        + [[row, 80 + row % 7, 900 + row, DEPTHS[row], *cells[row], 8.5] for row in range(48)]
    ),
    "row numbers and two depths": lambda cells: join(
        [row, depth, 1400 - abs(row - 20) / 8, *cells[row]] for row, depth in enumerate(DEPTHS)
    ),
    "depth last": lambda cells: join([*row, depth] for depth, row in zip(DEPTHS, cells, strict=True)),
    "bare data frame": lambda cells: join(
        [["", *range(17)], *([row, depth, *cells[row]] for row, depth in enumerate(DEPTHS))]
    ),
    "long with row numbers": lambda cells: join(
        [["", "DEPTH", "AMP"], *([row, DEPTHS[row // 16], cells[row // 16][row % 16]] for row in range(768))]
    ),
    "one name": lambda cells: wide(cells, [["Depth", *["AMP"] * 16]]),
    "long": long,
    "long by azimuth": long_by_azimuth,
}
FORMS = {
    "clean": str,
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', text),
    "tabs, BOM and CRLF": lambda text: "\ufeff" + text.replace(",", "\t").replace("\n", "\r\n"),
    "title and empty rows": lambda text: "Well A-1, run 2\n\n" + text.replace("\n", "\n,,\n", 5) + "\n\n",
    "quoted and upper case": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text).upper(),
    "trailing separators": lambda text: text.replace("\n", ",\n").replace(",", ", "),
    "code fence": lambda text: f"```csv\n{text}```\n",
    "typographic minus": lambda text: text.replace("-", "\u2212"),
    "empty cells": lambda text: text.replace("-9999", ""),
    "words for null": lambda text: text.replace("-9999", "#N/A", 20).replace("-9999", "NaN"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_and_form_holds_the_same_image_and_is_patched_in_place(
    layout, form, cells, beds, tmp_path, monkeypatch
):
    monkeypatch.setattr(table, "BLOCK", 2000)
    values, gaps = beds(columns=16)
    source, output = tmp_path / "well.csv", tmp_path / "filled.csv"
    source.write_bytes(FORMS[form](LAYOUTS[layout](cells)).encode())

    document = files.read(source)
    [raster] = document.rasters
    document.write(output, [values + gaps * 1e-6])

    assert np.array_equal(raster.missing, gaps)
    assert np.array_equal(raster.values[~gaps], values[~gaps])
    assert raster.wrap == "x"
    assert layout == "no header or depth" or raster.depths.tolist() == list(map(float, DEPTHS))
    whole = FORMS[form](LAYOUTS[layout](np.char.mod("%.4f", values).tolist()))
    assert re.sub(b'[" ]', b"", output.read_bytes()) == re.sub('[" ]', "", whole).encode()


@given(
    arrays(float, (5, 8), elements=st.floats(-900, 1e12, allow_subnormal=False), fill=st.nothing()),
    arrays(bool, (5, 8)),
    st.sampled_from([",", ";", "\t", " ", "|"]),
)
def test_measured_text_survives_any_values(tmp_path_factory, values, gaps, separator):
    folder = tmp_path_factory.mktemp("csv")
    rows = [[row, *map(repr, line)] for row, line in enumerate(np.where(gaps, -999.25, values).tolist())]
    (folder / "in.csv").write_text(join([NAMES[:9], *rows]).replace(" ", "").replace(",", separator))
    document = files.read(folder / "in.csv")
    document.write(folder / "out.csv", [np.where(gaps, 3.0, values)])
    written = np.array([line.split(separator.strip() or None) for line in (folder / "out.csv").open()][1:])[:, 1:]
    assert [cell.strip() for cell in written[~gaps]] == list(map(repr, values[~gaps].tolist()))
    assert (written[gaps].astype(float) == 3).all()


@pytest.mark.parametrize("seed", range(12))
def test_no_null_or_index_column_affects_a_fill(seed, read, tmp_path):
    random, rows = np.random.default_rng(seed), np.arange(60)
    values = random.normal(50, 2, (60, 36)).round(2)
    gaps = np.broadcast_to((np.arange(36) - random.choice([0, 32, 11])) % 36 < 4, values.shape)
    curves = [rows, (1500 + rows / 3).round(), 20.5 + rows, 980 - rows * 0.15, np.full(60, 2100), 700 + rows % 40]
    indices = [curves[each] for each in random.permutation(6)[: 1 + seed % 3]]
    null = [-999, -999.25, -9999, -999.99, -99999, -32768, 1e30, 9999, -500, np.nan, -1e38, -99][seed]
    np.savetxt(tmp_path / "well.csv", np.column_stack([*indices, np.where(gaps, null, values)]), "%.10g", ",")
    fill_file(tmp_path / "well.csv", tmp_path / "out.csv", model="telea")
    filled = np.loadtxt(tmp_path / "out.csv", delimiter=",")
    assert np.array_equal(filled[:, :-36], np.column_stack(indices))
    assert np.abs(filled[:, -36:] - inpaint(values, gaps, model="telea", wrap="x")).max() < 0.006


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "cp1252", "utf-8"])
def test_a_spreadsheets_text_export_is_written_back_as_it_came(encoding, cells, beds, tmp_path):
    def export(cells):
        text = wide(cells, [["Brønn Sør"], ["Tiefe", *(f"{22.5 * step}°" for step in range(16))]])
        return ("\ufeff" * ("16" in encoding) + text.replace(",", "\t").replace("\n", "\r\n")).encode(encoding)

    values, _ = beds(columns=16)
    (tmp_path / "well.txt").write_bytes(export(cells))
    files.read(tmp_path / "well.txt").write(tmp_path / "out.txt", [values])
    assert (tmp_path / "out.txt").read_bytes() == export(np.char.mod("%.4f", values).tolist())


def test_text_files_in_a_folder_are_logs_only_if_it_holds_nothing_else(cells, tmp_path, caplog):
    (tmp_path / "well.txt").write_text(wide(cells))
    assert [each.input.name for each in fill_files(tmp_path, tmp_path / "a", model="mean").results] == ["well.txt"]
    Image.new("L", (20, 20)).save(tmp_path / "board.png")
    (tmp_path / "board.txt").write_text("0 .5 .5 .2 .2")
    batch = fill_files(tmp_path, tmp_path / "b", tmp_path, model="mean")
    assert ([each.input.name for each in batch.results], batch.failures) == (["board.png"], {})
    assert "unless given by name: well.txt." in caplog.text


@pytest.mark.parametrize("suffix", [".tif", ".npy"])
def test_a_log_may_be_written_as_an_array_with_its_nulls_as_nan(suffix, cells, beds, read, tmp_path):
    values, gaps = beds(columns=16)
    cells[3] = ["-1"] * 16
    (tmp_path / "well.csv").write_text(wide(cells))
    output = fill_file(tmp_path / "well.csv", tmp_path / f"out{suffix}", model="telea", nodata=-1).output
    raster, rows = read(output), np.arange(48) != 3
    assert np.isnan(raster.values[3]).all()
    assert raster.missing.sum() == 16
    assert np.array_equal(raster.values[rows][~gaps[rows]], values[rows][~gaps[rows]])
    other = fill_file(output, tmp_path / ("again.npy" if suffix == ".tif" else "again.tif"), model="telea").output
    assert np.array_equal(read(other).values, raster.values, equal_nan=True)


def test_a_small_positive_fill_is_not_rounded_to_zero(cells, beds, read, tmp_path):
    values, gaps = beds(columns=16)
    (tmp_path / "in.csv").write_text(wide(cells))
    files.read(tmp_path / "in.csv").write(tmp_path / "out.csv", [np.where(gaps, 2e-6, values)])
    assert (read(tmp_path / "out.csv").values[gaps] == 2e-6).all()


def test_the_command_fills_two_images_of_a_long_table(cells, fill, read, refusal, tmp_path):
    rows = [[depth, cell, cell] for depth, row in zip(DEPTHS, cells, strict=True) for cell in row]
    (source := tmp_path / "well.csv").write_text(join([["MD", "AMP", "TT"], *rows]))
    assert "AMP, TT" in refusal(source)
    output, _ = fill(source, "--channel", "TT,AMP")
    assert not read(output, "AMP").missing.any()
    assert np.array_equal(read(output, "AMP").values, read(output, "TT").values)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda cells: wide(cells) + "Total,3\n", "Line 50 has 2 values, not 17"),
        (lambda cells: wide(cells).replace(cells[0][5], "oops", 1), "Line 2 holds 'oops'"),
        (lambda cells: wide(cells).replace(DEPTHS[0], "#REF!"), "Line 2 holds '#REF!'"),
        (lambda cells: wide(cells).replace(",", ";").replace(".", ",").replace("\n1", "\n1."), "thousands separator"),
        (lambda cells: wide(cells).replace(",-9999", "", 1), "Line 2 has 16 values"),
        (lambda cells: wide(cells).replace(cells[9][5], '"2,345"', 1), "both commas"),
        (lambda cells: re.sub(r"\n1([\d.]+)", r'\n"1,\1"', wide(cells)), "thousands separator"),
        (lambda cells: long(cells).replace("A 1 2,1500.000,80,-9999\n", "", 1), "Depth 1500 has 15 rows, not 16"),
        (lambda cells: join([["DEPTH", "GR", "RHOB"], *([depth, 1, 2] for depth in DEPTHS)]), "no image"),
        (lambda cells: wide(cells).encode("utf-16-le").decode("latin-1"), "UTF-16"),
        (lambda cells: "DEPTH,AMP\n", "no table"),
    ],
)
def test_what_is_damaged_or_ambiguous_is_named(spoil, cause, cells, refusal, tmp_path):
    (tmp_path / "well.csv").write_bytes(spoil(cells).encode("latin-1"))
    assert cause in refusal(tmp_path / "well.csv")
