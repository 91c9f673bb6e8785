"""Metadata stays, thumbnails go, and the picture stays the same way up."""

import struct
import zlib
from base64 import b64encode, encodebytes
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from inpaintkit import files

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
TAG = ExifTags.Base
CONTAINERS = ["png", "jpg", "webp", "tif", "avif"]


@pytest.fixture
def thumbnail(photo):
    buffer = BytesIO()
    Image.fromarray(photo).resize((16, 12)).save(buffer, "JPEG")
    return buffer.getvalue()


@pytest.mark.parametrize("suffix", CONTAINERS)
def test_profile_resolution_and_exif_are_kept(fill, photo, suffix):
    exif = Image.Exif()
    exif[TAG.Make] = "Scanner"
    exif[ExifTags.IFD.Exif] = {TAG.DateTimeOriginal: "2020:01:02 03:04:05", TAG.FNumber: 2.8}
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N", ExifTags.GPS.GPSLatitude: (49.0, 50.0, 1.5)}
    Image.fromarray(photo).save(f"in.{suffix}", icc_profile=PROFILE, dpi=(300, 600), exif=exif.tobytes())
    fill(f"in.{suffix}", f"out.{suffix}", mask="mask.png")
    before, after = Image.open(f"in.{suffix}"), Image.open(f"out.{suffix}")
    assert after.info["icc_profile"] == PROFILE
    assert after.info.get("dpi") == before.info.get("dpi")
    assert after.getexif()[TAG.Make] == "Scanner"
    for directory in ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo:
        assert after.getexif().get_ifd(directory) == before.getexif().get_ifd(directory) != {}


@pytest.mark.parametrize("suffix", CONTAINERS)
def test_the_profile_also_follows_into_another_format(fill, photo, suffix):
    Image.fromarray(photo).save("in.jpg", icc_profile=PROFILE, dpi=(300, 300))
    fill("in.jpg", f"out.{suffix}", mask="mask.png")
    assert Image.open(f"out.{suffix}").info["icc_profile"] == PROFILE


def camera():
    exif = Image.Exif()
    exif[TAG.Make], exif[TAG.Orientation] = "Scanner", 3
    exif[ExifTags.IFD.Exif] = {TAG.FNumber: 2.8, TAG.ExifImageWidth: 64}
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    return exif.tobytes()


@pytest.mark.parametrize("route", ["jpg tif", "tif jpg", "tif png", "png webp", "big.tif tif", "jpg avif"])
def test_exif_follows_into_any_format_that_holds_it(fill, photo, route):
    source, output = route.split()
    Image.fromarray(photo).save(f"in.{source}", exif=camera(), big_tiff="big" in source)
    assert "Not carried" not in fill(f"in.{source}", f"out.{output}", mask="mask.png")
    exif = Image.open(f"out.{output}").getexif()
    assert (exif[TAG.Make], exif.get(TAG.Orientation)) == ("Scanner", 3 if "big" in source else None)
    assert exif.get_ifd(ExifTags.IFD.Exif)[TAG.FNumber] == pytest.approx(2.8)
    assert exif.get_ifd(ExifTags.IFD.GPSInfo) == {ExifTags.GPS.GPSLatitudeRef: "N"}


def test_what_a_format_cannot_hold_is_named(fill, photo):
    Image.fromarray(photo).save("in.jpg", exif=camera(), icc_profile=PROFILE)
    assert "Not carried over into BMP: EXIF, colour profile." in fill("in.jpg", "out.bmp", mask="mask.png")


@pytest.mark.parametrize("suffix", ["png", "tif", "bmp", "jpg"])
def test_an_absurd_resolution_is_left_out(fill, photo, suffix):
    exif = Image.Exif()
    exif[TAG.ResolutionUnit], exif[TAG.XResolution] = 3, 4e9
    Image.fromarray(photo).save("in.jpg", exif=exif)
    assert "resolution" in fill("in.jpg", f"out.{suffix}", mask="mask.png")


@pytest.mark.parametrize("name", ["in.jpg", "in.tif", "in.gif"])
def test_a_picture_may_be_written_at_another_size(photo, name):
    Image.fromarray(photo).save(name, exif=camera())
    document = files.read(name)
    larger = np.pad(document.rasters[0].values, [(0, 5), (0, 16), (0, 0)], "edge")
    document.write(output := Path(name.replace("in", "out")), [larger])
    assert np.abs(files.read(output).rasters[0].values - larger.astype(int)).mean() < 2
    assert name == "in.gif" or Image.open(output).getexif().get_ifd(ExifTags.IFD.Exif)[TAG.ExifImageWidth] == 80


ENCODINGS = {
    "base64": b64encode,
    "wrapped base64": encodebytes,
    "xml base64": lambda data: encodebytes(data).replace(b"\n", b"&#xA;"),
    "hex": lambda data: data.hex().encode(),
    "data URI": lambda data: b"data:image/jpeg;base64," + b64encode(data),
    "deflated": lambda data: b64encode(zlib.compress(data)),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_no_text_field_keeps_a_copy_of_the_picture(fill, photo, thumbnail, encoding):
    copy = ENCODINGS[encoding](thumbnail)
    xmp = b'<r my:a="' + copy + b'"><dc:rights>mine</dc:rights><my:b>' + copy + b"</my:b></r>"
    exif, chunks = Image.Exif(), PngImagePlugin.PngInfo()
    exif[TAG.ImageDescription], exif[TAG.XPComment] = copy.decode(), copy.decode().encode("utf-16-le")
    chunks.add_text("a", copy.decode(), zip=True)
    chunks.add_itxt("b", copy.decode(), zip=True)
    chunks.add_itxt("XML:com.adobe.xmp", xmp.decode())
    chunks.add_text("Story", story := "A long story of a wall. " * 200)
    Image.fromarray(photo).save("in.png", pnginfo=chunks, exif=exif)
    Image.fromarray(photo).save("in.jpg", xmp=xmp, exif=exif, comment=copy)
    tags = [(700, "B", len(xmp), xmp, True), (65000, "s", 0, copy, True), (65001, "B", len(thumbnail), thumbnail, True)]
    tifffile.imwrite("in.tif", photo, description=copy.decode(), extratags=tags)
    for suffix in "png", "jpg", "tif":
        fill(f"in.{suffix}", f"out.{suffix}", mask="mask.png")
        written = Path(f"out.{suffix}").read_bytes().replace(b"\0", b"")
        assert b"<dc:rights>mine</dc:rights>" in written
        assert not any(part in written for part in (copy[-70:-30], copy[30:70], thumbnail[-30:].replace(b"\0", b"")))
    assert set(Image.open("out.png").text) == {"XML:com.adobe.xmp", "Story"}
    assert Image.open("out.png").text["Story"] == story


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_iptc_keeps_its_caption_without_its_preview(fill, photo, suffix):
    caption, pixels = b"\x1c\x02\x78\x00\x05Larch", photo[::8, ::8].tobytes()
    iptc = caption + b"\x1c\x02\xca" + struct.pack(">H", len(pixels)) + pixels
    tifffile.imwrite("in.tif", photo, extratags=[(33723, "B", len(iptc), iptc, True)])
    fill("in.tif", f"out.{suffix}", mask="mask.png")
    written = Path(f"out.{suffix}").read_bytes()
    assert (caption in written, pixels in written) == (True, False)


def test_png_text_and_gamma_are_kept(fill, photo):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Author", "Åsa")
    chunks.add(b"gAMA", struct.pack(">I", 100000))
    Image.fromarray(photo).save("in.png", pnginfo=chunks)
    fill("in.png", "out.png", mask="mask.png")
    assert Image.open("out.png").info == {"Author": "Åsa", "gamma": 1.0}


@pytest.mark.parametrize("order", "<>")
def test_geotiff_tags_are_kept_and_overviews_dropped(fill, photo, order):
    tags = {33550: (30.0, 30.0, 0.0), 33922: (0, 0, 0, 4e5, 5e6, 0), 34735: (1, 1, 0, 1, 3072, 0, 1, 32633)}
    extra = [(code, "H" if code == 34735 else "d", len(value), value, True) for code, value in tags.items()]
    extra.append((34737, "s", 0, "WGS 84|", True))
    with tifffile.TiffWriter("in.tif", byteorder=order) as writer:
        writer.write(photo, tile=(16, 16), extratags=extra, description="survey", metadata=None)
        writer.write(photo[::2, ::2], subfiletype=1, metadata=None)
    fill("in.tif", "out.tif", mask="mask.png")
    with tifffile.TiffFile("out.tif") as result:
        (page,) = result.pages
        assert {code: page.tags[code].value for code in tags} == tags
        assert (page.tags[34737].value, page.description) == ("WGS 84|", "survey")


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_the_exif_thumbnail_is_dropped(fill, photo, thumbnail, suffix):
    first = struct.pack("<HHHI4sI", 1, TAG.Make, 2, 4, b"Cam", 26)
    second = struct.pack("<HHHIIHHIII", 2, 513, 4, 1, 56, 514, 4, 1, len(thumbnail), 0)
    Image.fromarray(photo).save(f"in.{suffix}", exif=b"Exif\0\0II*\0\x08\0\0\0" + first + second + thumbnail)
    assert thumbnail in Path(f"in.{suffix}").read_bytes()
    fill(f"in.{suffix}", f"out.{suffix}", mask="mask.png")
    assert thumbnail not in Path(f"out.{suffix}").read_bytes()
    assert Image.open(f"out.{suffix}").getexif()[TAG.Make] == "Cam"


def test_previews_in_the_maker_note_xmp_and_further_images_are_dropped(fill, photo, thumbnail):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {TAG.MakerNote: b"OLYMP" + thumbnail}
    xmp = b'<r GImage:Data="SECRET"><dc:rights>mine</dc:rights><xmp:Thumbnails><i>SECRET</i></xmp:Thumbnails></r>'
    small = Image.open(BytesIO(thumbnail))
    Image.fromarray(photo).save("in.jpg", "MPO", exif=exif, xmp=xmp, save_all=True, append_images=[small])
    fill("in.jpg", "out.jpg", mask="mask.png")
    written = Path("out.jpg").read_bytes()
    assert written.count(b"\xff\xd8\xff") == 1
    assert b"SECRET" not in written
    assert b"<dc:rights>mine</dc:rights>" in written


def test_a_jpeg_keeps_its_caption_without_photoshops_thumbnail(fill, photo, thumbnail):
    caption = b"\x1c\x02\x78\x00\x05Larch"
    body = b"Photoshop 3.0\0"
    for code, data in (0x0404, caption), (0x040C, thumbnail):
        body += struct.pack(">4sHHI", b"8BIM", code, 0, len(data)) + data
    Image.fromarray(photo).save("in.jpg", extra=b"\xff\xed" + struct.pack(">H", len(body) + 2) + body)
    fill("in.jpg", "out.jpg", mask="mask.png")
    assert Image.open("out.jpg").info["photoshop"] == {0x0404: caption}


def test_photoshops_thumbnail_is_dropped_from_a_tiff(fill, photo, thumbnail):
    tifffile.imwrite("in.tif", photo, extratags=[(34377, "B", len(thumbnail), thumbnail, True)])
    fill("in.tif", "out.tif", mask="mask.png")
    assert thumbnail not in Path("out.tif").read_bytes()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("source", "output"), [("png", "png"), ("avif", "png"), ("tif", "tif"), ("png", "tif"), ("tif", "png")]
)
def test_the_mask_applies_as_a_viewer_shows_the_picture(fill, texture, orientation, source, output):
    def shown(path):
        with Path(path).open("rb") as file:
            return np.asarray(ImageOps.exif_transpose(Image.open(file)))

    exif = Image.Exif()
    exif[TAG.Orientation] = orientation
    Image.fromarray((texture() * 255).astype(np.uint8)).save(f"in.{source}", exif=exif)
    before = shown(f"in.{source}")
    marked = np.zeros(before.shape[:2], bool)
    marked[3:9, 5:20] = True
    Image.fromarray(marked).save("mask.png")
    fill(f"in.{source}", f"out.{output}", mask="mask.png", model="mean")
    assert np.array_equal((shown(f"out.{output}") != before).any(axis=2), marked)
