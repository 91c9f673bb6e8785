import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from inpaintkit import InpaintError, registry

RANDOM = ["rectangles", "strokes", "strips"]
SHARES = [(0.02, 0.05), (0.1, 0.2), (0.15, 0.3), (0.4, 0.5), (0.55, 0.65)]


def draw(name, height, width, seed=0, share=None, **options):
    return registry.find("holes", name).create(**options).draw(height, width, np.random.default_rng(seed), share)


@pytest.mark.parametrize("name", RANDOM)
@given(st.integers(96, 200), st.integers(96, 200), st.sampled_from(SHARES), st.integers(0, 10**6))
def test_a_hole_has_the_share_asked_for_and_depends_on_the_seed_alone(name, height, width, share, seed):
    first, again = (draw(name, height, width, seed, share) for _ in range(2))
    assert first.shape == (height, width) and first.dtype == bool
    assert share[0] <= first.mean() <= share[1]
    assert np.array_equal(first, again)


@pytest.mark.parametrize("name", [*RANDOM, "square"])
def test_a_tiny_picture_gets_a_hole_and_keeps_something_known(name):
    assert 0 < draw(name, 3, 8).mean() < 1


def test_strips_run_from_top_to_bottom():
    hole = draw("strips", 50, 256, 1)
    assert (hole == hole[0]).all()
    assert 4 <= np.count_nonzero(np.diff(hole[0].astype(int), prepend=0) == 1) <= 7


def test_the_square_is_the_central_quarter():
    assert np.array_equal(draw("square", 128, 128), np.pad(np.ones((64, 64), bool), 32))


def test_a_folder_of_masks_is_stretched_and_sorted_by_share(tmp_path):
    with pytest.raises(InpaintError, match="Found no masks"):
        draw("masks", 8, 8, folder=tmp_path)
    for columns in (4, 8):
        Image.fromarray(np.tile(np.arange(32) < columns, (32, 1))).save(tmp_path / f"{columns}.png")
    assert {draw("masks", 16, 64, seed, folder=tmp_path)[0].sum() for seed in range(9)} == {8, 16}
    assert {draw("masks", 16, 64, seed, (0.2, 0.3), folder=tmp_path)[0].sum() for seed in range(9)} == {16}
    assert not draw("masks", 16, 64, folder=tmp_path, invert=True)[:, :8].any()
