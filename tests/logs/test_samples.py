"""Logs from the field."""

import lasio
import numpy as np
import pytest
from dlisio import dlis

from inpaintkit import files, fill_file
from inpaintkit.interfaces import ReadOptions

DLIS, LAS = "rab_button_images.dlis", "P11-A-02A_lwd_density_2100-2300m.las"
# The images of each file, and how many of their rows are too empty to fill.
SAMPLES = {
    DLIS: ([(750, 56)] * 3, 0),
    LAS: ([(2001, 16), (2001, 8)], 287),
    "48-19a-C2_lwd_resistivity.tif": ([(6001, 56)], 1919),
    "48-19a-C2_lwd_resistivity_techlog_long.csv": ([(420, 56)], 38),
    "coala88_AMP09.csv": ([(121, 180)], 0),
    "lwd_interval.npy": ([(100, 16)], 0),
    "fmi_geotopodiff_y001920-002304.npy": ([(384, 256)], 0),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_fills_and_keeps_what_was_measured(name, data_root, tmp_path):
    source, channels = data_root / "borehole" / "logs" / name, ("all",) if name in (DLIS, LAS) else ()
    result = fill_file(source, tmp_path, model="telea", channel=channels)
    before, after = (files.read(path, ReadOptions(channels)).rasters for path in (source, result.output))
    assert ([each.values.shape for each in after], sum(each.missing.any(axis=1).sum() for each in after)) == SAMPLES[
        name
    ]
    for old, new in zip(before, after, strict=True):
        assert np.array_equal(old.values[~old.missing], new.values[~old.missing])


def test_the_dlis_changes_in_no_byte_but_its_nulls(data_root, tmp_path):
    source = data_root / "borehole" / "logs" / DLIS
    result = fill_file(source, tmp_path, model="telea", channel="BSIM,BDIM")
    before, after = np.fromfile(source, "u1"), np.fromfile(result.output, "u1")
    assert 0 < np.count_nonzero(before != after) <= 4 * result.filled
    assert set(before[before != after]) <= set(np.array(-999.25, ">f4").tobytes())
    with dlis.load(result.output) as logical_files:
        images = [each.frames[0].channels[1].curves() for each in logical_files]
    assert [bool((image > 0).all()) for image in images] == [True, False, True]


def test_the_las_changes_in_no_word_but_its_nulls(data_root, tmp_path):
    source = data_root / "borehole" / "logs" / LAS
    result = fill_file(source, tmp_path, model="telea", channel="ABDC", min_measured=0.05)
    pairs = zip(source.read_bytes().split(), result.output.read_bytes().split(), strict=True)
    assert [old for old, new in pairs if old != new] == [b"-999.2500"] * result.filled != []
    assert source.stat().st_size == result.output.stat().st_size
    assert np.isnan(lasio.read(source).data).sum() - np.isnan(lasio.read(result.output).data).sum() == result.filled
