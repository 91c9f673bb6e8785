"""The rules that hold for a log in any format, tried on NumPy arrays and float TIFFs."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from inpaintkit import InpaintError, Model, fill_file, inpaint
from inpaintkit.interfaces import Fill, Method, Raster, Request
from inpaintkit_plugins.borehole.domain import Borehole


def save(folder, values, suffix=".npy"):
    (np.save if suffix == ".npy" else tifffile.imwrite)(folder / f"well{suffix}", values)
    return folder / f"well{suffix}"


@pytest.mark.parametrize("suffix", [".npy", ".tif"])
@pytest.mark.parametrize("null", [np.nan, -999.25, -9999, -1.1])
def test_gaps_are_filled_but_nearly_empty_rows_stay_null(suffix, null, beds, fill, read, tmp_path):
    values, gaps = beds()
    gaps[:3], gaps[20, 4:] = True, True
    before = np.where(gaps, null, values).astype("f4")
    source, nodata = save(tmp_path, before, suffix), ["--nodata", null] if null == -1.1 else []

    output, said = fill(source, *nodata)

    filled, after = np.asarray(Image.open(f"{output}.mask.png")), read(output).values
    assert np.flatnonzero((gaps & ~filled).any(axis=1)).tolist() == [0, 1, 2, 20]
    assert "4 rows with under 15% measured stay null" in said
    assert after[~filled].tobytes() == before[~filled].tobytes()
    assert np.abs(after - values)[filled].max() < 0.15
    assert "3 rows" in fill(source, *nodata, "--min-measured", 0.05)[1]
    assert read(fill(source, *nodata, "--min-measured", 0)[0]).values.min() > 2


def test_a_log_without_gaps_comes_back_unchanged_with_a_notice(beds, fill, tmp_path):
    source = save(tmp_path, beds()[0].astype(">f4"))
    output, said = fill(source)
    assert output.read_bytes() == source.read_bytes()
    assert "unchanged" in said


def test_depth_limits_the_work(beds, fill, refusal, tmp_path):
    values, gaps = beds()
    source = save(tmp_path, np.where(gaps, np.nan, values))
    for interval, rows in ("10:19", range(10, 20)), ("19:10", range(10, 20)), ("40:", range(40, 48)):
        assert np.flatnonzero(np.isfinite(np.load(fill(source, "--depth", interval)[0])).all(axis=1)).tolist() == [
            *rows
        ]
    assert "runs from 0 to 47" in refusal(source, "--depth", "100:200")
    with pytest.raises(InpaintError, match="TOP:BASE"):
        Borehole(depth="100-200")


def test_a_full_circle_is_filled_across_north(fill, tmp_path):
    values = np.tile(np.linspace(10, 20, 32).round(3), (40, 1))
    values[:, :3] = np.nan
    np.savetxt(tmp_path / "well.csv", np.column_stack([np.arange(40), values]), "%.3f", ",")
    source = save(tmp_path, values)

    def beside_north(path, *options):
        output, _ = fill(path, *options)
        return (np.load(output) if path is source else np.loadtxt(output, delimiter=",")[:, 1:])[20, 0]

    assert min(beside_north(tmp_path / "well.csv"), beside_north(source, "--wrap", "x")) > 15
    assert max(beside_north(tmp_path / "well.csv", "--wrap", "none"), beside_north(source)) < 13


def test_resistivity_is_filled_in_log_space(beds, fill, tmp_path):
    values, gaps = beds()
    ohms = 10 ** ((values - 2.1) * 8 - 1)
    source = save(tmp_path, np.where(gaps, np.nan, ohms))
    output, said = fill(source, model="mean")
    assert "log space" in said
    assert np.array_equal(np.load(output)[~gaps], ohms[~gaps])
    assert np.load(output)[gaps] == pytest.approx(np.exp(np.log(ohms[~gaps]).mean()), rel=0.01)
    linear = np.load(fill(source, "--scale", "linear", model="mean")[0])
    assert linear[gaps] == pytest.approx(ohms[~gaps].mean(), rel=0.01)


RANDOM = np.random.default_rng(0)
DECADES, EVEN = 10 ** RANDOM.uniform(-1, 3, (60, 60)), RANDOM.uniform(0, 1, (60, 60))


@pytest.mark.parametrize(
    ("values", "name", "unit", "logarithmic"),
    [
        (DECADES, "", "", True),
        (np.where(EVEN < 0.002, 0, DECADES), "", "", True),
        (DECADES / 1e4, "COND", "S/m", True),
        (EVEN + 2, "RES", "ohm.m", True),
        (DECADES, "AMP", "dB", False),
        (EVEN * 255, "FMI_DYN", "ohm.m", False),
        (EVEN * 250, "", "", False),
        (EVEN**4, "", "", False),
        (DECADES - 1, "", "", False),
        (EVEN + 2, "RHOB", "g/cc", False),
    ],
)
def test_the_scale_follows_unit_and_spread(values, name, unit, logarithmic):
    assert Borehole().plan(Request(Raster(values, np.eye(60, dtype=bool), name, unit))).logarithmic == logarithmic


def test_log_scale_can_be_forced_but_not_on_negative_values():
    assert Borehole(scale="log").plan(Request(Raster(EVEN, np.eye(60, dtype=bool)))).logarithmic
    with pytest.raises(InpaintError, match="positive"):
        Borehole(scale="log").plan(Request(Raster(-EVEN, np.eye(60, dtype=bool))))


def test_uncertainty_comes_back_from_log_space_in_the_units_of_the_file():
    class Halfway(Method):
        def fill(self, task):
            return Fill(0 * task.image + 0.5, np.full(task.hole.shape, 0.01, "f4"))

    values, hole = np.where(EVEN < 0.5, 1, np.exp(10)), np.eye(60, dtype=bool)
    _, uncertainty = inpaint(values, hole, model=Model("half", Halfway(), {}), scale="log", return_uncertainty=True)
    assert uncertainty == pytest.approx(0.1 * np.exp(5) * hole)


def test_a_log_filled_in_place_keeps_its_record_and_never_copies_an_estimate(tmp_path):
    values = 50 + np.random.default_rng(0).random((60, 36))
    values[:, :4] = np.nan
    source, marked = save(tmp_path, values), []
    for depth in (0, 20), (21, 59), None:
        fill_file(source, source, model="mean", depth=depth, overwrite=True)
        marked.append(np.asarray(Image.open(f"{source}.mask.png")).sum())
        if depth == (0, 20):
            estimates = np.load(source)
            estimates[:21, :4] = 900
            np.save(source, estimates)
    assert marked == [84, 240, 240]
    assert np.load(source)[21:, :4].max() < 51


def test_masked_spikes_in_nearly_empty_rows_are_filled(tmp_path):
    values, mask = np.full((60, 36), 50.0), np.zeros((60, 36), bool)
    values[20:23], values[20:23, 5], mask[20:23, 5] = np.nan, 900, True
    fill_file(save(tmp_path, values), tmp_path / "out.npy", mask, model="telea", domain="borehole")
    assert np.load(tmp_path / "out.npy")[20:23, 5].tolist() == [50, 50, 50]


@pytest.mark.parametrize(("rows", "columns"), [(3000, 8), (560, 864)])
def test_a_quarter_measured_fills_with_no_seam_along_depth(rows, columns, tmp_path):
    depth = np.arange(rows)[:, None]
    values = np.tile(100 + depth / 10, columns).astype("f4")
    gaps = (np.arange(columns) + depth // 50) % (columns // 2) >= columns // 8
    fill_file(save(tmp_path, np.where(gaps, np.nan, values)), tmp_path / "out.npy", model="telea", wrap="x")
    steps = np.abs(np.diff(np.load(tmp_path / "out.npy"), axis=0)).mean(axis=1)
    assert steps.max() < 0.3  # the ramp itself rises by 0.1 a row


@pytest.mark.parametrize(
    ("array", "cause"),
    [(np.zeros(9), "shape (9,)"), (np.zeros((3, 3), complex), "complex"), (np.array([[{}]]), "NumPy array of numbers")],
)
def test_arrays_that_are_no_image_are_refused(array, cause, refusal, tmp_path):
    assert cause in refusal(save(tmp_path, array))


def test_a_cut_array_is_refused(refusal, tmp_path):
    source = save(tmp_path, EVEN)
    source.write_bytes(source.read_bytes()[:-8])
    assert "not a whole" in refusal(source)


def test_an_array_with_channels_is_filled(fill, tmp_path):
    values = np.tile(np.uint8([10, 20, 30]), (20, 20, 1))
    values[5:8, 5:8] = 255, 0, 255
    assert (np.load(fill(save(tmp_path, values), "--nodata", "255,0,255")[0]) == [10, 20, 30]).all()
