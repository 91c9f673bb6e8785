from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.numpy import save_file

import inpaintkit
from inpaintkit_plugins.wood.finder import SHIPPED, read_weights
from inpaintkit_plugins.wood.finder.network import KINDS, Network, forward
from inpaintkit_plugins.wood.training.boards import kind_number, read_boards
from inpaintkit_plugins.wood.training.loop import Trainee


@pytest.fixture
def marked(wood, disc):
    """Boards with a pale chalk mark, in boards/ and masks/. Returns another such board, and its mark."""

    def draw(seed):
        board = wood(160, 200, seed=seed)
        mark = disc(board.shape, 50 + 30 * seed, 80, 14)
        board[mark] = np.minimum(board[mark] * [1.15, 1.2, 1.25], 255)
        return board, mark

    for folder, place in ("boards", 0), ("masks", 1):
        Path(folder).mkdir()
        for seed in range(3):
            Image.fromarray(draw(seed)[place]).save(f"{folder}/{seed}.png")
    return draw(3)


def test_numpy_runs_the_network_as_torch_does():
    weights, picture = read_weights(SHIPPED), np.random.default_rng(0).normal(0, 0.5, (48, 80, 3)).astype(np.float32)
    with torch.no_grad():
        trainee = Trainee(weights, torch.device("cpu"), learning=False)
        expected = forward(trainee, torch.from_numpy(picture).permute(2, 0, 1)[None])
    for ours, theirs in zip(Network(weights)(picture), expected, strict=True):
        np.testing.assert_allclose(ours, theirs[0].permute(1, 2, 0), atol=2e-3)


def test_a_trained_finder_marks_what_its_labels_do(cli, marked):
    board, mark = marked
    assert not inpaintkit.find(board, "wood").any()
    result = cli("train-finder", "boards", "--mask=masks", "--out=chalk", "--steps=40", "--rate=3e-3")
    assert result.exit_code == 0, result.stderr
    hole = inpaintkit.find(board, "chalk")
    assert hole[mark].all() and hole.mean() < 0.2


def test_training_refuses_bad_input_before_it_starts(cli, marked):
    assert "not empty" in cli("train-finder", "boards", "--mask=masks", "--out=masks").stderr
    assert "cannot be read" in cli("train-finder", "boards", "--mask=masks", "--out=new", "--init=boards").stderr
    for path in Path("masks").iterdir():
        Image.new("L", (200, 160)).save(path)
    assert "no defect" in cli("train-finder", "boards", "--mask=masks", "--out=new").stderr
    Path("masks/1.png").unlink()
    assert "1.png has no mask" in cli("train-finder", "boards", "--mask=masks", "--out=new").stderr
    assert not Path("new").exists()


def test_a_folder_with_other_weights_is_refused(wood):
    Path("config.json").write_text('{"format": 1, "finder": {"name": "wood"}}')
    save_file({"weight": np.zeros(3)}, "model.safetensors")
    with pytest.raises(inpaintkit.InpaintError, match="does not hold a wood finder"):
        inpaintkit.find(wood(), ".")


def test_boards_are_turned_upright_with_their_labels(wood):
    Path("boards").mkdir()
    Image.fromarray(wood(knots=[(60, 150, 10)]).swapaxes(0, 1)).save("boards/a.png")
    Path("boards/a_anno.txt").write_text("Dead_Knot\t0.7\t0.15\t0.8\t0.22\n")
    (board,) = read_boards(Path("boards"), Path("boards"))
    assert board.kinds[150, 60] == 1 + KINDS.index("knot") and board.tone[150, 60, 1] < -0.5


def test_class_names_are_sorted_into_kinds():
    numbers = [kind_number(name) for name in ("knot_with_crack", "End split", "Marrow", "chalk")]
    assert numbers == [1 + KINDS.index(kind) for kind in ("knot", "crack", "pith")] + [1 + len(KINDS)]
