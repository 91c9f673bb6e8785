import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import inpaintkit

ROWS, COLUMNS = np.mgrid[:256, :256]
BLOCK = (abs(ROWS - 120) < 45) & (abs(COLUMNS - 135) < 50)
STRIPS = COLUMNS % 50 > 34


def test_it_is_the_default():
    assert inpaintkit.from_pretrained().name == "quilt"


@settings(max_examples=60)
@given(
    st.one_of(st.integers(1, 20), st.integers(1, 120)),
    st.one_of(st.integers(2, 20), st.integers(2, 120)),
    st.sampled_from([1, 2, 3, 4, 9]),
    st.sampled_from([0.0, 0.02, 0.5, 0.97, 1.0]),
    st.sampled_from([1, 3, 30]),
)
def test_any_picture_and_hole_fill_the_same_every_time(height, width, channels, share, blob):
    rng = np.random.default_rng(height * width)
    image = rng.random((height, width, channels), np.float32)
    hole = np.kron(rng.random((120, 120)) < share, np.ones((blob, blob), bool))[:height, :width].copy()
    hole[0, 0], hole[-1, -1] = True, False
    filled, uncertainty = inpaintkit.inpaint(image, hole, return_uncertainty=True)
    assert np.array_equal(filled, inpaintkit.inpaint(np.where(hole[..., None], np.nan, image), hole))
    assert np.isfinite(uncertainty).all() and (uncertainty[hole] >= 0).all() and not uncertainty[~hole].any()
