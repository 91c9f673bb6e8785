"""The synthetic walls, and the score for crossings."""

import numpy as np

from inpaintkit import inpaint
from inpaintkit.interfaces import Case
from inpaintkit_plugins.borehole.crossings import Crossings
from inpaintkit_plugins.borehole.dataset import Walls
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
