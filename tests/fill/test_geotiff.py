"""No-data as GDAL marks it."""

import cv2
import numpy as np
import pytest
import tifffile

from inpaintkit import fill_file

GEO = [(33550, "d", 3, (30.0, 30.0, 0.0), True), (33922, "d", 6, (0, 0, 0, 4e5, 5e6, 0), True)]
LOWEST = np.finfo(np.float32).min


def nodata(text):
    return [*GEO, (42113, "s", 0, text, True)]


@pytest.mark.parametrize(
    ("tag", "null"),
    [("-3.4e+38", LOWEST), ("3.40282e38", -LOWEST), ("-9999,9", -9999.901), ("1.#QNAN", np.nan), ("-1.#IND", np.nan)],
)
@pytest.mark.parametrize("bands", [1, 3])
def test_a_rounded_or_oddly_spelt_tag_finds_the_gaps(fill, texture, hole, tag, null, bands):
    values = (100 + texture(channels=bands)).astype(np.float32)
    values[hole] = null
    tifffile.imwrite("in.tif", values, photometric="minisblack", planarconfig="contig", extratags=nodata(tag))
    fill("in.tif", "out.tif")
    assert np.abs(tifffile.imread("out.tif") - 100.5).max() < 0.51


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_an_internal_mask_marks_the_gaps_and_is_brought_up_to_date(fill, hole, dtype):
    outside = np.zeros_like(hole)
    outside[:, :6] = True
    values = np.where(outside, 7, 120).astype(dtype)  # under the void lies just what a fill will put there
    with tifffile.TiffWriter("in.tif") as file:
        file.write(values, extratags=GEO, metadata=None)
        file.write(~(hole | outside), photometric="mask", subfiletype=4, metadata=None)
    fill("in.tif", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        picture, mask = file.pages
        assert np.array_equal(picture.asarray(), values)
        assert mask.is_mask
        assert np.array_equal(mask.asarray(), ~outside)


@pytest.mark.parametrize("suffix", ["tif", "png"])
def test_a_palettes_no_data_is_an_index_and_the_fill_has_only_the_maps_classes(fill, hole, load, suffix):
    classes = np.tile(np.repeat(np.uint8([1, 3]), [38, 26]), (48, 1))
    classes[hole] = 9
    colours = np.zeros((3, 256), np.uint16)
    colours[:, 2], colours[:, 3] = 30000, 60000
    tifffile.imwrite("in.tif", classes, colormap=colours, extratags=nodata("9"))
    said = fill("in.tif", f"out.{suffix}")
    assert np.unique(load(f"out.{suffix}")).tolist() == ([1, 3] if suffix == "tif" else [0, 234])
    assert ("Not carried over into PNG: georeferencing, no-data value" in said) == (suffix == "png")


@pytest.mark.parametrize("seed", range(6))
def test_nothing_under_a_hole_a_gap_or_an_ignored_part_affects_the_fill(seed, texture):
    random = np.random.default_rng(seed)
    hole, gap, ignore = (
        cv2.circle(np.zeros((48, 64), "u1"), random.integers(15, 35, 2).tolist(), 8, 1, -1) > 0 for _ in range(3)
    )
    values, fills = (texture(seed=seed) * 200).astype(["u1", "u2", "f4"][seed % 3]), []
    for _ in range(2):
        values[hole | gap | ignore] = random.integers(0, 255, 3)
        with tifffile.TiffWriter("in.tif") as file:
            file.write(values, photometric="rgb", extratags=GEO, metadata=None)
            file.write(~gap, photometric="mask", subfiletype=4, metadata=None)
        fill_file("in.tif", "out.tif", hole, ignore=ignore & ~hole, model=["telea", "linear"][seed % 2], overwrite=True)
        fills.append(tifffile.imread("out.tif"))
    assert np.array_equal(fills[0][hole], fills[1][hole])
    assert np.array_equal(fills[1][~hole], values[~hole])
