import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from inpaintkit import InpaintError
from inpaintkit.fill.array import fill_array
from inpaintkit.fill.network import NetworkMethod
from inpaintkit.fill.windows import cut_windows
from inpaintkit.interfaces import Generator
from inpaintkit_plugins.layers.interpolate import push_pull


class Smooth(Generator):
    """Checks that the core keeps each promise made to a generator."""

    def __init__(self, **needs):
        super().__init__()
        for need, value in needs.items():
            setattr(self, need, value)

    def forward(self, image, hole):
        _, channels, *sides = image.shape
        assert channels == (self.channels or channels)
        assert all(side % self.multiple == 0 and side == (self.size or side) for side in sides)
        assert image.min() >= 0 and image.max() <= 1 and not (image * hole).any() and not hole.all()
        return {"image": push_pull(image, 1 - hole)}


def smooth(**needs):
    return NetworkMethod(Smooth(**needs), torch.device("cpu"))


NEEDS = [
    {"window": None},
    {},
    {"size": 64, "context": 16},
    {"window": 96, "context": 16, "multiple": 8},
    {"channels": None},
]
WRAPS = ["none", "x", "y", "xy"]


@st.composite
def random_holes(draw):
    height, width = draw(st.integers(1, 300)), draw(st.integers(2, 300))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    hole = np.zeros((height, width), bool)
    for _ in range(draw(st.integers(1, 6))):
        top, left = rng.integers(height), rng.integers(width)
        hole[top : top + rng.integers(1, height + 1), left : left + rng.integers(1, width + 1)] = True
        hole = np.roll(hole, rng.integers(40, size=2), (0, 1))
    hole[rng.integers(height), rng.integers(width)] = False
    return hole


@settings(max_examples=150)
@given(random_holes(), st.sampled_from(NEEDS), st.sampled_from(WRAPS))
def test_cores_cover_the_hole_once_inside_views_that_fit(hole, needs, wrap):
    generator, covered = Smooth(**needs), np.zeros(hole.shape, int)
    for window in cut_windows(hole, hole, generator, wrap):
        covered[window.in_picture] += 1
        assert max(map(len, window.view)) <= (generator.size or generator.window or 300)
        assert np.array_equal(window.cut(hole)[window.in_view], hole[window.in_picture])
    assert (covered[hole] == 1).all()


@settings(max_examples=60)
@given(
    random_holes(),
    st.sampled_from(NEEDS),
    st.sampled_from(WRAPS),
    st.sampled_from(["u1", "u2", "i2", "i4", "f2", "f4", "f8", ">u2"]),
    st.sampled_from([(), (1,), (2,), (3,), (4,), (7,)]),
)
def test_any_array_keeps_its_known_pixels_and_forgets_the_hole(hole, needs, wrap, dtype, channels):
    values = np.random.default_rng(0).uniform(20, 120, hole.shape + channels).astype(dtype)
    other = values.copy()
    other[hole] = np.nan if values.dtype.kind == "f" else 255
    filled, again = (fill_array(smooth(**needs), v, hole, wrap=wrap).image for v in (values, other))
    assert filled.dtype == values.dtype
    assert np.array_equal(filled[~hole], values[~hole])
    assert np.array_equal(filled, again)


def test_work_follows_a_scratch_and_not_its_bounding_box():
    hole = np.eye(4000, dtype=bool)
    assert sum(len(w.view[0]) * len(w.view[1]) for w in cut_windows(hole, hole, Smooth(), "none")) < hole.size / 5


@pytest.mark.parametrize("needs", NEEDS[1:])
@pytest.mark.parametrize("wrap", ["x", "y"])
def test_wrapping_leaves_no_seam(needs, wrap):
    values = np.tile(np.sin(np.arange(200) / 200 * 2 * np.pi), (40, 1))
    hole = np.zeros(values.shape, bool)
    hole[:, :14] = hole[:, -14:] = True
    turn = np.transpose if wrap == "y" else np.asarray
    wrapped, flat = (
        turn(fill_array(smooth(**needs), turn(values), turn(hole), wrap=way).image) for way in (wrap, "none")
    )
    assert abs(wrapped[:, 0] - wrapped[:, -1]).max() < 0.15
    assert abs(flat[:, 0] - flat[:, -1]).max() > 0.5


def test_ignored_pixels_are_neither_source_nor_filled():
    values = np.full((40, 40), 100, np.uint8)
    values[:, :10], values[0, -1] = 0, 101
    hole = np.zeros(values.shape, bool)
    hole[10:20, 10:20] = True
    filled = fill_array(smooth(), values, hole, ignore=values == 0).image
    assert (filled[hole] == 100).all() and (filled[:, :10] == 0).all()


def test_small_changes_on_a_large_offset_survive():
    values = 1e9 + np.tile(np.arange(60) * 1e-3, (60, 1))
    gappy = values.copy()
    gappy[25:35, 25:35] = np.nan
    assert abs(fill_array(smooth(), gappy, np.isnan(gappy)).image - values).max() < 5e-3


def test_a_hole_with_nothing_to_fill_from_is_an_error():
    values, hole = np.zeros((900, 40)), np.ones((900, 40), bool)
    with pytest.raises(InpaintError, match="100%"):
        fill_array(smooth(), values, hole)
    values[10:], hole[:-5] = np.nan, False
    with pytest.raises(InpaintError, match="only missing data or ignored pixels around it"):
        fill_array(smooth(), values, hole)
