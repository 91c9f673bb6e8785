import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from inpaintkit import files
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
        (lambda cells: wide(cells).encode("utf-16").decode("latin-1"), "UTF-16"),
        (lambda cells: "DEPTH,AMP\n", "no table"),
    ],
)
def test_what_is_damaged_or_ambiguous_is_named(spoil, cause, cells, refusal, tmp_path):
    (tmp_path / "well.csv").write_bytes(spoil(cells).encode("latin-1"))
    assert cause in refusal(tmp_path / "well.csv")
