"""The synthetic walls, and the score for crossings."""

import subprocess
import sys

import numpy as np
from PIL import Image
from safetensors.numpy import load_file

from inpaintkit import inpaint
from inpaintkit.interfaces import Case
from inpaintkit_plugins.borehole.crossings import Crossings
from inpaintkit_plugins.borehole.dataset import Walls
from inpaintkit_plugins.borehole.strata.network import shipped
from inpaintkit_plugins.borehole.walls import pad_gaps


def test_walls_differ_from_each_other_repeat_themselves_and_join_at_their_edges():
    items = Walls().items("train")[:12]
    walls = [np.atleast_3d(item.load().values)[..., 0].astype(float) for item in items]
    assert np.array_equal(items[1].load().values, walls[1])
    assert np.abs(np.corrcoef([wall.ravel() for wall in walls]) - np.eye(12)).max() < 0.5
    at_edge, inside = (sum(np.abs(wall[:, x] - wall[:, x - 1]).mean() for wall in walls) for x in (0, 100))
    assert at_edge < 1.4 * inside


def test_the_score_tells_the_truth_from_straight_lines_and_skips_a_wall_with_no_fracture():
    truth, gaps = np.dstack([Walls().items("test")[0].load().values] * 3), pad_gaps((256, 256), 4, 0.3, 9)

    def score(truth, fill):
        return Crossings().measure(Case(truth, fill, gaps, np.zeros_like(gaps)))[0]

    assert score(truth, truth) == 1
    assert score(truth, inpaint(truth, gaps, model="linear")) < 0.3
    assert np.isnan(score(0 * truth, truth))


def test_the_training_script_writes_weights_like_the_shipped_ones(tmp_path):
    Image.fromarray(Walls().items("test")[0].load().values).save(tmp_path / "texture.png")
    arguments = [tmp_path / "texture.png", "-o", tmp_path / "weights", "--walls", 4, "--steps", 3]
    command = [sys.executable, "-m", "inpaintkit_plugins.borehole.strata.train", *map(str, arguments)]
    subprocess.run(command, check=True)
    trained = load_file(tmp_path / "weights")
    assert {name: w.shape for name, w in trained.items()} == {name: w.shape for name, w in shipped().items()}
    assert all(np.isfinite(weights).all() for weights in trained.values())
