"""Containers, types, channels and sizes."""

import struct
import tracemalloc
import zlib
from base64 import b64decode
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

import inpaintkit
from inpaintkit import InpaintError, files
from inpaintkit.interfaces import ReadOptions

CONTAINERS = {"png": "PNG", "JPG": "JPEG", "jpeg": "JPEG", "Tif": "TIFF", "tiff": "TIFF", "webp": "WEBP", "bmp": "BMP"}
CONTAINERS |= {"jfif": "JPEG", "avif": "AVIF"}


@pytest.mark.parametrize(("suffix", "container"), CONTAINERS.items())
def test_the_ending_chooses_the_format_and_a_folder_keeps_it(fill, photo, suffix, container):
    fill("photo.png", f"дъска 木.{suffix}", mask="mask.png")
    fill(f"дъска 木.{suffix}", "папка/", mask="mask.png")
    assert Image.open(f"дъска 木.{suffix}").format == Image.open(f"папка/дъска 木.{suffix}").format == container


def test_a_file_with_the_wrong_ending_is_read_by_its_content(fill, photo, hole, load):
    Path("photo.png").rename("photo.jpg")
    fill("photo.jpg", "out.png", mask="mask.png")
    assert np.array_equal(load("out.png")[~hole], photo[~hole])


@pytest.mark.parametrize(
    ("dtype", "low", "high"),
    [("uint16", 0, 65535), ("uint16", 100, 4095), ("int16", -3000, 3000), (">f4", -5e4, 2e5), ("float64", 1e-9, 2e-9)],
)
def test_types_and_units_are_kept(fill, texture, hole, dtype, low, high):
    values = (low + (high - low) * texture(channels=1)).astype(dtype)
    tifffile.imwrite("in.tif", values)
    fill("in.tif", "out.tif", mask="mask.png", model="biharmonic")
    result = tifffile.imread("out.tif")
    assert result.dtype.name == values.dtype.name
    assert np.array_equal(result[~hole], values[~hole])
    assert abs(result[hole].mean() - values[~hole].mean()) < (high - low) / 3
    assert np.median(np.diff(np.unique(result[hole]))) < (high - low) / 400  # finer than 8-bit steps


def test_packed_12_bit_samples_stay_packed(fill, texture, hole):
    values = (texture(channels=1) * 4095).astype(np.uint16)
    tifffile.imwrite("in.tif", values, bitspersample=12)
    fill("in.tif", "out.tif", mask="mask.png")
    with tifffile.TiffFile("out.tif") as result:
        assert result.pages.first.bitspersample == 12
        assert np.array_equal(result.asarray()[~hole], values[~hole])


@pytest.mark.parametrize(("bits", "photometric"), [(4, "minisblack"), (4, "miniswhite"), (12, "minisblack")])
def test_packed_samples_look_the_same_as_png(fill, texture, hole, load, bits, photometric):
    values = (texture(channels=1) * (2**bits - 1)).astype("u1" if bits < 8 else "u2")
    tifffile.imwrite("in.tif", values, bitspersample=bits, photometric=photometric)
    fill("in.tif", "out.png", mask="mask.png")
    shown = np.abs((photometric == "miniswhite") - values / (2**bits - 1))
    assert np.abs(load("out.png") / np.iinfo(values.dtype).max - shown)[~hole].max() < 1e-4


def test_premultiplied_colours_look_the_same_as_png(fill, hole, load):
    tifffile.imwrite("in.tif", np.tile(np.uint8([40, 20, 10, 51]), (48, 64, 1)), extrasamples=["assocalpha"])
    fill("in.tif", "out.png", mask="mask.png")
    assert (load("out.png") == [200, 100, 50, 51]).all()


@pytest.mark.parametrize("form", [{}, {"subfiletype": 1}, {"subfiletype": 1, "subifds": 1}])
def test_a_thumbnail_on_the_first_page_is_not_the_picture(fill, photo, hole, form):
    with tifffile.TiffWriter("in.tif") as file:
        file.write(photo[::4, ::4], **form)
        file.write(photo)
    fill("in.tif", "out.tif", mask="mask.png")
    with tifffile.TiffFile("out.tif") as file:
        (page,) = file.pages
        assert np.array_equal((page.asarray() != photo).any(axis=2), hole)


def test_a_gif_keeps_its_clear_pixels(fill, photo, hole):
    image = Image.fromarray(photo).quantize(30)
    image.paste(7, (0, 0, 9, 9))
    image.save("in.gif", transparency=7)
    fill("in.gif", "out.gif", mask="mask.png")
    before, after = (np.asarray(Image.open(name).convert("RGBA")) for name in ("in.gif", "out.gif"))
    assert after[0, 0, 3] == 0
    assert np.array_equal(before[~hole], after[~hole])


ORANGE_HEIC = """
AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAX1tZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAA
ACJpbG9jAAAAAERAAAEAAQAAAAABoQABAAAAAAAAABoAAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABodmMxAAAAAA5waXRt
AAAAAAABAAAA/WlwcnAAAADdaXBjbwAAAHZodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH//wNwAAADAJAAAAMA
AAMAHroCQGEAAQAqQgEBA3AAAAMAkAAAAwAAAwAeoCCBBZbq5Ka5uAhoMCAAAAMDIAAAAwAhYgABAAZEAcFzwIkAAAATY29scm5j
bHgAAQANAAaAAAAAFGlzcGUAAAAAAAAAQAAAAEAAAAAoY2xhcAAAAEAAAAABAAAAMAAAAAEAAAAAAAAAAv////AAAAACAAAAEHBp
eGkAAAAAAwgICAAAABhpcG1hAAAAAAAAAAEAAQWBAgMFhAAAACJtZGF0AAAAFigBrxmA70mlvtMTh/6ngv8irWmPm4A=
"""


def test_heic_is_read_and_written_as_another_format(fill, hole, load):
    Path("in.HEIC").write_bytes(b64decode(ORANGE_HEIC))
    with pytest.raises(InpaintError, match="--format"):
        fill("in.HEIC", "out/", mask="mask.png")
    fill("in.HEIC", "out/", mask="mask.png", format="png")
    assert np.abs(load("out/in.png") - np.array([200, 120, 40])).max() < 8


def test_a_10_bit_avif_is_not_cut_to_8(fill, texture, hole):
    values = (texture() * 1023).astype(np.uint16)
    Path("in.avif").write_bytes(imagecodecs.avif_encode(values, level=100, bitspersample=10, speed=10))
    with pytest.raises(InpaintError, match="AVIF cannot hold"):
        fill("in.avif", "out.avif", mask="mask.png")
    fill("in.avif", "out.png", mask="mask.png")
    assert np.abs(imagecodecs.imread("out.png") / 65535 - values / 1023)[~hole].max() < 1e-3


def test_a_jpeg_with_a_gain_map_is_one_picture_and_may_be_large(fill, photo, monkeypatch):
    gain = Image.fromarray(~photo)
    gain.encoderinfo = {"xmp": b'<r apdi:AuxiliaryImageType="urn:com:apple:photo:2020:aux:hdrgainmap"/>'}
    Image.fromarray(photo).save("in.jpg", "MPO", save_all=True, append_images=[gain])
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)  # Pillow's own limit is far below ours
    fill("in.jpg", "out.jpg", mask="mask.png")
    assert Path("out.jpg").read_bytes().count(b"\xff\xd8\xff") == 1


@pytest.mark.parametrize("planes", ["contig", "separate"])
def test_many_bands_are_read_and_written_without_copies(planes):
    values = np.full((200, 200, 200), 2, np.uint16)
    tifffile.imwrite("in.tif", values // 2, photometric="minisblack", planarconfig=planes)
    files.read("in.tif")
    tracemalloc.start()
    try:
        files.read("in.tif").write(Path("out.tif"), [values])
        assert tracemalloc.get_traced_memory()[1] < 1.3 * values.nbytes
    finally:
        tracemalloc.stop()
    assert (tifffile.imread("out.tif") == 2).all()
    with pytest.raises(InpaintError, match="200x200 pixels of 200 bands, over the limit of 1 megapixels of four"):
        files.read("in.tif", ReadOptions(max_megapixels=1))


def test_a_constant_stays_constant(fill, hole):
    tifffile.imwrite("in.tif", np.full(hole.shape, 1234.5, np.float32))
    fill("in.tif", "out.tif", mask="mask.png")
    assert (tifffile.imread("out.tif") == 1234.5).all()


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_a_16_bit_png_keeps_every_bit(fill, texture, hole, channels):
    values = (texture(channels=channels) * 65535).astype(np.uint16)
    imagecodecs.imwrite("in.png", values)
    fill("in.png", "out.png", mask="mask.png")
    assert np.array_equal(imagecodecs.imread("out.png")[~hole], values[~hole])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    arrays(st.sampled_from(["u1", "u2"]), st.tuples(st.integers(1, 9), st.integers(1, 9), st.integers(2, 4))),
    st.sampled_from([".png", ".tif"]),
)
def test_any_small_picture_survives_a_round_trip(values, suffix):
    Path("in.png").write_bytes(imagecodecs.png_encode(values))
    document = files.read("in.png")
    document.write(Path(f"out{suffix}"), [values.copy()])
    assert np.array_equal(files.read(f"out{suffix}").rasters[0].values, values)


@pytest.mark.parametrize(
    ("null", "options", "tags"),
    [(np.nan, {}, []), (-9999, {}, []), (-77, {"nodata": -77}, []), (-5, {}, [(42113, "s", 0, "-5", True)])],
)
def test_missing_pixels_are_the_hole_and_never_a_source(fill, texture, hole, null, options, tags):
    values = (50 + texture()).astype(np.float32)
    beside = np.roll(hole, 16, axis=1)
    values[beside] = null
    tifffile.imwrite("in.tif", values, photometric="rgb", extratags=tags)
    fill("in.tif", "gaps.tif", **options)
    fill("in.tif", "masked.tif", mask="mask.png", **options)
    assert tifffile.imread("gaps.tif").min() >= 50
    assert tifffile.imread("masked.tif")[hole].min() >= 50
    assert np.array_equal(tifffile.imread("masked.tif")[~hole], values[~hole], equal_nan=True)


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [(mode, "png") for mode in ("1", "L", "LA", "P", "RGBA")]
    + [(mode, "tif") for mode in ("1", "L", "LA", "P", "RGBA", "CMYK")]
    + [("P", "bmp"), ("P", "gif")],
)
def test_the_same_kind_comes_out(fill, photo, hole, load, mode, suffix):
    image = Image.fromarray(photo).quantize(40) if mode == "P" else Image.fromarray(photo).convert(mode)
    image.save(f"in.{suffix}")
    fill(f"in.{suffix}", f"out.{suffix}", mask="mask.png")
    result = Image.open(f"out.{suffix}")
    assert result.mode == mode
    assert result.getpalette() == Image.open(f"in.{suffix}").getpalette()
    assert np.array_equal(load(f"out.{suffix}")[~hole], np.asarray(image)[~hole])
    assert np.asarray(result.convert("L"))[hole].mean() > 80


@pytest.mark.parametrize("null", [np.nan, -9999])
def test_a_null_in_one_band_leaves_the_others(fill, texture, hole, null):
    values = texture().astype(np.float32)
    values[hole, 1] = null
    tifffile.imwrite("in.tif", values, photometric="rgb")
    fill("in.tif", "out.tif")
    assert np.isfinite(tifffile.imread("out.tif")).all() and (tifffile.imread("out.tif") >= 0).all()
    assert np.array_equal(tifffile.imread("out.tif")[..., ::2], values[..., ::2])


def test_a_cmyk_jpeg_keeps_its_colours(fill, photo, hole, load):
    Image.fromarray(photo).convert("CMYK").save("in.jpg", quality=95)
    fill("in.jpg", "out.jpg", mask="mask.png")
    assert Image.open("out.jpg").mode == "CMYK"
    assert np.abs(load("out.jpg") - load("in.jpg").astype(int))[~hole].mean() < 2


@pytest.mark.parametrize("planes", ["contig", "separate"])
@pytest.mark.parametrize("options", [{}, {"compression": "lzw", "predictor": True, "byteorder": ">"}])
def test_many_bands(fill, texture, hole, planes, options):
    values = (texture(channels=7) * 1000).astype(np.uint16)
    stored = values if planes == "contig" else np.moveaxis(values, 2, 0)
    tifffile.imwrite("in.tif", stored, photometric="minisblack", planarconfig=planes, **options)
    fill("in.tif", "out.tif", mask="mask.png")
    assert np.array_equal((tifffile.imread("out.tif") != stored).any(axis=2 if planes == "contig" else 0), hole)


@pytest.mark.parametrize("palette", [False, True])
def test_alpha_keeps_no_silhouette(fill, photo, hole, palette):
    image = Image.fromarray(np.dstack([photo, np.where(hole, 255, 90).astype(np.uint8)]))
    (image.quantize(30) if palette else image).save("in.png")
    fill("in.png", "out.png", mask="mask.png")
    assert np.asarray(Image.open("out.png").convert("RGBA"))[..., 3].max() < 100


def test_lossless_stays_lossless(fill, photo, hole, load):
    clear = np.dstack([photo, np.zeros(hole.shape, np.uint8)])
    Image.fromarray(clear).save("in.webp", lossless=True, exact=True)
    fill("in.webp", "out.webp", mask="mask.png", quality=50)
    assert np.array_equal(load("out.webp")[~hole], clear[~hole])
    for compression in "lzw", "zstd", "jpeg":
        tifffile.imwrite("in.tif", photo, compression=compression)
        fill("in.tif", f"{compression}.tif", mask="mask.png")
        assert np.array_equal(tifffile.imread(f"{compression}.tif")[~hole], tifffile.imread("in.tif")[~hole])


@pytest.mark.parametrize("suffix", ["jpg", "webp"])
def test_quality_is_high_unless_chosen(fill, photo, hole, load, suffix):
    fill("photo.png", "high.jpg", mask="mask.png")
    fill("photo.png", f"low.{suffix}", mask="mask.png", quality=20)
    high, low = (np.abs(load(name) - photo.astype(int))[~hole].mean() for name in ("high.jpg", f"low.{suffix}"))
    assert high < 2 < low


@pytest.mark.parametrize(("output", "message"), [("out.jpg", "JPEG cannot hold"), ("out.las", "cannot be written as")])
def test_a_format_that_would_lose_data_is_refused(fill, hole, output, message):
    Image.fromarray(np.full(hole.shape, 999, np.uint16)).save("in.png")
    with pytest.raises(InpaintError, match=message):
        fill("in.png", output, mask="mask.png")
    assert not Path(output).exists()


@pytest.mark.parametrize(
    ("name", "container"),
    [("a.tif", None), ("a.png", None), ("a.webp", None), ("a.gif", None), ("a.avif", None), ("a.jpg", "MPO")],
)
def test_several_frames_are_refused(fill, photo, name, container):
    Image.fromarray(photo).save(name, container, save_all=True, append_images=[Image.fromarray(~photo)])
    with pytest.raises(InpaintError, match=f"{name} has 2 pages or frames"):
        fill(name, "out/", mask="mask.png")


@pytest.mark.parametrize("shape", [(1, 2), (1, 50), (50, 1), (3, 3), (37, 301)])
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_any_size(fill, load, shape, suffix):
    marked = np.zeros(shape, bool)
    marked[-1, -1] = True
    Image.fromarray(np.dstack([np.where(marked, 0, 200).astype(np.uint8)] * 3)).save(f"in.{suffix}")
    Image.fromarray(marked).save("mask.png")
    fill(f"in.{suffix}", f"out.{suffix}", mask="mask.png")
    assert np.array_equal(load(f"out.{suffix}"), np.full((*shape, 3), 200))


def test_a_hole_over_most_of_the_picture_and_its_border(fill, photo, load):
    marked = np.ones((48, 64), bool)
    marked[40:, :10] = False
    Image.fromarray(marked).save("most.png")
    fill("photo.png", "out.png", mask="most.png")
    assert load("out.png").min() >= 100


def test_a_large_scan_is_not_copied_over_and_over():
    scan = np.full((2000, 3000, 3), 180, np.uint8)
    marked = np.zeros(scan.shape[:2], np.uint8)
    marked[np.arange(2000), np.arange(2000) * 3 // 2] = 255
    tifffile.imwrite("in.tif", scan)
    tifffile.imwrite("mask.tif", marked)
    model = inpaintkit.from_pretrained("mean")
    tracemalloc.start()
    try:
        inpaintkit.fill_file("in.tif", "out.tif", "mask.tif", model=model, grow=2)
        assert tracemalloc.get_traced_memory()[1] < 4 * scan.nbytes
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp", "bmp", "gif", "avif"])
@pytest.mark.parametrize(("kept", "cause"), [(0, "is empty"), (0.05, "truncated"), (0.8, "truncated")])
def test_a_cut_file_is_refused(fill, photo, suffix, kept, cause):
    path = Path(f"cut.{suffix}")
    Image.fromarray(photo).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InpaintError, match=f"cut.{suffix} .*{cause}"):
        fill(path, "out/", mask="mask.png")


def test_text_is_not_a_picture(fill, hole):
    Path("page.jpg").write_text("<html>404</html>")
    with pytest.raises(InpaintError, match=r"page\.jpg is not a picture"):
        fill("page.jpg", "out.png", mask="mask.png")


def test_the_size_limit_is_checked_on_the_header_and_can_be_moved(fill, photo):
    data = bytearray(Path("photo.png").read_bytes())
    struct.pack_into(">II", data, 16, 30000, 20000)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    Path("huge.png").write_bytes(data)
    with pytest.raises(InpaintError, match=r"huge\.png is 30000x20000.*500 megapixels.*--max-megapixels"):
        fill("huge.png", "out.png", mask="mask.png")
    with pytest.raises(InpaintError, match="--max-megapixels"):
        fill("photo.png", "out.png", mask="mask.png", max_megapixels=0.001)
