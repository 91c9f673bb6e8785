from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from skimage import data

from inpaintkit import InpaintError, fill_file, inpaint
from inpaintkit.files import hole_from
from inpaintkit.interfaces import grow


def painted(hole, inside, outside, dtype=np.uint8):
    return Image.fromarray(np.array([outside, inside], dtype)[hole.astype(int)])


KINDS = {
    "0/1": (1, 0),
    "0/255": (255, 0),
    "not quite black": (250, 9),
    "16-bit": (65535, 0, np.uint16),
    "0/1 in 16 bits": (1, 0, np.uint16),
    "dark red": ((128, 0, 0), (0, 0, 0)),
    "blue": ((0, 0, 255), (0, 0, 0)),
    "red on white": ((255, 0, 0), (255, 255, 255)),
    "viridis": ((253, 231, 37), (68, 1, 84)),
    "opaque RGBA": ((255, 255, 255, 255), (0, 0, 0, 255)),
    "white on clear": ((255, 255, 255, 255), (0, 0, 0, 0)),
    "faint red on clear": ((255, 0, 0, 100), (0, 0, 0, 0)),
}


@pytest.mark.parametrize("kind", [*KINDS, "palette"])
def test_the_marked_area_is_the_hole(fill, photo, hole, load, kind):
    mask = painted(hole, *KINDS["dark red"]).quantize(2) if kind == "palette" else painted(hole, *KINDS[kind])
    mask.save("kind.png")
    fill("photo.png", "out.png", mask="kind.png")
    assert np.array_equal((load("out.png") != photo).any(axis=2), hole)
    assert np.array_equal(hole_from(mask, hole.shape), hole)


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2)), st.sampled_from([1, 255, 65535, 1.0, 255.0]))
def test_any_binary_mask_is_read_exactly(marked, white):
    for mask in marked, marked * white, (marked * white)[..., None], torch.from_numpy(marked * white)[None, None]:
        assert np.array_equal(hole_from(mask, marked.shape), marked)


@pytest.mark.parametrize("levels", [(1, 2, 8), (3, 40, 149), (60, 128, 255), (1, 300, 2000)])
def test_every_class_or_shade_counts(levels):
    mask = np.zeros((40, 60), np.uint16)
    mask[10:30, 6:42] = np.repeat(levels, 12)
    assert np.array_equal(hole_from(mask, mask.shape), mask > 0)


@pytest.mark.parametrize("quality", [30, 75, 95])
@pytest.mark.parametrize("colour", [(255, 255, 255), (255, 0, 0)])
@pytest.mark.parametrize("decoded", [False, True])
def test_jpeg_noise_leaves_no_specks(quality, colour, decoded):
    disc = cv2.circle(np.zeros((96, 96), np.uint8), (45, 50), 23, 1, -1).astype(bool)
    painted(disc, colour, (0, 0, 0)).save(saved := BytesIO(), "JPEG", quality=quality)
    found = hole_from(np.asarray(Image.open(saved)) if decoded else Image.open(saved), disc.shape)
    assert cv2.connectedComponents(found.view(np.uint8))[0] == 2
    assert found[~grow(~disc, 2)].all()
    assert not found[~grow(disc, 5)].any()


def test_noise_on_black_is_no_mark(hole):
    noise = np.random.default_rng(0).integers(0, 6, hole.shape)
    assert np.array_equal(hole_from(hole * 250 + noise, hole.shape), hole)
    assert not hole_from(noise, hole.shape).any()


def test_a_soft_edge_is_filled_whole_and_leaves_no_dark_ring(fill, photo, hole, load):
    soft = cv2.GaussianBlur(hole * np.uint8(255), (0, 0), 2)
    Image.fromarray(soft).save("soft.png")
    fill("photo.png", "out.png", mask="soft.png")
    assert load("out.png").min() >= 100
    assert np.array_equal(load("out.png")[soft == 0], photo[soft == 0])


@pytest.mark.parametrize("form", ["grey", "inverted", "alpha", "erased", "red on white", "red on white, inverted"])
def test_an_antialiased_disc_is_hole_to_its_last_shade(form):
    disc = cv2.circle(np.zeros((64, 64), np.uint8), (30, 33), 17, 255, -1, cv2.LINE_AA)
    full = np.full_like(disc, 255)
    channels = {"grey": [disc], "inverted": [~disc], "alpha": [0 * disc, disc], "erased": [full, ~disc]}
    mask = np.dstack(channels.get(form, [full, ~disc, ~disc]))
    assert np.array_equal(hole_from(mask, disc.shape, invert="inverted" in form), disc > 0)


@pytest.mark.parametrize("side", [40, 50, 133])
def test_the_ripples_of_resizing_are_not_taken_for_noise(side):
    disc = Image.fromarray(cv2.circle(np.zeros((400, 400), np.uint8), (200, 200), 120, 255, -1))
    small = np.asarray(disc.resize((side, side), Image.Resampling.LANCZOS))
    assert np.array_equal(hole_from(small, small.shape), small > 0)


@pytest.mark.parametrize("seed", range(20))
def test_every_mark_on_a_flat_background_is_filled(seed, load):
    random = np.random.default_rng(seed)
    background, top = int(random.choice([0, 0, 9])), int(random.choice([20, 255, 255, 65535]))
    mask = np.full((48, 64), background, np.uint8 if top < 256 else np.uint16)
    for _ in range(random.integers(1, 9)):
        start, end = random.integers(0, 48, (2, 2)).tolist()
        level = int(random.choice([background + 1, random.integers(background + 1, top), top]))
        cv2.line(mask, start, end if random.random() < 0.7 else start, level, int(random.choice([1, 1, 7])))
    Image.fromarray(mask).save("marks.png")
    Image.fromarray(np.where(mask > background, 0, 200).astype(np.uint8)).save("in.png")
    result = fill_file("in.png", "out.png", "marks.png", model="mean")
    assert result.filled == np.count_nonzero(mask > background)
    assert (load("out.png") == 200).all()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_probabilities_are_cut_at_one_half(hole, dtype):
    chances = np.where(hole, 0.6, 0).astype(dtype)
    chances[30:45, 5:25], chances[0, 0] = 0.15, 0.49
    assert np.array_equal(hole_from(chances, hole.shape), hole)
    assert not hole_from(chances / 2, hole.shape).any()


@pytest.mark.parametrize(("ground", "noise"), [(0, 2), (20, 4), (40, 12)])
@pytest.mark.parametrize("invert", [False, True])
def test_a_noisy_infrared_scan_gives_its_dust_and_no_specks(ground, noise, invert):
    dust = np.zeros((200, 300), bool)
    dust[20:23, 40:43], dust[100, 50:200] = True, True
    scan = (np.random.default_rng(0).normal(ground, noise, dust.shape) + 190 * dust).clip(0, 255).astype(np.uint8)
    found = hole_from(~scan if invert else scan, dust.shape, invert)
    assert found[dust].all()
    assert not found[~grow(dust, 2)].any()


def test_a_jpeg_keeps_its_grey_marks():
    mask = np.zeros((96, 96), np.uint8)
    mask[10:30, 10:30], mask[50:70, 13:33], mask[80, 20:80] = 255, 60, 128
    Image.fromarray(mask).save("marks.jpg", quality=85)
    found = hole_from("marks.jpg", mask.shape)
    assert found[mask > 0].all()
    assert not found[~grow(mask > 0, 2)].any()


@pytest.mark.parametrize("name", ["astronaut", "brick", "camera", "coffee", "coins", "text"])
@pytest.mark.parametrize("invert", [False, True])
def test_a_photograph_is_no_mask(name, invert):
    picture = getattr(data, name)()
    with pytest.raises(InpaintError, match="looks like a photograph"):
        hole_from(picture, picture.shape[:2], invert)


def test_a_mask_that_is_nearly_all_white_gets_a_hint(fill, photo, hole):
    Image.fromarray(~hole).save("keep.png")
    assert "marks 93% of the image. If white means keep" in fill("photo.png", "out.png", mask="keep.png")
    assert "white means keep" not in fill("photo.png", "other.png", mask="keep.png", invert_mask=True)


def test_a_volume_is_told_that_it_is_one():
    with pytest.raises(InpaintError, match=r"volume of shape \(20, 30, 40\).*slices"):
        inpaint(np.zeros((20, 30, 40)), np.zeros((20, 30, 40), bool), model="mean")


@pytest.mark.parametrize("part", ["opaque", "transparent"])
@pytest.mark.parametrize("colours", ["black", "white", "photo"])
def test_a_shape_in_alpha_alone(fill, photo, hole, load, texture, part, colours):
    rgb = {"black": 0 * photo, "white": 0 * photo + 255, "photo": (texture() * 255).astype(np.uint8)}[colours]
    Image.fromarray(np.dstack([rgb, (hole == (part == "opaque")) * np.uint8(255)])).save("alpha.png")
    assert f"the {part} part is the hole" in fill("photo.png", "out.png", mask="alpha.png")
    assert np.array_equal((load("out.png") != photo).any(axis=2), hole)


def test_white_means_keep(fill, photo, hole, load):
    Image.fromarray(~hole).save("keep.png")
    fill("photo.png", "out.png", mask="keep.png", invert_mask=True)
    assert np.array_equal((load("out.png") != photo).any(axis=2), hole)


def test_an_empty_mask_changes_nothing_even_in_a_jpeg(fill, photo):
    Image.fromarray(photo).save("in.jpg")
    Image.new("L", (64, 48)).save("empty.png")
    assert "unchanged" in fill("in.jpg", "out.jpg", mask="empty.png")
    assert Path("out.jpg").read_bytes() == Path("in.jpg").read_bytes()


@pytest.mark.parametrize(("size", "message"), [((64, 48), "100%"), ((48, 64), "48x64 pixels, but the image is 64x48")])
def test_a_full_or_misfitting_mask_is_refused(fill, photo, size, message):
    Image.new("L", size, 255).save("bad.png")
    with pytest.raises(InpaintError, match=message):
        fill("photo.png", "out.png", mask="bad.png")


def test_grow_covers_what_a_tight_mask_missed(fill, photo, hole, load):
    tight = ~grow(~hole, 2)
    Image.fromarray(tight).save("tight.png")
    fill("photo.png", "out.png", mask="tight.png", grow=3)
    assert load("out.png").min() >= 100
    assert np.array_equal(load("out.png")[~grow(tight, 3)], photo[~grow(tight, 3)])


@given(st.integers(0, 29), st.integers(0, 39), st.integers(0, 50), st.sampled_from(["none", "x", "y", "xy"]))
def test_grow_adds_a_disc_also_across_a_seam(row, column, radius, wrap):
    dot = np.zeros((30, 40), bool)
    dot[row, column] = True
    down, across = np.abs(np.indices(dot.shape) - np.reshape([row, column], (2, 1, 1)))
    down = np.minimum(down, 30 - down) if "y" in wrap else down
    across = np.minimum(across, 40 - across) if "x" in wrap else across
    assert np.array_equal(grow(dot, radius, wrap), down**2 + across**2 <= radius**2)
