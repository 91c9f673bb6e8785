import cv2
import numpy as np
import pytest
from PIL import Image

import inpaintkit
from inpaintkit_plugins.wood import conveyor

ROWS, COLUMNS = np.indices((160, 240))
ON_BOARD = (30 + ROWS // 20 <= COLUMNS) & (COLUMNS < 215)


@pytest.fixture
def board(texture):
    return np.where(ON_BOARD[..., None], 150 + 80 * texture(160, 240), 10 + 15 * texture(160, 240)).astype(np.uint8)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("knot", [np.s_[60:100, 36:70], np.s_[60:100, 20:70], np.s_[:40, 190:], np.s_[70:80, 5:15]])
def test_wood_and_conveyor_each_keep_to_their_side_of_the_edge(fill, board, load, knot, turns):
    hole = np.zeros_like(ON_BOARD)
    hole[knot] = True
    Image.fromarray(np.rot90(board * ~hole[..., None], turns)).save("board.png")
    Image.fromarray(np.rot90(hole, turns)).save("knot.png")
    fill("board.png", "out.png", mask="knot.png", domain="wood")
    result = np.rot90(load("out.png"), -turns)
    off_the_edge = cv2.morphologyEx(ON_BOARD.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((3, 3))) == 0
    assert np.array_equal(result[~hole], board[~hole])
    assert result[ON_BOARD & off_the_edge].min() >= 150
    assert 10 <= result[~ON_BOARD & off_the_edge].min() <= result[~ON_BOARD & off_the_edge].max() <= 25


def test_what_lay_under_the_hole_does_not_move_the_edge(board):
    hole = (abs(ROWS - 80) < 30) & (COLUMNS < 60)
    plans = [conveyor.plan(np.where(hole[..., None], np.uint8(under), board), hole) for under in (0, 255)]
    assert np.array_equal(plans[0].conveyor, plans[1].conveyor)
    assert np.array_equal(plans[0].ignore, plans[1].ignore)


@pytest.mark.parametrize("scene", ["night", "skyline", "spotlight"])
def test_a_dark_photograph_is_filled_like_any_other(fill, texture, load, scene):
    light = {
        "night": 0.1 + 0 * ROWS,
        "skyline": np.where(70 + 30 * np.sin(COLUMNS / 17) < ROWS, 1, 0.08),
        "spotlight": np.exp(-((ROWS - 80) ** 2 + (COLUMNS - 120) ** 2) / 3000),
    }[scene]
    photo = (light[..., None] * (120 + 130 * texture(160, 240))).astype(np.uint8)
    hole = (abs(ROWS - 50) < 20) & (abs(COLUMNS - 60) < 25)
    Image.fromarray(photo).save("photo.png")
    Image.fromarray(hole).save("mask.png")
    fill("photo.png", "out.png", mask="mask.png", domain="wood")
    assert np.array_equal(load("out.png"), inpaintkit.inpaint(photo, hole, model="telea"))


def test_a_picture_is_not_searched_for_a_conveyor(fill, board, load):
    hole = (abs(ROWS - 80) < 20) & (abs(COLUMNS - 40) < 20)
    Image.fromarray(board).save("board.png")
    Image.fromarray(hole).save("knot.png")
    fill("board.png", "out.png", mask="knot.png")
    assert np.array_equal(load("out.png"), inpaintkit.inpaint(board, hole, model="telea"))
    assert not np.array_equal(load("out.png"), inpaintkit.inpaint(board, hole, model="telea", domain="wood"))
