import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import inpaintkit


@pytest.mark.parametrize("model", ["quilt", "weave"])
@settings(max_examples=50)
@given(
    st.one_of(st.integers(1, 20), st.integers(1, 150)),
    st.one_of(st.integers(2, 20), st.integers(2, 150)),
    st.sampled_from([1, 2, 3, 4, 9]),
    st.sampled_from([0.0, 0.02, 0.5, 0.97, 1.0]),
    st.sampled_from([1, 3, 30]),
)
def test_any_picture_and_hole_fill_the_same_every_time(model, height, width, channels, share, blob):
    rng = np.random.default_rng(height * width)
    image = rng.random((height, width, channels), np.float32)
    hole = np.kron(rng.random((150, 150)) < share, np.ones((blob, blob), bool))[:height, :width].copy()
    hole[0, 0], hole[-1, -1] = True, False
    filled, uncertainty = inpaintkit.inpaint(image, hole, model=model, device="cpu", return_uncertainty=True)
    hidden = np.where(hole[..., None], np.nan, image)
    assert np.array_equal(filled, inpaintkit.inpaint(hidden, hole, model=model, device="cpu"))
    assert np.isfinite(uncertainty).all() and (uncertainty[hole] >= 0).all() and not uncertainty[~hole].any()
