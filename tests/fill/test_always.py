"""What holds for every file: exact pixels, safe files, the same result each time."""

import gc
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

import inpaintkit
from inpaintkit import InpaintError


def test_only_the_hole_changes_and_what_lay_under_it_has_no_effect(fill, photo, hole, load):
    Image.fromarray(np.where(hole[..., None], 255, photo)).save("other.png")
    fill("photo.png", "a.png", mask="mask.png")
    fill("other.png", "b.png", mask="mask.png")
    assert np.array_equal(load("a.png")[~hole], photo[~hole])
    assert load("a.png")[hole].min() >= 100
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


def test_a_lossy_output_is_announced(fill, photo):
    assert "lossy" in fill("photo.png", "out.jpg", mask="mask.png")
    assert "lossy" not in fill("photo.png", "out.webp", mask="mask.png")


@pytest.mark.parametrize("output", ["photo.png", "mask.png", "earlier.png", "link.png", "."])
def test_replacing_a_file_needs_overwrite(fill, photo, output, load, hole):
    Path("earlier.png").write_bytes(b"earlier")
    Path("link.png").symlink_to("photo.png")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(InpaintError, match="--overwrite"):
        fill("photo.png", output, mask="mask.png")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    fill("photo.png", output, mask="mask.png", overwrite=True)
    assert load("photo.png" if output == "." else output)[hole].min() >= 100


@pytest.mark.parametrize("preview", ["photo.png", "out.png"])
def test_a_side_output_never_replaces_the_input_or_the_result(fill, photo, preview):
    with pytest.raises(InpaintError, match="two different files"):
        fill("photo.png", "out.png", mask="mask.png", preview=preview, overwrite=True)


def test_a_failed_write_leaves_the_earlier_result_and_nothing_else(fill, photo, monkeypatch):
    def fail(path, results):
        path.write_bytes(b"half")
        raise InpaintError("no space")

    monkeypatch.setattr("inpaintkit.fill.preview.draw", fail)
    Path("out.png").write_bytes(b"earlier")
    with pytest.raises(InpaintError, match="no space"):
        fill("photo.png", "out.png", mask="mask.png", preview="view.png", overwrite=True)
    assert Path("out.png").read_bytes() == b"earlier"
    assert {path.name for path in Path().iterdir()} == {"photo.png", "mask.png", "out.png"}


def test_memory_levels_off(photo):
    model = inpaintkit.from_pretrained("telea")

    def held_after(calls):
        for _ in range(calls):
            inpaintkit.fill_file("photo.png", "out.png", "mask.png", model=model, overwrite=True)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    held_after(2)
    tracemalloc.start()
    try:
        first, second = held_after(20), held_after(100)
    finally:
        tracemalloc.stop()
    assert second - first < 10 * photo.nbytes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give --mask"),
        ({"mask": "absent.png"}, "absent.png does not exist"),
        ({"mask": "mask.png", "grow": -1}, "--grow"),
        ({"mask": "mask.png", "quality": 0}, "--quality"),
        ({"mask": "mask.png", "depth": "1:5", "domain": "picture"}, "--depth is for the borehole domain"),
        ({"mask": "mask.png", "channel": "FMI"}, "--channel"),
        ({"mask": "mask.png", "uncertainty": "u.jpg"}, "--uncertainty writes"),
        ({"mask": "mask.png", "model": "teleaa"}, "telea"),
        ({"nodata": "plaid"}, "--nodata"),
        ({"invert_mask": True}, "need a --mask"),
    ],
)
def test_a_mistake_names_its_cure(fill, photo, options, message):
    with pytest.raises(InpaintError, match=message):
        fill("photo.png", "out.png", **options)
    assert not Path("out.png").exists()


def test_uncertainty_is_written_for_the_hole_alone(fill, photo, hole, load):
    for name in "uncertainty.tif", "uncertainty.npy", "uncertainty.png":
        fill("photo.png", "out.png", mask="mask.png", uncertainty=name, model="weave", overwrite=True)
    uncertainty = tifffile.imread("uncertainty.tif")
    assert uncertainty.dtype == np.float32
    assert np.array_equal(uncertainty > 0, hole)
    assert np.array_equal(np.load("uncertainty.npy"), uncertainty)
    assert np.array_equal(load("uncertainty.png") > 0, hole)


def test_wrap_fills_from_the_opposite_edge(fill, load):
    picture = np.tile(np.where(np.arange(64) < 40, 120, 220).astype(np.uint8), (48, 1))
    Image.fromarray(picture).save("tile.png")
    Image.fromarray(np.tile(np.arange(64) < 8, (48, 1))).save("edge.png")
    fill("tile.png", "flat.png", mask="edge.png")
    fill("tile.png", "round.png", mask="edge.png", wrap="x")
    assert load("flat.png")[24, 0] < 130
    assert load("round.png")[24, 0] > 200


def test_check_and_preview(cli, photo):
    result = cli(
        "fill", "photo.png", "--mask=mask.png", "--model=telea", "--check", "--preview=view.png", "-o", "o.png"
    )
    assert "192 pixels filled" in result.stdout
    assert "linear interpolation" in result.stdout
    assert Image.open("view.png").width > 500


def test_overwriting_keeps_the_mode_and_writes_through_a_link(fill, photo, load):
    Path("private.png").write_bytes(b"earlier")
    Path("private.png").chmod(0o600)
    Path("link.png").symlink_to("private.png")
    fill("photo.png", "link.png", mask="mask.png", overwrite=True)
    assert Path("link.png").is_symlink()
    assert Path("private.png").stat().st_mode & 0o777 == 0o600
    assert load("private.png").min() >= 100
