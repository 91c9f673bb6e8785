import subprocess
import sys

import cv2
import numpy as np
import pytest
from scipy.stats import spearmanr
from skimage import data

import inpaintkit
from inpaintkit.interfaces import Task
from inpaintkit_plugins.holes.shapes import Rectangles
from inpaintkit_plugins.patches.quilt.cut import cut
from inpaintkit_plugins.patches.quilt.method import Quilt

ROWS, COLUMNS = np.mgrid[:256, :256]
BLOCK = (abs(ROWS - 120) < 45) & (abs(COLUMNS - 135) < 50)
STRIPS = COLUMNS % 50 > 34


def test_it_is_the_default():
    assert inpaintkit.from_pretrained().name == "quilt"


def box(row, column, half_height, half_width):
    return (abs(ROWS - row) < half_height) & (abs(COLUMNS - column) < half_width)


def noise(sigma, seed=0):
    return np.random.default_rng(seed).normal(0, sigma, ROWS.shape)


def band(image, fine, coarse):
    return cv2.GaussianBlur(np.float32(image), (0, 0), fine) - cv2.GaussianBlur(np.float32(image), (0, 0), coarse)


@pytest.mark.parametrize("hole", [BLOCK, STRIPS], ids=["block", "strips"])
@pytest.mark.parametrize(
    "pattern",
    [ROWS // 9, (ROWS + COLUMNS) // 14, ROWS // 16 + COLUMNS // 16, ROWS // 21 + COLUMNS // 21],
    ids=["stripes", "diagonals", "checks", "odd checks"],
)
def test_stripes_and_checks_continue_exactly(pattern, hole):
    image = np.uint8([[200, 40, 30], [20, 90, 220]])[pattern % 2]
    assert np.array_equal(inpaintkit.inpaint(image, hole), image)


@pytest.mark.parametrize("texture", [data.grass, data.gravel, data.brick])
def test_a_texture_keeps_its_contrast_at_every_scale(texture):
    image = texture()[:256, :256]
    filled = inpaintkit.inpaint(image, BLOCK)
    for sigma in 0.5, 1, 2, 4:
        assert 0.75 < band(filled, sigma, 2 * sigma)[BLOCK].std() / band(image, sigma, 2 * sigma)[BLOCK].std() < 1.3


@pytest.mark.parametrize(("hole", "least"), [(BLOCK, 0.2), (ROWS == 99, 0.05)], ids=["block", "hairline"])
def test_another_seed_gives_another_fill(hole, least):
    image = data.gravel()[:256, :256]
    first, second = (inpaintkit.inpaint(image, hole, seed=seed)[hole].astype(int) for seed in (0, 1))
    assert abs(first - second).mean() > least * image.std()


def test_every_channel_is_copied_from_the_same_place():
    grass, gravel = data.grass()[:256, :256], data.gravel()[:256, :256]
    filled = inpaintkit.inpaint(np.dstack([grass, gravel, 255 - grass, gravel // 2, grass // 2]), BLOCK)[BLOCK]
    correlation = np.corrcoef(filled.T)
    assert correlation[0, 2] < -0.99 and correlation[0, 4] > 0.99 and correlation[1, 3] > 0.99


def test_only_sources_are_copied_however_far_they_are():
    image = np.float32(0.5 + 0.1 * np.where(COLUMNS < 200, np.sin(ROWS), np.sin(COLUMNS)) + noise(0.01))
    hole = box(128, 60, 30, 30)
    filled = inpaintkit.inpaint(image, hole, source=COLUMNS >= 200)[110:146, 42:78]
    assert np.diff(filled, axis=1).std() > 2 * np.diff(filled, axis=0).std()


def test_the_fill_follows_a_guide():
    image = np.float32(np.where(np.hypot(ROWS - 120, COLUMNS - 135) < 28, 0.8, 0.3 + 0.5 * (ROWS > 200)) + noise(0.03))
    hidden, guide = (image * ~BLOCK)[..., None], cv2.GaussianBlur(image, (0, 0), 3)[..., None]
    filled = Quilt().fill(Task(hidden, BLOCK, ~BLOCK, ~BLOCK, guide=guide)).image[..., 0]
    assert abs(cv2.GaussianBlur(filled, (0, 0), 3) - guide[..., 0])[BLOCK].mean() < 0.05
    assert np.median(abs(band(filled, 0.1, 1))[BLOCK]) > 0.7 * np.median(abs(band(image, 0.1, 1))[BLOCK])


@pytest.mark.parametrize("grain", [0, 2])
def test_a_box_in_a_speech_bubble_stays_white(grain):
    image, bubble = 250.0 * (np.hypot(ROWS % 6 - 2.5, COLUMNS % 6 - 2.5) > 2), np.hypot(ROWS - 128, 0.7 * COLUMNS - 90)
    image[bubble < 62], image[bubble < 60] = 0, 250
    hole = box(128, 128, 34, 52)
    assert inpaintkit.inpaint(np.uint8((image + noise(grain)).clip(0, 255)), hole)[hole].min() >= 250 - 8 * grain


def test_a_two_way_gradient_stays_smooth():
    image, hole = np.uint8(np.dstack([ROWS, COLUMNS, ROWS * COLUMNS / 255])), box(128, 128, 48, 48)
    error = inpaintkit.inpaint(image, hole).astype(int) - image
    assert abs(error).max() <= 6 and max(abs(np.diff(error, axis=axis)).max() for axis in (0, 1)) <= 2


def test_a_hole_in_an_opaque_part_stays_opaque():
    alpha = np.uint8(255 * np.clip((110 - np.hypot(ROWS - 128, COLUMNS - 128)) / 8, 0, 1))
    assert (inpaintkit.inpaint(np.dstack([data.coffee()[:256, :256], alpha]), BLOCK)[BLOCK, 3] == 255).all()


@pytest.mark.parametrize("classes", [3, 12])
def test_class_codes_are_never_blended(classes):
    parcels = np.argmax([cv2.GaussianBlur(noise(1, seed), (0, 0), 9) for seed in range(classes)], 0)
    image = np.uint16(7 * parcels**2)
    assert set(np.unique(inpaintkit.inpaint(image, BLOCK))) == set(np.unique(image))


@pytest.mark.parametrize("width", range(4))
def test_a_depth_map_s_shadow_is_near_or_far(width):
    radius = np.hypot(ROWS - 128, COLUMNS - 90)
    depth = np.uint16(np.where(radius < 70, 800 + 0.2 * ROWS, 3000 - 0.5 * ROWS) + noise(3, width))
    filled = inpaintkit.inpaint(depth, (np.hypot(ROWS - 128, COLUMNS - 108 - width) < 72) & (radius > 66))
    assert not ((filled > 1000) & (filled < 2700)).any()


def test_line_art_is_not_smudged():
    image = np.full((256, 256), 255, np.uint8)
    for x, y, radius in np.random.default_rng(0).integers(20, 240, (14, 3)).tolist():
        cv2.circle(image, (x, y), radius // 2, 0, 2, cv2.LINE_AA)
    filled = inpaintkit.inpaint(image, BLOCK)
    assert filled[cv2.erode(filled, np.ones((7, 7), np.uint8)) > 150].mean() > 254.5


def test_a_star_s_core_is_no_darker_than_its_rim():
    radius = np.hypot(ROWS - 128, COLUMNS - 128)
    star = np.float32(0.05 + 0.9 * np.exp(-(radius**2) / 400) + noise(0.004))
    core = radius < 12
    rim = star[(cv2.dilate(core.view(np.uint8), np.ones((3, 3), np.uint8)) > 0) & ~core]
    filled = inpaintkit.inpaint(star, core)[core]
    assert filled.min() >= rim.min() - 1e-6 and filled.mean() >= rim.mean()


def test_a_line_bends_to_meet_itself():
    line = cv2.GaussianBlur(np.float32(np.where(abs(ROWS - 120 - 7 * (COLUMNS > 128)) < 2, 40, 200)), (0, 0), 0.7)
    filled = inpaintkit.inpaint(np.uint8(line + noise(3)), box(124, 128, 30, 40))
    assert filled.min(0).max() < 110 and abs(np.diff(filled.argmin(0))).max() <= 2


@pytest.mark.parametrize("width", [3, 9])
@pytest.mark.parametrize("degrees", [8, 37, 73, 118])
def test_a_straight_line_crosses_a_texture_unbroken(degrees, width):
    aside = (ROWS - 123) * np.cos(np.radians(degrees)) - (COLUMNS - 131) * np.sin(np.radians(degrees))
    share = np.clip(width / 2 + 0.5 - abs(aside), 0, 1)
    image = np.uint8((1 - share) * (40 + data.gravel()[:256, :256] / 3) + share * 230)
    bright = cv2.dilate(inpaintkit.inpaint(image, BLOCK), np.ones((3, 3), np.uint8)) > 160
    assert bright[BLOCK & (abs(aside) < 1)].all()
    assert not bright[abs(aside) > width / 2 + 6].any()


def test_a_sloping_shore_is_carried_across_a_large_hole():
    rows, columns = np.mgrid[:700, :900]
    below = rows - 300 - columns / 9
    grain = cv2.blur(np.random.default_rng(0).normal(0, 40, rows.shape), (5, 3))
    scene = np.uint8(np.select([below < -25, below < 0], [210 - rows / 9, 50 + grain], 140 + grain / 2).clip(0, 255))
    hole = (abs(rows - 340) < 170) & (abs(columns - 450) < 190)
    filled = cv2.blur(inpaintkit.inpaint(scene, hole), (5, 5))
    assert (filled[abs(below + 12) < 4] < 95).all() and (filled[abs(below + 12) > 24] > 95).all()


def test_a_very_long_rim_is_no_error():
    image = np.tile(data.gravel(), (2, 2))
    hole = (np.indices(image.shape) % 40 < 19).all(0)
    assert 0.8 < inpaintkit.inpaint(image, hole)[hole].std() / image.std() < 1.2


def test_photographed_checks_keep_their_squares():
    u, v = (ROWS * np.cos(turn) + COLUMNS * np.sin(turn) for turn in (0.3, 0.3 + np.pi / 2))
    checks = np.tanh(8 * np.sin(u / 8) * np.sin(v / 8))
    filled = inpaintkit.inpaint(np.uint8(128 + 80 * checks + noise(5)), BLOCK)
    assert ((filled > 128) == (checks > 0))[BLOCK & (abs(checks) > 0.9)].mean() > 0.99


def test_a_removed_car_leaves_road():
    road = 110 + noise(5)
    for row, column in (60, 40), (70, 130), (55, 215), (190, 50), (180, 128), (200, 210):
        road[box(row, column, 14, 26)], road[box(row, column, 10, 8)] = 230, 20
    hole = box(180, 128, 24, 38)
    assert abs(inpaintkit.inpaint(np.uint8(road), hole)[hole] - 110.0).max() < 35


def test_a_horizon_is_carried_across():
    scene = np.uint8(np.where(ROWS < 140, 200 - ROWS / 4 + noise(2), 70 + 60 * cv2.blur(noise(1), (7, 1))).clip(0, 255))
    filled = cv2.blur(inpaintkit.inpaint(scene, box(120, 128, 60, 45)), (9, 1))
    assert (filled[:138] > 140).all() and (filled[142:] < 140).mean() > 0.995


def test_dust_gets_the_grain_around_it():
    film = np.uint8(120 + 30 * np.sin(ROWS / 30) + 12 * cv2.GaussianBlur(noise(1), (0, 0), 0.7))
    dust = np.hypot(ROWS % 19 - 9, COLUMNS % 21 - 10) < 1 + ROWS // 64
    assert 0.9 < band(inpaintkit.inpaint(film, dust), 0.1, 1.5)[dust].std() / band(film, 0.1, 1.5)[dust].std() < 1.15


def test_thousands_of_dead_pixels_keep_a_photograph_s_edges():
    image, dead = data.astronaut()[:256, 128:384], np.random.default_rng(0).random((256, 256)) < 0.05
    quilt, telea = (
        abs(inpaintkit.inpaint(image, dead, model=m) - 1.0 * image)[dead].mean() for m in ("quilt", "telea")
    )
    assert quilt < telea


def test_uncertainty_ranks_the_error_better_than_distance_and_is_in_the_image_s_units():
    advantages, ratios = [], []
    for seed, photograph in enumerate([data.astronaut(), data.coffee(), data.chelsea(), data.rocket()]):
        image = cv2.resize(photograph, (256, 256), interpolation=cv2.INTER_AREA)
        hole = Rectangles().draw(256, 256, np.random.default_rng(seed), None)
        filled, uncertainty = inpaintkit.inpaint(image, hole, return_uncertainty=True)
        error = abs(filled.astype(float) - image).mean(2)[hole]
        distance = cv2.distanceTransform(hole.view(np.uint8), cv2.DIST_L2, 3)[hole]
        advantages.append(spearmanr(uncertainty[hole], error).statistic - spearmanr(distance, error).statistic)
        ratios.append(uncertainty[hole].mean() / error.mean())
    assert np.mean(advantages) > 0 and 0.5 < np.median(ratios) < 2


def test_the_cut_takes_the_cheapest_seam():
    columns = COLUMNS[:20, :30]
    old, piece = (
        np.float32(np.where(abs(columns - 17.5) < 1, 0, (-1) ** (ROWS[:20, :30] + columns))),
        np.float32(0 * columns),
    )
    taken = cut(old, piece, columns < 10, (columns >= 10) & (columns < 25), columns >= 10, columns >= 0, 1)
    assert np.array_equal(taken, columns <= 17)


def test_it_fills_without_torch_where_nothing_can_be_cached(tmp_path):
    script = """if True:
        import sys, numba.core.caching, numpy, inpaintkit
        numba.core.caching.CacheImpl._locator_classes = []  # what numba is left with when no folder can be written
        image = numpy.random.default_rng(0).random((24, 24))
        inpaintkit.inpaint(image, numpy.eye(24, dtype=bool))
        assert "torch" not in sys.modules"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True, cwd=tmp_path)
    assert done.stderr.count("Compiling") == 1


def test_a_clipped_highlight_keeps_its_warmth_when_its_piece_is_darkened():
    hole, cold = box(128, 190, 45, 40), []
    for seed in range(3):
        texture = cv2.GaussianBlur(noise(1, seed), (0, 0), 2)
        light = 250 - 0.3 * COLUMNS + 22 * texture / texture.std()
        image = np.uint8(np.add(light[..., None], [20, -10, -60]).clip(0, 255))
        red, green, _ = inpaintkit.from_pretrained().inpaint(image, hole, source=COLUMNS < 90)[hole].astype(int).T
        cold.append(np.mean(red - green < 15))
    assert np.mean(cold) < 0.065
