"""`equalise`."""

import numpy as np
from PIL import Image

from inpaintkit import fill_file, inpaint
from inpaintkit_plugins.borehole.walls import fractured_wall

ROWS, COLUMNS = np.indices((1300, 96))
BUTTON = (COLUMNS - ROWS // 20) % 96
GAPS, PAD = BUTTON % 24 < 6, BUTTON // 24
ROCK = 100 * fractured_wall(np.random.default_rng(0), ROWS.shape, 0).values
UNEVEN = ROCK * np.float32([1, 1.2, 0.85, 1])[PAD] + np.float32([0, 4, 0, -6])[PAD]


def run(folder, values, **options):
    np.save(folder / "well.npy", np.where(GAPS, np.nan, values))
    fill_file(folder / "well.npy", folder / "out.npy", model="linear", wrap="x", overwrite=True, **options)
    return np.load(folder / "out.npy"), Image.open(folder / "out.npy.mask.png").copy()


def test_pads_are_evened_out_as_the_tool_turns_and_the_companion_says_so_for_good(tmp_path):
    plain, companion = run(tmp_path, UNEVEN)
    assert np.array_equal(plain[~GAPS], UNEVEN[~GAPS])
    assert "Comment" not in companion.info
    even, companion = run(tmp_path, UNEVEN, equalise=True)
    assert (even - ROCK)[~GAPS].std() < 0.1 * (UNEVEN - ROCK)[~GAPS].std()
    assert np.array_equal(companion, GAPS)
    fill_file(tmp_path / "out.npy", tmp_path / "again.npy")
    assert "equalised" in Image.open(tmp_path / "again.npy.mask.png").info["Comment"]


def test_stuck_and_noisy_buttons_are_filled(tmp_path):
    noise = np.random.default_rng(0).normal(60, 9, ROWS.shape).astype("f4")
    even, companion = run(tmp_path, np.where(BUTTON == 12, 3, np.where(BUTTON == 40, noise, ROCK)), equalise=True)
    dead = (BUTTON == 12) | (BUTTON == 40)
    assert np.array_equal(companion, GAPS | dead)
    assert np.abs(even - ROCK)[dead].mean() < 3


def test_only_the_chosen_depths_change(tmp_path):
    even, _ = run(tmp_path, UNEVEN, equalise=True, depth=(0, 99))
    assert np.flatnonzero(((even != UNEVEN) & ~GAPS).any(axis=1)).tolist() == [*range(100)]


def test_a_picture_is_evened_out_within_its_colour_scale():
    picture = np.uint8(np.dstack([2 * UNEVEN, UNEVEN, 0 * UNEVEN]).clip(0, 255))
    even = inpaint(picture, GAPS, model="linear", wrap="x", equalise=True)
    assert (even[..., 1] - ROCK)[~GAPS].std() < 0.15 * (UNEVEN - ROCK)[~GAPS].std()
    assert {*map(tuple, even.reshape(-1, 3))} <= {*map(tuple, picture[~GAPS])}
