"""`inpaintkit dips`."""

import csv

import numpy as np
import pytest
from PIL import Image

from inpaintkit import InpaintError, fill_file
from inpaintkit.interfaces import Raster
from inpaintkit_plugins.borehole.dips import diameter_of
from inpaintkit_plugins.borehole.picks import find_picks
from inpaintkit_plugins.borehole.walls import fractured_wall, pad_gaps


@pytest.fixture
def dips(cli, tmp_path):
    def run(log, *options):
        result = cli("dips", log, "-o", tmp_path / "dips.csv", "--overwrite", *options)
        assert result.exit_code == 0, result.output
        return list(csv.DictReader((tmp_path / "dips.csv").read_text().splitlines()))

    return run


def column(picks, name):
    return [float(pick[name]) for pick in picks]


@pytest.mark.parametrize("order", [1, -1])
def test_picks_are_in_the_depths_of_the_log_whichever_way_it_was_run(order, lined, dips, tmp_path):
    values, gaps = lined((50, 20, 40), (110, 30, 250), drift=0.1)
    table = np.column_stack([1000 + np.arange(160) / 100, np.where(gaps, -999.25, values)])
    np.savetxt(tmp_path / "well.csv", table[::order], "%.3f", ",")
    picks = dips(tmp_path / "well.csv", "--diameter", 0.4, "--preview", tmp_path / "picks.png")
    assert column(picks, "depth") == pytest.approx([1000.5, 1001.1], abs=0.005)
    assert column(picks, "amplitude") == pytest.approx([0.2, 0.3], abs=0.005)
    assert column(picks, "azimuth") == pytest.approx([40, 250], abs=2)
    assert column(picks, "dip") == pytest.approx([45, 56.3], abs=1)
    assert {(pick["kind"], pick["polarity"], pick["confidence"]) for pick in picks} == {("fracture", "low", "1.0")}
    assert (np.asarray(Image.open(tmp_path / "picks.png"))[..., :3] == (0, 0x50, 0xFF)).all(axis=2).any()
    assert column(dips(tmp_path / "well.csv", "--depth", "1000.75:"), "depth") == pytest.approx([1001.1], abs=0.005)


@pytest.mark.parametrize("columns", [16, 56, 864])
def test_any_width_is_picked(columns, lined):
    values, gaps = lined((100, 12 + columns / 20, 100), shape=(200, columns), share=0.2)
    (pick,) = find_picks(-values, ~gaps)
    assert (pick.row, np.hypot(pick.cosine, pick.sine)) == pytest.approx((100, 12 + columns / 20), abs=1.5)
    assert pick.polarity == "high"


def test_part_of_a_circle_is_picked_when_its_span_is_given(lined, dips, tmp_path):
    np.save(tmp_path / "well.npy", lined((80, 30, 100))[0][:, :90])
    (pick,) = dips(tmp_path / "well.npy", "--degrees", 270)
    assert (float(pick["amplitude"]), float(pick["azimuth"])) == pytest.approx((30, 100), abs=1.5)
    assert pick["dip"] == ""


def test_beds_are_no_fractures_and_are_picked_on_request():
    rows, turn = np.arange(300)[:, None], np.arange(180) * np.pi / 90
    layers = np.convolve(np.random.default_rng(0).normal(size=400), np.hanning(7), "same")
    values = np.float32(np.interp(rows + 50 - 20 * np.sin(turn), np.arange(400), layers))
    known = ~pad_gaps(values.shape, 4, 0.3)
    assert find_picks(values, known) == []
    beds = find_picks(values, known, beds=True)
    assert len(beds) > 6
    assert np.array([(bed.cosine, bed.sine) for bed in beds]) == pytest.approx(
        np.tile([0, 20], (len(beds), 1)), abs=1.5
    )


def test_fractures_are_found_among_beds_and_none_is_invented():
    wall = fractured_wall(np.random.default_rng(1))
    known = ~pad_gaps(wall.values.shape, 4, 0.3)
    depths = sorted(fracture.depth for fracture in wall.fractures)
    assert [pick.row for pick in find_picks(wall.values, known)] == pytest.approx(depths, abs=2)
    assert find_picks(wall.unbroken, known) == []


def test_filled_cells_are_no_evidence(lined, dips, tmp_path):
    (rock, gaps), (broken, _) = lined(share=0.75), lined((80, 25, 40))
    np.save(tmp_path / "well.npy", np.where(gaps, np.nan, rock))
    fill_file(tmp_path / "well.npy", tmp_path / "filled.npy", model="linear")
    np.save(tmp_path / "filled.npy", np.where(gaps, broken, rock))
    assert dips(tmp_path / "filled.npy") == []
    (tmp_path / "filled.npy.mask.png").unlink()
    assert len(dips(tmp_path / "filled.npy")) == 1


@pytest.mark.parametrize(
    ("text", "unit", "length"),
    [("8.5in", "m", 0.2159), ("216 mm", "ft", 0.7087), ("8.5in", "0.1 in", 85), (".2", "M", 0.2)],
)
def test_a_diameter_is_converted_to_the_unit_of_the_depths(text, unit, length):
    raster = Raster(np.ones((2, 2)), depths=np.arange(2), depth_unit=unit)
    assert diameter_of(text, raster) == pytest.approx(length, rel=1e-3)


@pytest.mark.parametrize(("text", "unit"), [("8.5", "m"), ("8.5in", ""), ("wide", "m"), ("0", ""), ("8 yd", "m")])
def test_a_diameter_that_cannot_be_right_is_refused(text, unit):
    with pytest.raises(InpaintError, match="diameter"):
        diameter_of(text, Raster(np.ones((2, 2)), depths=np.arange(2), depth_unit=unit))


def test_no_file_is_lost(lined, cli, tmp_path):
    log, other = tmp_path / "well.csv", tmp_path / "other.csv"
    np.savetxt(log, np.column_stack([np.arange(160), lined()[0]]), "%.3f", ",")
    other.write_text("mine")
    assert "the log itself" in cli("dips", log, "-o", log, "--overwrite").stderr
    assert "--overwrite" in cli("dips", log, "-o", other).stderr
    assert other.read_text() == "mine"


def test_a_log_that_became_an_array_keeps_its_record_of_estimates(lined, dips, tmp_path):
    values, gaps = lined((80, 25, 40), share=0.75)
    np.save(tmp_path / "filled.npy", np.where(gaps, values, lined()[0]))
    Image.fromarray(gaps).save(tmp_path / "filled.npy.FMI_DYN.mask.png")
    assert dips(tmp_path / "filled.npy") == []
