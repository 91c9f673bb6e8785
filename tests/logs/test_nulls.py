"""Nulls that nothing declares, and measurements that only look like them."""

import numpy as np
import pytest
import tifffile

from inpaintkit import InpaintError

NOISE = np.random.default_rng(0).random((60, 36))


@pytest.mark.parametrize(("dtype", "suffix"), [("f4", ".tif"), ("i2", ".tif"), ("f8", ".npy"), ("i2", ".npy")])
def test_two_kinds_of_undeclared_null_in_signed_values(dtype, suffix, read, tmp_path):
    values, path = (NOISE * 1000 - 500).astype(dtype), tmp_path / f"well{suffix}"
    values[:, :2], values[:9, 20] = -999, -32768
    (np.save if suffix == ".npy" else tifffile.imwrite)(path, values)
    assert np.array_equal(read(path).missing, values < -500)


@pytest.mark.parametrize(
    "values",
    [
        (NOISE * 2000 - 999).clip(-999).round(),
        (10 ** (NOISE * 5)).clip(max=9999),
        np.where(NOISE < 0.1, 0, 50 + NOISE),
        np.sign(NOISE - 0.5),
        np.floor(NOISE * 3) * 3 - 1,
        (1 + NOISE) * 1e33,
    ],
)
def test_clipped_and_coded_measurements_are_no_nulls(values, read, tmp_path):
    np.save(tmp_path / "well.npy", values)
    assert not read(tmp_path / "well.npy").missing.any()


def test_the_size_limit_counts_channels(read, tmp_path):
    np.save(tmp_path / "cube.npy", np.zeros((10, 10, 400), np.uint8))
    with pytest.raises(InpaintError, match="max_megapixels"):
        read(tmp_path / "cube.npy", max_megapixels=0.005)
