"""`--check` and `--preview`."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from inpaintkit import InpaintError, Model
from inpaintkit.fill import Options, Pipeline, preview
from inpaintkit.fill.check import check
from inpaintkit.interfaces import Fill, Method, Plan, Raster, Request
from inpaintkit_plugins.borehole.domain import Borehole


class Lowest(Method):
    """Fills with the least value that it is shown."""

    window = None

    def fill(self, task):
        self.task = task
        return Fill(0 * task.image)


def checked(raster, mask=None, **options):
    model = Model("lowest", Lowest(), {})
    pipeline = Pipeline(Options(model=model, check=True, **options))
    return check(pipeline, pipeline.plan(raster, mask)), model.method.task


def test_the_error_is_in_the_units_of_the_file_and_real_gaps_are_never_scored(beds):
    values, gaps = beds(400, 64)
    raster = Raster(np.where(gaps, -9999, values), gaps, "RHOB", "g/cc", "x")
    report, task = checked(raster, domain_options={"depth": (0, 199)})
    misses = values[task.hole] - values[task.known].min()
    assert report.fill.mean_absolute == pytest.approx(np.abs(misses).mean())
    assert report.fill.root_mean_square == pytest.approx(np.sqrt(np.square(misses).mean()))
    assert 0 < report.interpolation.mean_absolute < 0.02
    assert report.hidden == task.hole.sum() > 500
    assert not ((task.hole | task.known) & gaps).any()
    assert "RHOB" in str(report)
    assert "in g/cc" in str(report)


def test_both_methods_work_in_log_space_and_are_scored_outside_it():
    values = np.tile(np.exp(np.clip(np.arange(600), 100, 500) / 50), (4, 1))
    report, task = checked(Raster(values), domain_options={"scale": "log"})
    assert report.fill.mean_absolute == pytest.approx(values[task.hole].mean() - np.exp(2))
    assert report.interpolation.mean_absolute < 0.02 * report.fill.mean_absolute


def test_a_picture_is_interpolated_both_ways():
    rows, columns = np.mgrid[:90, :120]
    values = np.dstack([rows, columns, rows + columns]).astype(np.uint8)
    report, _ = checked(Raster(values), (abs(rows - 40) < 4) & (abs(columns - 60) < 4))
    assert report.interpolation.mean_absolute < 0.2


def test_with_nothing_measured_there_is_nothing_to_check():
    with pytest.raises(InpaintError, match="too few"):
        checked(Raster(np.full((9, 9), np.nan), np.ones((9, 9), bool)), domain="borehole")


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
    drawn = panels(raster, Borehole().plan(Request(raster)), values)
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
