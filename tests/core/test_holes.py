import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inpaintkit.datasets import holes

SHARES = [(0.02, 0.05), (0.1, 0.2), (0.15, 0.3), (0.4, 0.5), (0.55, 0.65)]


@pytest.mark.parametrize("shape", holes.SHAPES)
@given(st.integers(96, 200), st.integers(96, 200), st.sampled_from(SHARES), st.integers(0, 10**6))
def test_a_hole_has_the_share_asked_for_and_depends_on_the_seed_alone(shape, height, width, share, seed):
    first, again = (holes.SHAPES[shape](height, width, np.random.default_rng(seed), share) for _ in range(2))
    assert first.shape == (height, width) and first.dtype == bool
    assert share[0] <= first.mean() <= share[1]
    assert np.array_equal(first, again)


@pytest.mark.parametrize("shape", holes.SHAPES)
def test_a_tiny_picture_gets_a_hole_and_keeps_something_known(shape):
    assert 0 < holes.SHAPES[shape](3, 8, np.random.default_rng(0)).mean() < 1


def test_strips_run_from_top_to_bottom():
    hole = holes.strips(50, 256, np.random.default_rng(1))
    assert (hole == hole[0]).all()
    assert 4 <= np.count_nonzero(np.diff(hole[0].astype(int), prepend=0) == 1) <= 7
