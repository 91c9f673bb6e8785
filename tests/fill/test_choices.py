"""Seeds and samples, where a fill may copy from, guides and finders."""

import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import inpaintkit
from inpaintkit import InpaintError, Model
from inpaintkit.fill import pipeline
from inpaintkit.interfaces import Fill, Finder, Method, Region


class Shuffle(Method):
    """Copies random sources, or the guide."""

    copies = varies = True

    def fill(self, task):
        assert not (task.source & ~task.known).any() and not (task.hole & task.known).any()
        pool = task.image[task.source]
        drawn = pool[np.random.default_rng(task.seed).integers(len(pool), size=task.hole.shape)]
        return Fill(drawn if task.guide is None else task.guide)


SHUFFLE = Model("shuffle", Shuffle(), {})


@pytest.mark.parametrize("model", ["patchmatch", "tmgan"])
def test_samples_are_the_fills_of_the_following_seeds(fill, photo, hole, load, model):
    fill("photo.png", "out.png", mask="mask.png", model=model, seed=4, samples=2)
    first, second = inpaintkit.inpaint(photo, hole, model=model, seed=4, samples=2)
    assert np.array_equal(load("out-1.png"), first) and np.array_equal(load("out-2.png"), second)
    assert np.array_equal(inpaintkit.inpaint(photo, hole, model=model, seed=5), second)
    assert not np.array_equal(first, second)


@pytest.mark.parametrize(("options", "message"), [({"samples": 2}, "same fill"), ({"guide": "mean"}, "cannot follow")])
def test_a_model_that_cannot_is_refused(fill, photo, options, message):
    with pytest.raises(InpaintError, match=message):
        fill("photo.png", "out.png", mask="mask.png", **options)


@pytest.mark.parametrize("option", ["ignore", "source"])
def test_what_may_not_be_copied_does_not_reach_the_fill(fill, photo, hole, load, option):
    red = np.zeros_like(hole)
    red[:, :30] = True
    photo[red] = 255, 0, 0
    Image.fromarray(photo).save("photo.png")
    Image.fromarray(red if option == "ignore" else ~red).save("where.png")
    fill("photo.png", "out.png", mask="mask.png", **{option: "where.png"})
    assert load("out.png")[hole].min() >= 100
    assert np.array_equal(load("out.png")[~hole], photo[~hole])


@pytest.mark.parametrize("wrap", ["none", "xy"])
def test_a_source_may_lie_far_from_the_hole(wrap):
    values, hole, source = np.full((900, 1500), 10, np.uint8), *np.zeros((2, 900, 1500), bool)
    hole[20:50, 30:60] = source[800:870, 1300:1400] = True
    values[source] = np.random.default_rng(0).integers(100, 200, source.sum())
    filled = inpaintkit.inpaint(values, hole, model=SHUFFLE, source=source, wrap=wrap)
    assert filled[hole].min() >= 100 and filled[hole].std() > 20


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_a_guide_sees_a_whole_large_hole_at_its_own_size(dtype):
    class Small(Method):
        size, calls = 64, 0

        def fill(self, task):
            self.calls += 1
            return inpaintkit.from_pretrained("linear").method.fill(task)

    ramp, hole = np.tile(np.linspace(0, 250, 1400), (1000, 1)).astype(dtype), np.zeros((1000, 1400), bool)
    hole[400:600, 500:800] = hole[5:9, 5:9] = True
    guide = Model("small", Small(), {})
    filled = inpaintkit.inpaint(ramp * ~hole, hole, model=SHUFFLE, guide=guide)
    assert np.abs(filled.astype(float) - ramp).max() < 4
    assert guide.method.calls == 2


def test_finds_are_filled_or_written_for_review(cli, photo, hole, load, monkeypatch):
    class Black(Finder):
        def find(self, values, sensitivity):
            return [Region("=black", ~values[10:22, 30:46].any(2), 10, 30, sensitivity)]

    monkeypatch.setattr(pipeline, "load_finder", lambda name: Black())
    assert np.array_equal(inpaintkit.find(photo, "black"), hole)
    assert cli("find", "black", "photo.png", "-o", "found", "--sensitivity=0.7").exit_code == 0
    assert np.array_equal(load("found/photo_mask.png") > 0, hole)
    (row,) = csv.DictReader(Path("found/finds.csv").read_text().splitlines())
    assert list(row.values()) == ["photo.png", "'=black", "0.7", "30", "10", "16", "12", "192"]
    assert "exists" in cli("find", "black", "photo.png", "-o", "found").stderr
    for name, option in ("a.png", "--find=black"), ("b.png", "--mask=found"):
        assert cli("fill", "photo.png", option, "--model=telea", "-o", name).exit_code == 0
    assert load("a.png").min() >= 100 and np.array_equal(load("a.png"), load("b.png"))
