import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import inpaintkit
from inpaintkit.interfaces import Fill, Raster, Region, Request
from inpaintkit_plugins.wood.domain import Wood
from inpaintkit_plugins.wood.grain import straighten

LIVE, DEAD = (90, 100, 14), (230, 90, 14)


@pytest.fixture
def board(wood):
    """Also saved as board.png, with YOLO labels in board.txt."""
    pixels = wood(knots=[LIVE, DEAD])
    Image.fromarray(pixels).save("board.png")
    boxes = (f"{kind} {x / 320} {y / 200} {2 * r / 320} {2 * r / 200}\n" for kind, (x, y, r) in enumerate([LIVE, DEAD]))
    Path("board.txt").write_text("".join(boxes))
    Path("classes.txt").write_text("Live_Knot\nDead_Knot\n")
    return pixels


def changed(board, **options):
    return (inpaintkit.inpaint("board.png", "board.txt", model="mean", **options) != board).any(2)


def test_labels_that_name_knots_grow_to_their_halos(board, disc):
    hole = changed(board)
    assert hole[disc(board.shape, 90, 100, 26) | disc(board.shape, 230, 90, 26)].mean() > 0.99
    assert hole.mean() < 0.2


def test_a_halo_is_narrow_where_the_wood_is_clear(board, wood):
    stained = changed(board).sum()
    Image.fromarray(clear := wood()).save("board.png")
    assert changed(clear).sum() < 0.75 * stained


def test_grow_takes_the_place_of_halos(board):
    assert (changed(board, grow=2) != changed(board, grow=2, domain="picture")).sum() < 20


def test_other_class_names_do_not_make_it_wood(board):
    Path("classes.txt").write_text("cat\ndog\n")
    assert changed(board).sum() <= 2 * 30**2


def test_a_class_that_is_not_chosen_stays_even_inside_a_halo(board):
    with Path("board.txt").open("a") as labels:
        labels.write(f"1 {111 / 320} 0.5 {6 / 320} {6 / 200}\n")
    hole = changed(board, classes=["Live_Knot"])
    assert hole[80:120, 100:104].all() and not hole[98:102, 109:113].any() and not hole[:, 180:].any()


@pytest.mark.parametrize("grow", [None, 0])
@pytest.mark.parametrize("chosen", [1, 2])
def test_no_defect_or_halo_is_offered_for_copying(board, disc, grow, chosen):
    cores = [disc(board.shape, *knot) for knot in (LIVE, DEAD)]
    request = Request(Raster(board), np.any(cores[:chosen], 0), [Region("knot", core) for core in cores], grow=grow)
    offered = []

    def step(values, hole, ignore, source=None):
        offered.append(~hole & ~ignore & (True if source is None else source))
        return Fill(values.copy())

    Wood().plan(request).fill(board, step)
    collar = disc(board.shape, 230, 90, 18) if chosen == 2 else np.zeros_like(cores[0])
    assert not offered[0][disc(board.shape, 230, 90, 26) & ~collar].any()
    assert offered[0].mean() > 0.75


def test_a_label_over_most_of_the_picture_leaves_wood_to_copy(board):
    Path("board.txt").write_text("0 0.5 0.5 0.9 0.9\n")
    assert 0.75 < changed(board).mean() < 0.9


def test_a_band_of_colour_runs_through_a_repair(wood, disc):
    board = (wood() * np.where(abs(np.arange(320) - 160) < 12, 0.7, 1)[:, None]).astype(np.uint8)
    hole = disc(board.shape, 160, 100, 55)
    wood_fill, plain = (inpaintkit.inpaint(board, hole, model="mean", domain=name) for name in ("wood", "picture"))
    band = np.s_[70:130, 154:166]
    assert abs(wood_fill[band].mean() - board[band].mean()) < 5 < 25 < abs(plain[band].mean() - board[band].mean())


def test_mottling_like_the_boards_own_is_not_ironed_out(wood, disc):
    mottling = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 1, (200, 320)), (0, 0), 6)
    board = (wood() * (0.9 + mottling)[..., None]).astype(np.uint8)
    hole, inner = (disc(board.shape, 160, 100, radius) for radius in (55, 40))
    perfect = board.copy()
    straighten(perfect, hole, ~hole)
    assert abs(perfect.astype(int) - board)[inner].mean() < 0.7 * abs(board * mottling[..., None])[inner].mean()


def test_what_the_user_ignores_has_no_effect(wood, disc):
    board, ignore = wood(), np.zeros((200, 320), bool)
    board[:, :30] = 15
    ignore[130:170, :120] = True
    hole = disc(board.shape, 50, 100, 30)
    boards = (np.where(ignore[..., None], np.uint8(level), board) for level in (40, 200))
    first, second = (inpaintkit.inpaint(each, hole, domain="wood", ignore=ignore, model="telea") for each in boards)
    assert np.array_equal(first[hole], second[hole])


def test_missing_pixels_are_neither_filled_nor_seen(board):
    values = board / np.float32(255)
    values[:, 110:114] = np.nan
    result = inpaintkit.inpaint(values, find="wood", model="telea")
    assert np.array_equal(np.isnan(result), np.isnan(values))
    assert result[100, 90, 0] > 0.6


def test_neither_labels_nor_the_finder_import_torch(board):
    script = (
        "import sys, inpaintkit; inpaintkit.inpaint('board.png', 'board.txt', model='telea');"
        "assert inpaintkit.find('board.png', 'wood').any(); assert not {'torch', 'timm'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
