import re
import textwrap

import lasio
import numpy as np
import pytest

from inpaintkit_plugins.borehole.formats import table

SECTORS = [f"ABDC{number}M" for number in range(1, 17)]


def las_text(curves, null=-999.25, wrap=False):
    """`curves` maps a name, with or without a unit after a dot, to its values."""
    rows = np.column_stack([2100 + np.arange(len(next(iter(curves.values())))) / 10, *curves.values()])
    lines = ["".join(f" {value:9.4f}" for value in row) for row in rows]
    if wrap:
        lines = [part for line in lines for part in [line[:10], *textwrap.wrap(line[10:], 70)]]
    return "\n".join(
        [
            f"~Version\n VERS. 2.0 :\n WRAP. {'YES' if wrap else 'NO'} :",
            f"~Well\n STRT.m 2100.0 :\n NULL. {null} : Null value\n WELL. Sør-1 : at 20 °C",
            "~Curve\n DEPTH.m :",
            *(f" {name if '.' in name else name + '.g/cc'} :" for name in curves),
            "~A",
            *lines,
            "",
        ]
    )


@pytest.fixture
def sectors(beds):
    values, gaps = beds(columns=16)
    return dict(zip(SECTORS, np.where(gaps, -999.25, values).T, strict=True))


def save(folder, text, encoding="utf-8"):
    (folder / "well.las").write_bytes(text.encode(encoding))
    return folder / "well.las"


def test_sectors_go_by_number_and_only_their_gaps_change(sectors, beds, fill, tmp_path):
    values, gaps = beds(columns=16)
    look_alikes = ["ABDCM", "ABDCUM", "ABDC400M", "ABDC17M.in", "ABDC3Q", *(f"RLA{number}" for number in range(6))]
    curves = dict(sorted((sectors | dict.fromkeys(look_alikes, np.full(48, -999.25))).items()))
    source = save(tmp_path, las_text(curves).replace("\n", "\r\n"), "latin-1")

    output, _ = fill(source)

    written = lasio.read(output)
    filled = np.column_stack([written[name] for name in SECTORS])
    assert np.abs(filled - values).max() < 0.1
    assert np.array_equal(filled[~gaps], values[~gaps])
    wanted = las_text(curves | dict(zip(SECTORS, filled.T, strict=True)))
    assert output.read_bytes() == wanted.replace("\n", "\r\n").encode("latin-1")


FORMS = {
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "lower case": str.lower,
    "tabs": lambda text: re.sub(r"(?<=\d) +(?=[-\d])", "\t", text),
    "comments and blank lines": lambda text: text.replace("\n 2100.3", "\n\n# run 2 ~ 1 2 3\n  \n 2100.3") + "\x1a",
    "no last line end": str.rstrip,
    "decimal commas": lambda text: re.sub(r"(?<=\d)\.(?=\d\d)", ",", text),
    "commas": lambda text: re.sub(r"(?<=\d) +(?=[-\d])", ",", text).replace("~Well", " DLM. COMMA :\n~Well"),
    "version 3": lambda text: (
        text.replace("VERS. 2.0", "VERS. 3.0").replace("~Curve", "~Log_Definition").replace("~A", "~Log_Data")
        + "~Tops_Data\nChalk 2100\n"
    ),
}


@pytest.mark.parametrize("form", [*FORMS, "wrapped"])
def test_other_forms_give_the_same_fill(form, sectors, fill, read, tmp_path, monkeypatch):
    wanted = read(fill(save(tmp_path, las_text(sectors)))[0])
    monkeypatch.setattr(table, "BLOCK", 500)
    text = las_text(sectors, wrap=True) if form == "wrapped" else FORMS[form](las_text(sectors))
    got = read(fill(save(tmp_path, text))[0])
    assert np.array_equal(got.values, wanted.values)
    assert np.array_equal(got.depths, wanted.depths)


@pytest.mark.parametrize("title", ["~Image_Data | Image_Definition", "~Image_Data", "~Log_Data[2] | Image_Definition"])
def test_version_3_may_hold_images_in_further_sections(title, sectors, beds, fill, read, tmp_path):
    values, gaps = beds(columns=16)
    gamma = {f"GR{number}.API": column for number, column in enumerate(list(sectors.values())[:8])}
    image = "~Image_Definition" + las_text(sectors).partition("~Curve")[2].replace("~A", title)
    source = save(tmp_path, FORMS["version 3"](las_text(gamma)) + image, "utf-16")
    output, _ = fill(source, "--channel", "ABDC")
    assert np.abs(read(output, "ABDC").values - values).max() < 0.1
    assert np.array_equal(read(output, "GR").missing, gaps[:, :8])
    assert "-999.2500" not in fill(source, "--channel", "ABDC,GR")[0].read_text("utf-16")


def test_every_kind_of_null_is_a_gap(sectors, read, tmp_path):
    sectors["ABDC5M"][:5] = -1, np.nan, -999.25, -9999, 77
    source = save(tmp_path, las_text(sectors, null=-1))
    assert read(source).missing[:5, 4].tolist() == [True, True, True, True, False]
    assert read(source, nodata=77).missing[:5, 4].all()


def test_a_prefix_picks_one_series(sectors, fill, read, refusal, tmp_path):
    gamma = {f"GRAS{number}M.API": values for number, values in enumerate(list(sectors.values())[:8])}
    quadrants = {f"Q_{number}": np.ones(48) for number in range(4)}
    source = save(tmp_path, las_text(sectors | gamma | quadrants))
    assert "from: ABDC, GRAS, or all" in refusal(source)
    output, _ = fill(source, "--channel", "gras")
    assert (read(output, "GRAS").missing.any(), read(output, "ABDC").missing.any()) == (False, True)
    assert read(source, "Q").values.shape == (48, 4)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:-30], "Line 74 has 14 values, not 17"),
        (lambda text: text.replace("2100.1000", "2100.1O00"), "Line 28 holds '2100.1O00'"),
        (lambda text: text.replace("ABDC7M", "SPARE"), "jump from 6 to 8"),
        (lambda text: text.replace("ABDC16M", "ABDC15M"), "15 twice"),
        (lambda text: text.partition("~A")[0], "no ~A section"),
        (lambda text: text.replace("~Well", "~"), "cannot be read as LAS"),
        (lambda text: text.partition("~A")[0] + "~A\n", "no rows"),
        (lambda text: text.replace("NO", "YES")[:-30], "does not have 17 values"),
    ],
)
def test_damage_is_named(spoil, cause, sectors, refusal, tmp_path):
    assert cause in refusal(save(tmp_path, spoil(las_text(sectors))))
