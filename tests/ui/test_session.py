"""Marks, history and display, without a browser."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import ImageCms

from inpaintkit.fill import Options
from inpaintkit.ui import work
from inpaintkit.ui.marks import Mark, Stroke, mask
from inpaintkit.ui.messages import worded
from inpaintkit.ui.session import Session


@pytest.mark.parametrize("share", [0.02, 0.5, 0.95])
def test_a_mark_and_its_outline_hold_exactly_its_pixels(share):
    pixels = np.random.default_rng(0).random((40, 50)) < share
    mark = Mark.of("hole", pixels)
    assert np.array_equal(mask([mark], "hole", pixels.shape), pixels)
    crossings = np.zeros((41, 51), int)
    for ring in mark.outline():
        corners = np.reshape(ring, (-1, 2))
        for (x, start), (_, end) in zip(corners, np.roll(corners, -1, 0), strict=True):
            crossings[min(start, end) : max(start, end), x:] += 1
    assert np.array_equal(crossings[:40, :50] % 2, pixels)


def test_a_brush_is_round_and_reaches_the_end_of_a_long_log():
    shape = 200_000, 40
    pixels = mask([Stroke(kind="hole", size=20, paths=[[(20.5, 199_980.5)]]).mark(shape)], "hole", shape)
    distances = np.hypot(*(np.argwhere(pixels) - (199_980, 20)).T)
    assert distances.max() <= 11 and len(distances) >= 0.95 * np.pi * 10**2


def test_history_restores_every_value_and_tile(tmp_path):
    values = np.random.default_rng(0).normal(500, 30, (300, 700, 3)).astype(np.float32)
    values[250:260, 250:260] = np.nan
    tifffile.imwrite(tmp_path / "scan.tif", values, photometric="rgb")
    session, options = Session(tmp_path / "scan.tif"), Options(model="mean")
    original = {place: tile.tobytes() for place, tile in session.tiles.current.items()}

    def run(job):
        job(options, session.canvas, None)(session)
        return session.canvas.values

    session.mark(Stroke(kind="hole", size=30, paths=[[(240, 240), (600, 100)]]).mark((300, 700)))
    states = [session.canvas.values, run(work.fill), run(work.fill_gaps), run(work.retry)]
    assert np.isfinite(states[-1]).all() and np.array_equal(states[-1][:50], values[:50])
    assert session.tiles.current["2/0/0"].tobytes() != original["2/0/0"]
    for earlier in states[-2::-1]:
        session.step(-1)
        assert np.array_equal(session.canvas.values, earlier, equal_nan=True)
    assert {place: tile.tobytes() for place, tile in session.tiles.current.items()} == original


def test_undo_covers_what_a_domain_changes_beyond_its_hole(tmp_path):
    log = np.random.default_rng(0).normal(50, 1, (200, 32)).astype(np.float32) + np.arange(32, dtype=np.float32) % 2 * 9
    log[:, 4:6] = np.nan
    np.save(tmp_path / "well.npy", log)
    session = Session(tmp_path / "well.npy")
    work.fill_gaps(Options(model="linear", domain_options={"equalise": True}), session.canvas, None)(session)
    assert not np.array_equal(session.canvas.values[:, 6:], log[:, 6:])
    session.step(-1)
    assert np.array_equal(session.canvas.values, log, equal_nan=True)


def test_taking_back_the_marks_of_a_running_fill_cancels_it(address, spotted, gate):
    session = Session(spotted.path)
    with session.lock:
        session.mark(Mark.of("hole", spotted.pixels[..., 0] == 0))
        session.start("Filling", partial(work.fill, Options(model="gated")))
        job = session.job
        session.step(-1)
    gate.set()
    job.join()
    assert session.outcome["end"] == "cancelled" and np.array_equal(session.canvas.values, spotted.pixels)


def swapped_profile():
    """sRGB with the red and the blue primary exchanged."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")


@pytest.mark.parametrize(
    ("pixel", "dtype", "options", "expected"),
    [
        ([65535, 32896, 0], "u2", {}, (255, 128, 0, 255)),
        ([0, 65535, 65535, 0], "u2", {"photometric": "separated"}, (255, 0, 0, 255)),
        ([200, 0, 0], "u1", {"iccprofile": swapped_profile()}, (0, 0, 200, 255)),
        ([200, 0, 0], "u1", {"iccprofile": b"damaged"}, (200, 0, 0, 255)),
        ([100, 0, 0, 128], "u1", {"extrasamples": ["assocalpha"]}, (199, 0, 0, 128)),
        ([100, 0, 0, 0], "u1", {"extrasamples": ["unspecified"]}, (100, 0, 0, 255)),
        ([100, 50], "u1", {"photometric": "minisblack", "extrasamples": ["unassalpha"]}, (100, 100, 100, 50)),
    ],
)
def test_tiles_have_the_colours_that_a_viewer_shows(tmp_path, pixel, dtype, options, expected):
    pixels = np.tile(np.array(pixel, dtype), (8, 8, 1))
    tifffile.imwrite(tmp_path / "a.tif", pixels, **{"photometric": "rgb", "planarconfig": "contig"} | options)
    assert Session(tmp_path / "a.tif").tiles.current["0/0/0"].getpixel((4, 4)) == pytest.approx(expected, abs=1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{} is over the limit. `max_megapixels` lifts it.", "a.png is over the limit. Open a part of it."),
        ("3 rows stay null; `min_measured` moves that threshold.", "3 rows stay null."),
        ("It holds several images. Choose with `channel` from: A, or all.", "It holds several images. Choose from: A."),
    ],
)
def test_messages_lose_paths_and_options(text, expected):
    path = Path("/folder/key/a.png")
    assert worded(text.format(path), path) == expected
