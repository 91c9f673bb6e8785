"""The fill of the gaps between pads."""

import subprocess
import sys

import cv2
import numpy as np
import pytest

from inpaintkit import fill_file, inpaint
from inpaintkit_plugins.borehole.crossings import bridged, kept_contrast
from inpaintkit_plugins.borehole.strata import method
from inpaintkit_plugins.borehole.walls import fractured_wall, pad_gaps, varied_wall


def filled(values, gaps, model="strata-smooth", wrap="x", **options):
    return inpaint(values, gaps, model=model, wrap=wrap, **options)


def gain_over_linear(values, gaps, fill, wrap="x"):
    errors = [np.mean((each - values)[gaps] ** 2) for each in (filled(values, gaps, "linear", wrap), fill)]
    return 10 * np.log10(errors[0] / errors[1])


@pytest.mark.parametrize(("drift", "columns"), [(0, 360), (0.15, 256)])
def test_fractures_are_bridged_in_drifting_gaps_and_part_circles(drift, columns):
    wall = fractured_wall(np.random.default_rng(3), (260, 360), 3)
    values, rock, wrap = wall.values[:, :columns], wall.unbroken[:, :columns], "x" if columns == 360 else "none"
    gaps, traces = pad_gaps((260, 360), 4, 0.3, 20, drift)[:, :columns], [f.rows[:columns] for f in wall.fractures]
    strata, linear = (
        bridged(kept_contrast(filled(values, gaps, model, wrap), values, rock, gaps, traces))
        for model in ("strata", "linear")
    )
    assert len(strata) >= 5
    assert strata.mean() > 0.85
    assert linear.mean() < 0.4


def test_a_fracture_that_ends_under_a_pad_is_not_drawn_on(lined):
    (values, gaps), (rock, _) = lined((80, 25, 40)), lined()
    values[:, 55:115] = rock[:, 55:115]
    fill = filled(values, gaps)
    assert fill[:, 55:115].min() > 45
    assert fill[:, 35:44].min(axis=0).max() < 35


def test_uncertainty_is_the_usual_error_and_is_high_where_a_fracture_has_no_partner(lined):
    (values, gaps), (rock, _) = lined((80, 25, 40)), lined()
    values[:, 70:115] = rock[:, 70:115]
    fill, uncertainty = filled(values, gaps, return_uncertainty=True)
    assert np.abs(fill - values)[gaps].mean() == pytest.approx(uncertainty[gaps].mean(), rel=0.25)
    assert uncertainty[50:62, 66:70].max() > 2.5 * np.median(uncertainty[gaps])


@pytest.mark.parametrize(("rows", "columns"), [(300, 8), (200, 16), (200, 56), (70, 864)])
def test_it_does_no_worse_than_straight_lines_at_any_width(rows, columns):
    wall = varied_wall(np.random.default_rng(columns), (rows, max(columns, 128)))
    values, gaps = cv2.resize(wall, (columns, rows), interpolation=cv2.INTER_AREA), pad_gaps((rows, columns), 2, 0.25)
    assert gain_over_linear(values, gaps, filled(values, gaps)) > -0.2


def test_it_learns_from_the_log_that_straight_lines_are_right():
    values = np.tile(np.random.default_rng(0).normal(size=(200, 1)), 96).astype("f4")
    gaps = pad_gaps(values.shape, 4, 0.3)
    assert np.abs(filled(values, gaps) - values).max() < 0.01


def test_grain_matches_the_pads_and_follows_the_seed(lined):
    values, gaps = lined((80, 25, 40))
    colour = np.dstack([values, 2 * values, 100 - values])
    smooth, (first, second) = filled(colour, gaps), filled(colour, gaps, "strata", samples=2)

    def grain(fill):
        detail = [np.abs(each - cv2.GaussianBlur(each, (0, 0), 1))[gaps].mean() for each in (fill, colour)]
        return detail[0] / detail[1]

    assert grain(smooth) < 0.7
    assert 0.8 < grain(first) < 1.2
    assert np.abs(first - second)[gaps].mean() > 0.4
    assert np.abs(first[..., 1] - 2 * first[..., 0]).max() < 0.05


def test_blocks_leave_no_seam(monkeypatch):
    values = fractured_wall(np.random.default_rng(0), (700, 64)).values
    gaps = pad_gaps(values.shape, 4, 0.3, 0, 0.02)
    whole = filled(values, gaps)
    monkeypatch.setattr(method, "BLOCK_VALUES", 0)
    assert np.abs(filled(values, gaps) - whole).max() < 0.005


def test_a_hole_that_is_no_pad_gap_goes_to_quilt(lined, monkeypatch):
    values, gaps = lined()
    others, asked = np.zeros_like(gaps), []
    others[40:46, 18:30] = others[100:110] = True
    monkeypatch.setattr("inpaintkit.inpaint", lambda *a, **k: asked.append((a[1], k["model"])) or inpaint(*a, **k))
    fill = filled(values, gaps | others)
    assert [(np.array_equal(hole, others), model) for hole, model in asked] == [(True, "quilt")]
    assert fill[others].std() == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize("shape", [(1, 9), (2, 2), (40, 3), (9, 40)])
@pytest.mark.parametrize("wrap", ["x", "none"])
@pytest.mark.parametrize("slope", [0, 1])
def test_tiny_and_constant_logs_stay_in_their_range(shape, wrap, slope):
    values, gaps = np.float32(5 + slope * np.random.default_rng(0).random(shape)), np.zeros(shape, bool)
    gaps[:, 0] = True
    fill, uncertainty = filled(values, gaps, "strata", wrap, return_uncertainty=True)
    assert 5 <= fill.min() <= fill.max() <= 5 + slope
    assert np.isfinite(uncertainty).all()


def test_it_is_the_default_for_a_log_and_needs_no_torch(lined, tmp_path):
    values, gaps = lined((80, 25, 40))
    np.save(tmp_path / "well.npy", np.where(gaps, np.nan, values))
    fill_file(tmp_path / "well.npy", tmp_path / "named.npy", model="strata")
    code = "import inpaintkit, sys; inpaintkit.fill_file('well.npy', 'out.npy'); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert np.load(tmp_path / "out.npy") == pytest.approx(np.load(tmp_path / "named.npy"), abs=1e-3)
