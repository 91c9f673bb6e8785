"""A picture of a log keeps to its colour scale, and its grid stays out of the rock."""

import numpy as np
from matplotlib import colormaps
from PIL import Image

from inpaintkit import fill_file
from inpaintkit_plugins.borehole.plotted import grid_lines
from inpaintkit_plugins.borehole.walls import fractured_wall, pad_gaps

GAPS = pad_gaps((200, 180), 4, 0.3, 10, 0.1)
PLOT = colormaps["inferno"](fractured_wall(np.random.default_rng(0), GAPS.shape).values, bytes=True)[..., :3]


def test_the_fill_has_only_the_colours_of_the_rock_and_the_grid_stays_where_it_was(tmp_path):
    picture, grid = np.where(GAPS[..., None], np.uint8(255), PLOT), np.zeros_like(GAPS)
    grid[60] = grid[140:142] = grid[:, 70] = grid[:, 96] = True
    picture[grid] = 0, 200, 200
    Image.fromarray(picture).save(tmp_path / "log.png")
    fill_file(tmp_path / "log.png", tmp_path / "out.png", nodata="white", wrap="x")
    after, filled = (np.asarray(Image.open(tmp_path / name)) for name in ("out.png", "out.png.mask.png"))
    assert filled[GAPS].all()
    assert np.array_equal(after[~filled], picture[~filled])
    assert {*map(tuple, after[filled])} <= {*map(tuple, PLOT[~GAPS])}
    errors = np.abs(after.astype(int) - PLOT).mean(axis=2)
    assert errors[filled & grid].mean() < 2 * errors[filled].mean() < 20


def test_a_thin_level_bed_is_no_grid_line():
    picture = PLOT.copy()
    picture[60] = 0
    picture[GAPS] = 255
    assert not grid_lines(picture, (255, 255, 255), GAPS).any()
