import inspect

import numpy as np
import pytest
import torch
from PIL import Image

import inpaintkit
from inpaintkit import InpaintError

PIXELS = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)
HOLE = np.zeros((20, 30), bool)
HOLE[5:12, 8:20] = True


@pytest.fixture(scope="module")
def model():
    return inpaintkit.from_pretrained("telea", device="cpu")


@pytest.fixture(scope="module")
def expected(model):
    return model.inpaint(PIXELS, HOLE)


def test_the_input_is_left_alone(model):
    pixels, hole = PIXELS.copy(), HOLE.copy()
    assert not np.array_equal(model.inpaint(pixels, hole), PIXELS)
    assert np.array_equal(pixels, PIXELS) and np.array_equal(hole, HOLE)


def test_a_path_gives_an_array(expected, tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "in.png")
    Image.fromarray(HOLE).save(tmp_path / "mask.png")
    assert np.array_equal(inpaintkit.inpaint(tmp_path / "in.png", str(tmp_path / "mask.png"), model="telea"), expected)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "LA", "P", "1", "CMYK", "I;16", "I", "F"])
def test_a_pil_image_keeps_its_mode_and_known_pixels(model, mode):
    image = Image.fromarray(PIXELS[..., 0] if mode == "I;16" else PIXELS).convert(mode)
    filled = model.inpaint(image, Image.fromarray(HOLE))
    assert (filled.mode, filled.getpalette()) == (mode, image.getpalette())
    assert np.array_equal(np.asarray(filled)[~HOLE], np.asarray(image)[~HOLE])
    assert not np.array_equal(np.asarray(filled), np.asarray(image))


@pytest.mark.parametrize(
    ("arrange", "mask"),
    [
        (lambda t: t, HOLE),
        (lambda t: t.permute(2, 0, 1), HOLE),
        (lambda t: t.permute(2, 0, 1), HOLE[None]),
        (lambda t: t.permute(2, 0, 1).expand(2, -1, -1, -1), HOLE),
        (lambda t: t.permute(2, 0, 1).expand(2, -1, -1, -1), np.stack([HOLE, HOLE])[:, None]),
    ],
)
def test_a_tensor_keeps_its_layout(model, expected, arrange, mask):
    filled = model.inpaint(arrange(torch.from_numpy(PIXELS)), torch.from_numpy(mask))
    assert torch.equal(filled, arrange(torch.from_numpy(expected)))


def test_a_masked_array_is_filled_where_it_is_masked(model, expected):
    filled = model.inpaint(np.ma.MaskedArray(PIXELS, np.dstack([HOLE] * 3)))
    assert not filled.mask.any() and np.array_equal(filled.data, expected)


@pytest.mark.parametrize("holder", ["NaN", "masked array", "file"])
def test_a_pixel_that_lacks_one_band_keeps_the_others(model, holder, tmp_path):
    values = PIXELS.astype(np.float32)
    values[HOLE, 1] = np.nan if holder == "NaN" else -9999
    np.save(tmp_path / "bands.npy", values)
    image = {"NaN": values, "masked array": np.ma.masked_equal(values, -9999), "file": tmp_path / "bands.npy"}[holder]
    filled = np.asarray(model.inpaint(image))
    assert np.isfinite(filled).all() and (filled >= 0).all()
    assert np.array_equal(filled[..., ::2], values[..., ::2])


def test_an_empty_mask_changes_nothing_and_says_so(model, caplog):
    assert np.array_equal(model.inpaint(PIXELS, HOLE & False), PIXELS)
    assert "nothing to fill" in caplog.text


@pytest.mark.parametrize(
    ("image", "mask", "options", "message"),
    [
        (PIXELS, HOLE[1:], {}, "19"),
        (PIXELS, None, {}, "Give `mask`"),
        (PIXELS[None], HOLE, {}, "shape"),
        (PIXELS.astype(complex), HOLE, {}, "complex"),
        (PIXELS.tolist(), HOLE, {}, "list"),
        (PIXELS, HOLE, {"wrap": "yx"}, "wrap"),
        (PIXELS, HOLE, {"return_uncertainty": True}, "no uncertainty"),
    ],
)
def test_a_mistake_is_named(model, image, mask, options, message):
    with pytest.raises(InpaintError, match=message):
        model.inpaint(image, mask, **options)


def test_the_public_functions_can_be_inspected():
    functions = [each for name in inpaintkit.__all__ if inspect.isfunction(each := getattr(inpaintkit, name))]
    assert all(inspect.signature(function).parameters for function in [*functions, inpaintkit.Model.inpaint])
