import csv
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import inpaintkit
from inpaintkit_plugins.wood.finder import WoodFinder

KNOT = (120, 90, 13)


@pytest.fixture(scope="module")
def find():
    finder = WoodFinder()
    return lambda values, sensitivity=0.5: finder.find(values, sensitivity)


def covered(regions, shape):
    mask = np.zeros(shape[:2], bool)
    for region in regions:
        mask[region.box] |= region.pixels
    return mask


@pytest.mark.parametrize("angle", [0, 30, 45, 90, 120])
def test_a_knot_is_found_at_any_angle_and_the_grain_is_not(find, wood, disc, angle):
    turn = cv2.getRotationMatrix2D((200, 200), angle, 1)
    knotty, clear = (
        cv2.warpAffine(wood(400, 400, k), turn, (400, 400))[70:330, 70:330] for k in ([(200, 200, 14)], [])
    )
    (knot,) = find(knotty)
    assert knot.label == "knot" and 0.5 < knot.confidence <= 1
    assert covered([knot], knotty.shape)[disc(knotty.shape, 130, 130, 13)].all()
    assert not find(clear)


@pytest.mark.parametrize("zoom", [0.5, 3, 7])
def test_a_knot_is_found_at_any_resolution(find, wood, disc, zoom):
    board = cv2.resize(wood(knots=[KNOT]), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    mask = covered(find(board), board.shape)
    assert mask[disc(board.shape, *zoom * np.array(KNOT))].mean() > 0.95 and mask.mean() < 0.08


def test_a_knot_larger_than_any_training_crop_is_found_whole(find, wood, disc):
    board = wood(560, 560, [(280, 280, 80)])
    assert covered(find(board), board.shape)[disc(board.shape, 280, 280, 80)].mean() > 0.95


def test_a_hairline_crack_and_a_wormhole_are_found_in_a_large_scan(find, wood):
    board = cv2.resize(wood(224, 612), None, fx=4, fy=4, interpolation=cv2.INTER_CUBIC)
    path = np.c_[900 + np.random.default_rng(0).normal(0.8, 2, 30).cumsum(), np.arange(200, 650, 15)].astype(np.int32)
    cv2.polylines(board, [path], False, (70, 55, 40), 1, cv2.LINE_AA)
    cv2.circle(board, (1800, 400), 7, (40, 30, 20), -1, cv2.LINE_AA)
    regions = find(board)
    mask = covered(regions, board.shape)
    assert mask[path[:, 1], path[:, 0]].mean() > 0.9 and mask[400, 1800]
    assert len(regions) == 2 and regions[0].label == "crack"


@pytest.mark.parametrize(
    "convert",
    [
        lambda a: a.astype(np.uint16) * 257,
        lambda a: a.astype(np.uint16) * 16,
        lambda a: a / 255,
        lambda a: a // 4,
        lambda a: a[..., 1],
        lambda a: np.dstack([a, a[..., 0] * 0 + 255]),
    ],
    ids=["16-bit", "12-bit", "float", "dark", "grey", "alpha"],
)
def test_type_and_exposure_do_not_matter(find, wood, convert):
    board = wood(knots=[KNOT])
    expected, mask = (covered(find(values), board.shape) for values in (board, convert(board)))
    assert (expected & mask).sum() > 0.75 * (expected | mask).sum()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 1), (3, 900, 3), (64, 64, 3)])
@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_picture_has_no_defects(find, shape, level):
    assert not find(np.full(shape, level, np.uint8))


def test_more_sensitivity_marks_fainter_knots(find, wood):
    clear, knotty = wood().astype(float), wood(knots=[KNOT])
    boards = [(clear + share * (knotty - clear)).astype(np.uint8) for share in np.linspace(0.05, 0.5, 12)]
    counts = [sum(bool(find(board, sensitivity)) for board in boards) for sensitivity in (0, 0.5, 1)]
    assert counts == sorted(counts) and counts[0] < counts[2]


@pytest.mark.parametrize("model", [[], ["--model=telea"]])
def test_saved_masks_give_the_same_fill_as_the_finder(cli, wood, model):
    board = wood(knots=[KNOT, (45, 150, 12)])
    board[:, :35] = 15
    Path("scans").mkdir()
    Image.fromarray(board).save("scans/a.png")
    assert cli("find", "wood", "scans", "-o", "masks").exit_code == 0
    assert cli("fill", "scans", "--find=wood", "-o", "direct", *model).exit_code == 0
    assert cli("fill", "scans", "--mask=masks", "--domain=wood", "-o", "reviewed", *model).exit_code == 0
    direct, reviewed = (np.asarray(Image.open(f"{folder}/a.png")) for folder in ("direct", "reviewed"))
    assert np.array_equal(direct, reviewed) and direct[:, 40:, 0].min() > 150
    assert [row["class"] for row in csv.DictReader(Path("masks/finds.csv").read_text().splitlines())] == ["knot"] * 2
    assert model or not inpaintkit.find(direct, "wood").any()


def test_real_boards(find, data_root):
    found = []
    for path in sorted(data_root.glob("veneer/labelled/test/images/*"))[::25]:
        labels = np.asarray(Image.open(path.parents[1] / "labels" / f"{path.stem}_l.png"))
        mask = covered(find(np.asarray(Image.open(path))), labels.shape)
        count, parts = cv2.connectedComponents(np.uint8(labels > 0))
        found += [mask[parts == part].mean() >= 0.5 for part in range(1, count)]
    assert len(found) > 10 and np.mean(found) > 0.8
