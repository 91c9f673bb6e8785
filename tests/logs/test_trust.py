"""`--check` and `--preview`."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from inpaintkit import InpaintError
from inpaintkit.interfaces import Raster
from inpaintkit.jobs import logs, preview
from inpaintkit.jobs.check import check
from inpaintkit.jobs.plan import Plan


class Oracle:
    """Knows the truth, and misses it by a fixed amount."""

    name = "oracle"

    def __init__(self, miss):
        self.miss = miss

    def inpaint(self, values, hole, ignore, **_):
        self.hole, self.ignore = hole, ignore
        return values + self.miss


def test_the_error_is_in_the_units_of_the_file_and_real_gaps_are_never_scored(beds):
    values, gaps = beds(400, 64)
    raster, model = Raster(np.where(gaps, -9999, values), gaps, "RHOB", "g/cc"), Oracle(0.25)
    report = check(model, raster, logs.plan(raster, depth=(0, 199)), "x")
    assert (report.fill.mean_absolute, report.fill.root_mean_square) == pytest.approx((0.25, 0.25))
    assert 0 < report.interpolation.mean_absolute < 0.02
    assert report.hidden == model.hole.sum() > 500
    assert not (model.hole & gaps).any()
    assert np.array_equal(model.ignore, gaps)
    assert "RHOB" in str(report)
    assert "in g/cc" in str(report)


def test_both_methods_work_in_log_space_and_are_scored_outside_it():
    values = np.tile(np.exp(np.clip(np.arange(600), 100, 500) / 100), (4, 1))
    model = Oracle(np.log(2))
    report = check(model, Raster(values), Plan(np.zeros(values.shape, bool), None, True, True), "none")
    assert report.fill.mean_absolute == pytest.approx(values[model.hole].mean())
    assert report.interpolation.mean_absolute < 0.02 * report.fill.mean_absolute


def test_a_picture_is_interpolated_both_ways():
    rows, columns = np.mgrid[:90, :120]
    values, model = np.dstack([rows, columns, rows + columns]).astype(np.uint8), Oracle(0)
    report = check(model, Raster(values), Plan((abs(rows - 40) < 4) & (abs(columns - 60) < 4)), "none")
    assert report.fill.mean_absolute == 0
    assert report.interpolation.mean_absolute < 0.2


def test_with_nothing_measured_there_is_nothing_to_check():
    raster = Raster(np.full((9, 9), np.nan), np.ones((9, 9), bool))
    with pytest.raises(InpaintError, match="too few"):
        check(Oracle(0), raster, logs.plan(raster), "x")


def test_the_command_prints_the_check_draws_the_preview_and_fills_as_without_them(beds, fill, tmp_path):
    values, gaps = beds()
    np.save(tmp_path / "well.npy", np.where(gaps, np.nan, values))
    plain = np.load(fill(tmp_path / "well.npy")[0])
    output, said = fill(tmp_path / "well.npy", "--check", "--preview", tmp_path / "look.JPG")
    assert "linear interpolation" in said
    assert np.array_equal(np.load(output), plain)
    assert Image.open(tmp_path / "look.JPG").format == "JPEG"


@pytest.fixture
def panels(monkeypatch, tmp_path):
    """The axes that a preview draws, by title."""

    def draw(*result):
        figures = []
        monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
        preview.draw(tmp_path / "look.png", [result])
        figures[0].draw_without_rendering()
        return {axes.get_title(): axes for axes in figures[0].axes if axes.get_title()}

    return draw


def test_a_log_is_drawn_against_depth_with_shallow_up(beds, panels):
    values, gaps = beds(3000)
    raster = Raster(np.where(gaps, -9999, values), gaps, r"$\bad{$", depths=2000 - np.arange(3000) / 10, depth_unit="m")
    drawn = panels(raster, logs.plan(raster), values)
    assert list(drawn) == ["Before", "After", "Before, close up", "After, close up"]
    assert [np.ma.is_masked(axes.images[0].get_array()) for axes in drawn.values()] == [True, False, True, False]
    track = drawn["Before"]
    depths = [float(label.get_text()) for label in track.get_yticklabels()]
    assert depths == pytest.approx(2000 - track.get_yticks() * 3 / 10)
    heights = [track.transData.transform((0, tick))[1] for tick in track.get_yticks()]
    assert np.argmax(heights) == np.argmin(depths)


@pytest.mark.parametrize(("shape", "dtype"), [((1, 9), "u1"), ((40, 2000, 4), "u1"), ((40, 30, 2), "u2")])
def test_any_picture_is_drawn_before_and_after(shape, dtype, panels):
    before, hole = np.random.default_rng(0).integers(100, 200, shape).astype(dtype), np.zeros(shape[:2], bool)
    hole[:, -4:] = True
    after = before.copy()
    after[hole] = 0
    *_, left, right = (axes.images[0].get_array() for axes in panels(Raster(before), Plan(hole), after).values())
    assert (left != right).any(axis=(0, 2))[-5:].tolist() == [False, True, True, True, True]
