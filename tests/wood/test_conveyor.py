import numpy as np
import pytest

import inpaintkit
from inpaintkit_plugins.wood.conveyor import beside, find_edges

ROWS, COLUMNS = np.indices((200, 320))
DEPTH = np.minimum(COLUMNS - 30 - ROWS / 20, 290 - COLUMNS)
"""How far a pixel lies inside the board, whose left edge is slanted."""
BELTS = {"black": (14, 18, 20), "white": (250, 250, 250), "grey": (150, 150, 155), "blue": (40, 90, 200)}


@pytest.fixture
def on_belt(wood):
    def lay(colour="black", **options):
        cover = np.clip(0.5 + DEPTH / 4, 0, 1)[..., None]
        return np.rint(cover * wood(**options) + (1 - cover) * BELTS[colour]).astype(np.uint8)

    return lay


def filled(board, hole, **options):
    return inpaintkit.inpaint(board * ~hole[..., None], hole, domain="wood", **{"model": "telea"} | options)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("belt", ["black", "white"])
@pytest.mark.parametrize("knot", [np.s_[60:100, 38:70], np.s_[60:100, 10:70], np.s_[:40, 260:], np.s_[70:80, 5:15]])
def test_wood_and_conveyor_each_keep_to_their_side_of_the_edge(on_belt, knot, belt, turns):
    board, hole = on_belt(belt), np.zeros(DEPTH.shape, bool)
    hole[knot] = True
    result = np.rot90(filled(np.rot90(board, turns), np.rot90(hole, turns)), -turns).astype(int)
    assert np.array_equal(result[~hole], board[~hole])
    assert np.abs(result - board)[DEPTH > 3].max() < 40
    assert np.abs(result - board)[DEPTH < -3].max() < 8


@pytest.mark.parametrize("belt", BELTS)
def test_a_repair_has_the_scans_own_soft_edge(on_belt, belt):
    board, hole = on_belt(belt), (abs(ROWS - 100) < 35) & (COLUMNS > 26) & (COLUMNS < 70)
    error = np.abs(filled(board, hole).astype(int) - board).max(2)[hole & (abs(DEPTH) < 2)]
    hard = np.abs(np.where(DEPTH[..., None] > 0, np.median(board[DEPTH > 9], 0), BELTS[belt]) - board).max(2)
    assert error.mean() < 0.4 * hard[hole & (abs(DEPTH) < 2)].mean()


@pytest.mark.parametrize(
    "convert", [lambda a: a.astype(np.uint16) * 257, lambda a: a / np.float32(255), lambda a: a[..., 1]]
)
def test_the_edge_is_kept_in_any_type(on_belt, convert):
    board, hole = convert(on_belt()), (abs(ROWS - 100) < 25) & (COLUMNS < 70)
    result = inpaintkit.inpaint(board, hole, domain="wood", model="telea")
    assert result.dtype == board.dtype
    assert np.abs(result.astype(float) - board).max() < 0.2 * board.max()


def test_what_lay_under_the_hole_does_not_move_the_edge(on_belt):
    hole = (abs(ROWS - 80) < 30) & (COLUMNS < 60)
    boards = (np.where(hole[..., None], np.uint8(under), on_belt()) for under in (0, 255))
    first, second = (inpaintkit.inpaint(board, hole, domain="wood", model="telea") for board in boards)
    assert np.array_equal(first, second)


def test_a_sample_on_a_lid_has_four_edges(wood):
    sample = np.pad(wood(120, 200), ((40,), (60,), (0,)), constant_values=252)
    edges = find_edges(sample, np.zeros((200, 320), bool))
    assert np.array_equal(beside(edges, sample.shape), sample.min(2) == 252)


@pytest.mark.parametrize("grey", [False, True])
@pytest.mark.parametrize(("shade", "belt"), [(1, 15), (1, 250), (0.3, 250)])
def test_with_a_conveyor_on_one_side_the_wood_is_not_taken_for_another(wood, shade, belt, grey):
    board = (shade * wood()).astype(np.uint8)
    board[:, :40] = belt
    (edge,) = find_edges(board[..., 1] if grey else board, np.zeros(DEPTH.shape, bool))
    assert edge.turns == 0


def test_a_slanted_end_is_followed_until_it_leaves_the_picture(wood):
    conveyor = ROWS < 12 - COLUMNS / 20
    board = np.where(conveyor[..., None], np.uint8(15), wood())
    assert (beside(find_edges(board, np.zeros_like(conveyor)), board.shape) != conveyor).sum() < 0.1 * conveyor.sum()


@pytest.mark.parametrize("scene", ["night", "skyline", "spotlight", "sapwood"])
def test_what_only_resembles_a_conveyor_is_none(wood, scene):
    light = {
        "night": 0.1 + 0 * ROWS,
        "skyline": np.where(70 + 30 * np.sin(COLUMNS / 17) < ROWS, 1, 0.08),
        "spotlight": np.exp(-((ROWS - 100) ** 2 + (COLUMNS - 160) ** 2) / 5000),
        "sapwood": np.where(COLUMNS < 50, 1, 0.5),
    }[scene]
    assert not find_edges((light[..., None] * wood()).astype(np.uint8), np.zeros(DEPTH.shape, bool))


@pytest.mark.parametrize("belt", ["black", "white"])
def test_a_knot_that_fell_out_of_the_edge_becomes_wood(on_belt, disc, belt):
    board = on_belt(belt, knots=[(286, 100, 16)])
    board[disc(board.shape, 286, 100, 16)] = BELTS[belt]
    result = inpaintkit.inpaint(board, find="wood", model="telea").astype(int)
    assert np.abs(result - on_belt(belt)).max() < 60
