import numpy as np
import pytest
import tifffile

from inpaintkit import InpaintError, from_pretrained
from inpaintkit.ui.canvas import Canvas


@pytest.fixture
def canvas(tmp_path):
    values = np.random.default_rng(0).normal(500, 30, (40, 3200)).astype(np.float32)
    values[:4, :4] = np.nan
    tifffile.imwrite(tmp_path / "scan.tif", values)
    return Canvas(tmp_path / "scan.tif")


def strokes(columns):
    marked = np.zeros((20, 1600), bool)
    marked[5:10, columns] = True
    return marked


def test_strokes_on_the_view_fill_the_full_picture_and_undo_step_by_step(canvas, tmp_path):
    model, states = from_pretrained("mean"), [canvas.values]
    assert canvas.view().shape == (20, 1600, 3)
    for columns in slice(100, 110), slice(105, 130):
        canvas.fill(strokes(columns), model)
        states.append(canvas.values)
    changed = np.abs(tifffile.imread(canvas.save(tmp_path)) - states[0]) > 0
    assert changed[10:20, 200:260].all()
    assert changed.sum() == 600
    for earlier in states[1::-1]:
        canvas.undo()
        assert np.array_equal(canvas.values, earlier, equal_nan=True)


def test_no_strokes_fill_nothing(canvas):
    with pytest.raises(InpaintError, match="Brush over"):
        canvas.fill(strokes(slice(0)), from_pretrained("mean"))
