from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

import inpaintkit
from inpaintkit import InpaintError
from inpaintkit_plugins.textures.periods import period


def noise(height, width, sigma=2.0, seed=0):
    smooth = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(height, width)), (0, 0), sigma)
    return smooth / smooth.std()


def wall(height=200, width=190, course=21.5):
    rows, columns = np.indices((height, width))
    mortar = (rows % course < 4) | ((columns + rows // course % 2 * 24) % 48 < 4)
    return (np.where(mortar, 200, 90) + 6 * noise(height, width, 1)).astype(np.uint8)


def steps(values, axis):
    """From each line to the next, the last being the step across the seam."""
    return np.abs(np.roll(values, -1, axis).astype(float) - values).mean(1 - axis)


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("wrap", ["x", "y", "xy"])
def test_a_tile_has_no_seam_on_the_edges_asked_for_and_keeps_its_middle(wrap):
    values = (128 + 25 * noise(150, 170)).clip(0, 255).astype(np.uint8)
    tiled = inpaintkit.tile(values, wrap=wrap)
    assert (tiled.shape, tiled.dtype) == (values.shape, values.dtype)
    assert np.array_equal(tiled[20:-20, 20:-20], values[20:-20, 20:-20])
    for axis, name in enumerate("yx"):
        along = steps(tiled, axis)
        assert (along[-1] < 1.5 * np.median(along)) == (name in wrap)


def test_a_tile_s_strips_seldom_leave_a_crease():
    """On noise this smooth, the steepest line of a single tile can be 1.3 times the picture's."""
    creases = []
    for seed in range(6):
        values = (128 + 25 * noise(150, 170, seed=seed)).clip(0, 255).astype(np.uint8)
        tiled = inpaintkit.tile(values)
        creases += [steps(tiled, axis)[:-1].max() / steps(values, axis)[:-1].max() for axis in (0, 1)]
    assert np.mean(creases) < 1.15 and max(creases) < 1.4


@pytest.mark.parametrize("course", [14.3, 21.5, 23])
def test_a_wall_keeps_its_courses_across_the_seam(course):
    assert period(wall(course=course), np.ones((200, 190), bool), 0) == pytest.approx(2 * course, abs=0.5)
    beds = np.tile(inpaintkit.tile(wall(course=course)), (2, 1)).mean(1) > 150
    heights = np.diff(np.flatnonzero(beds[1:] & ~beds[:-1]))
    assert np.ptp(heights) <= 2 and abs(np.median(heights) / course - 1) < 0.15


@pytest.mark.parametrize("sigma", [1, 3, 8])
def test_noise_has_no_period(sigma):
    assert period(noise(256, 256, sigma), np.ones((256, 256), bool), 0) is None


@pytest.mark.parametrize("mode", ["L", "P", "RGBA"])
def test_an_extension_keeps_the_picture_and_its_contrast(cli, mode):
    image = Image.fromarray((128 + 25 * noise(90, 100)).clip(0, 255).astype(np.uint8)).convert(mode)
    image.save("small.png")
    assert cli("extend", "small.png", "--size", "220x170", "-o", "large.png").exit_code == 0
    written, returned = Image.open("large.png"), inpaintkit.extend(image, (220, 170))
    assert (written.size, written.mode) == (returned.size, returned.mode) == ((220, 170), mode)
    before, after = (np.asarray(each.convert("L"), float) for each in (image, written))
    assert np.array_equal(after[40:130, 60:160], before)
    assert after[:30].std() == pytest.approx(before.std(), rel=0.25)


@pytest.mark.parametrize("job", [["fill", "--mask=mask.png"], ["tile"], ["extend", "--size=260x250"]], ids=str)
def test_maps_are_copied_from_the_same_places_each_in_its_own_depth(cli, job):
    colour = wall()
    Image.fromarray(np.dstack([colour, colour // 2, colour // 3])).save("colour.png")
    Image.fromarray(np.uint16(60000) - colour * np.uint16(200)).save("height.png")
    tifffile.imwrite("rough.tif", colour / np.float32(1000))
    Image.fromarray(np.pad(np.ones((60, 60), bool), ((70, 70), (65, 65)))).save("mask.png")
    command = *job, "colour.png", "height.png", "rough.tif", "--together", "-o", "out"
    assert cli(*command).exit_code == 0
    red, height = np.asarray(Image.open("out/colour.png"))[..., 0], np.asarray(Image.open("out/height.png"))
    rough = tifffile.imread("out/rough.tif")
    assert (red.dtype, height.dtype, rough.dtype) == (np.uint8, np.uint16, np.float32)
    assert not np.array_equal(red, colour)
    assert np.abs((60000 - height) / 200 - red).max() < 1.1 and np.abs(1000 * rough - red).max() < 1.1
    assert "Skipped 3" in cli(*command).stderr


def test_a_normal_map_keeps_unit_length():
    down, across = np.gradient(4 * noise(120, 120, 3))
    normals = np.dstack([across, down, np.ones_like(down)])
    encoded = np.rint((normals / np.linalg.norm(normals, axis=2, keepdims=True) + 1) * 127.5).astype(np.uint8)
    _, tiled = inpaintkit.tile([wall(120, 120), encoded], together=True)
    blurred = inpaintkit.inpaint(encoded, np.pad(np.ones((40, 40), bool), 40), model="telea")
    for result in tiled, blurred, inpaintkit.extend(encoded, (200, 160)):
        assert np.abs(np.linalg.norm(result / 127.5 - 1, axis=2) - 1).max() < 0.03


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: inpaintkit.extend(wall(), (100, 400)), "190x200 pixels"),
        (lambda: inpaintkit.extend(wall(), (10**5, 10**5)), "over the limit"),
        (lambda: inpaintkit.extend(wall(), "big"), "a width and a height"),
        (lambda: inpaintkit.tile(wall()[:2]), "too small"),
        (lambda: inpaintkit.tile([wall(), wall(64)], together=True), "190x200 and 190x64"),
        (lambda: inpaintkit.tile([wall(), wall()], together=True, model="patchmatch"), "cannot keep maps"),
        (lambda: inpaintkit.tile(wall(), together=True), "list of images"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(InpaintError, match=message):
        call()


def test_maps_are_written_all_or_none(cli):
    Image.fromarray(wall()).save("colour.png")
    Image.fromarray(wall().astype(np.uint16)).save("height.png")
    assert cli("tile", "colour.png", "height.png", "--together", "--format=jpg", "-o", "out").exit_code == 1
    assert not list(Path("out").glob("*.jpg"))
