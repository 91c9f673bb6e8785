import numpy as np
import torch

from inpaintkit.hub import checkpoint
from inpaintkit.hub import config as configs
from inpaintkit.interfaces import Item, Raster
from inpaintkit.train import load_recipe
from inpaintkit.train.batches import Batch
from inpaintkit.train.examples import Examples, hold_out
from inpaintkit.train.stage import StageTrainer


def test_validation_holds_out_whole_sources():
    items = [Item(f"{board}-{crop}", str(board), lambda: None) for board in range(30) for crop in range(3)]
    training, validation = hold_out(items, 16)
    assert len(training) + len(validation) == 90 and len(validation) == 9
    assert not {item.source for item in training} & {item.source for item in validation}


def test_a_single_log_is_split_along_its_measured_rows():
    rows = np.arange(200.0)[:, None].repeat(4, 1)
    (training,), (validation,) = hold_out([Item("log", "log", lambda: Raster(rows, rows >= 100))], 16)
    assert training.load().values[:, 0].tolist() == list(range(80))
    assert validation.load().values[:, 0].tolist() == list(range(80, 100))


def test_the_gaps_of_a_log_are_never_part_of_a_hole(recipe, tmp_path):
    log = np.random.default_rng(0).random((300, 16))
    log[:, 4:8] = np.nan
    (tmp_path / "logs").mkdir()
    np.save(tmp_path / "logs/well.npy", log)
    examples = Examples(load_recipe(recipe).changed(data=tmp_path / "logs"), None)
    for example in [examples.training(32, 0, 0), *examples.validation()]:
        assert example.gaps.mean() == 0.25 and example.hole.any()
        assert example.truth.isfinite().all() and not (example.hole * example.gaps).any()


def test_what_stands_in_a_gap_teaches_nothing(recipe):
    stage = load_recipe(recipe).stages[0]
    hole, gaps = torch.zeros(2, 1, 1, 32, 32)
    hole[..., :8], gaps[..., 20:] = 1, 1
    results = []
    for filler in (0.0, 1.0):
        torch.manual_seed(0)
        generator, _ = configs.create({"name": "dilated-unet", "width": 4})
        batch = Batch(torch.rand(1, 3, 32, 32).masked_fill(gaps > 0, filler), hole, gaps, None)
        losses = StageTrainer(stage, generator, None, torch.device("cpu")).step(batch, 0, 0.5)
        results.append((losses, checkpoint.checksum(generator.state_dict())))
    assert results[0] == results[1]
