import csv
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

from inpaintkit import InpaintError, Model, from_pretrained, registry
from inpaintkit.bench import bench, export
from inpaintkit.bench.tables import tables
from inpaintkit.fill.model import as_method
from inpaintkit.hub import config as configs
from inpaintkit.interfaces import Generator, Protocol
from inpaintkit_plugins.metrics.fid import Fid


def scores(report, model):
    (row,) = (row for row in report["results"] if row["model"] == model)
    return [row[score["key"]] for score in report["scores"]]


def scripted(name, forward):
    """A model that is `mean` in all but its name and what it does."""
    generator = Generator()
    generator.forward = forward
    return replace(from_pretrained("mean"), name=name, method=as_method(generator, "cpu"))


def noisy(image, hole):
    return {"image": torch.rand_like(image)}


def test_json_on_the_embedded_set(cli):
    result = cli("bench", "--models", "mean,telea", "--limit", 2, "--size", 32, "--no-lpips", "--json")
    report = json.loads(result.stdout)
    assert [(row["model"], row["dataset"]) for row in report["results"]] == [("mean", "sample"), ("telea", "sample")]
    assert all(10 < row["psnr"] < 60 and 0 < row["ssim"] < 1 for row in report["results"])
    assert "2 of its 10 files" in report["datasets"][0]["subset"]


def test_scores_depend_on_neither_batch_size_nor_order(pictures, lpips):
    models = ["mean", "telea", scripted("noise", noisy)]
    one, three = bench(models, pictures, limit=2), bench(models[::-1], pictures, limit=2, batch_size=3)
    for name in ("mean", "telea", "noise"):
        assert scores(one, name) == pytest.approx(scores(three, name), rel=1e-5)
    assert one["results"][0]["mps"] == pytest.approx(100 * (1 - one["results"][0]["lpips"]))


def test_two_processes_give_the_scores_of_one(pictures, free_port):
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"]
    command = ["-m", "inpaintkit", "bench", "--models", "mean,telea", "--datasets", pictures, "--no-lpips", "--json"]
    done = subprocess.run([*launch, "--main_process_port", free_port, *command, "--device", "cpu"], capture_output=True)
    assert done.returncode == 0, done.stderr
    two, one = json.loads(done.stdout), bench(["mean", "telea"], pictures, lpips=False, device="cpu")
    assert two["environment"]["processes"] == 2
    assert (two["results"], two["comparisons"]) == (one["results"], one["comparisons"])


def test_the_table_ranks_the_models_and_says_how_sure_it_is(pictures, cli):
    twin = replace(from_pretrained("telea"), name="twin")
    tied = tables(bench(["mean", "telea", twin], pictures, lpips=False))[0]
    assert [(row[1], row[3][:11]) for row in tied.rows] == [
        ("telea", "cannot tell"),
        ("twin", "yes, p=0.00"),
        ("mean", ""),
    ]
    assert "No clear winner by PSNR: telea leads, but cannot be told from twin." in tied.verdict
    command = ["bench", "--models", "mean,telea", "--datasets", pictures, "--no-lpips"]
    assert "telea is best by PSNR" in cli(*command).stdout
    assert "Too few pictures" in cli(*command, "--limit", 5).stdout


@pytest.mark.parametrize(("limit", "plots"), [(29, 0), (30, 1)])
def test_a_plot_needs_enough_pictures(tmp_path, monkeypatch, limit, plots):
    protocol = Protocol("two", 1, bins=((0.1, 0.2), (0.3, 0.4)), size=16)
    monkeypatch.setattr(registry.find("dataset", "synthetic").load(), "protocols", (protocol,))
    bench("mean", "synthetic", out=tmp_path, limit=limit, lpips=False)
    assert (tmp_path / "report.html").read_text("utf-8").count("data:image/svg") == plots


def test_without_its_backbone_lpips_is_left_out(pictures, monkeypatch, cli):
    def offline(*_):
        raise ConnectionError

    registry.find("metric", "spot").load()  # or timm would import the stand-in, and keep it
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    result = cli("bench", "--models", "mean", "--datasets", pictures, "--json")
    (row,) = json.loads(result.stdout)["results"]
    assert (result.exit_code, row["lpips"]) == (0, None)
    assert row["psnr"] > 10
    assert "did not download" in result.stderr
    asked = cli("bench", "--models", "mean", "--datasets", pictures, "--scores", "spot", "--no-lpips")
    assert (asked.exit_code, "88 MB" in asked.stderr) == (1, True)


def test_gaps_are_not_scored(tmp_path):
    """Scored as exact, a gap over half the picture would add 3 dB."""
    image = np.random.default_rng(0).normal(50, 9, (48, 48))
    image[:, 24:] = np.nan
    np.save(tmp_path / "well.npy", image)
    (row,) = bench("mean", tmp_path, protocol="strips", lpips=False)["results"]
    assert 0.1 < row["hole"] < 0.5
    assert row["psnr"] == pytest.approx(row["psnr_hole"] - 10 * np.log10(row["hole"]), abs=1e-3)


def test_a_narrow_log_gets_the_scores_that_fit_it(tmp_path, lpips):
    (logs := tmp_path / "logs").mkdir()
    np.save(logs / "well.npy", np.random.default_rng(0).normal(50, 9, (100, 8)))
    (row,) = bench("mean", logs, out=tmp_path / "out")["results"]
    assert (row["ssim"], row["lpips"]) == (None, None)
    assert row["psnr"] > 10


def test_what_fails_is_reported_and_the_rest_go_on(pictures, tmp_path, cli):
    calls = iter([noisy, noisy])
    report = bench([scripted("flaky", lambda *inputs: next(calls)(*inputs)), "mean"], pictures, lpips=False)
    assert [(row["model"], row["pictures"]) for row in report["results"]] == [("mean", 8)]
    assert [failure["model"] for failure in report["failures"]] == ["flaky"]

    (pictures / "0.png").write_bytes(b"not a picture")
    result = cli("bench", "--models", f"{tmp_path},mean", "--datasets", pictures, "--no-lpips", "--json")
    assert (result.exit_code, json.loads(result.stdout)["results"][0]["pictures"]) == (1, 7)
    assert "0.png" in result.stderr
    assert "has no config.json" in result.stderr
    assert "Did you mean 'telea'" in cli("bench", "--models", "mean,teleaa").stderr


def test_an_interrupted_run_resumes(pictures, tmp_path, monkeypatch):
    fills, allowed = [], 5

    def forward(image, hole):
        if len(fills) == allowed:
            raise KeyboardInterrupt
        fills.append(image.shape)
        return noisy(image, hole)

    monkeypatch.setattr("inpaintkit.bench.outputs.write", lambda *_: None)
    model, out = scripted("noise", forward), tmp_path / "out"
    with pytest.raises(KeyboardInterrupt):
        bench(model, pictures, out=out, lpips=False)
    (journal,) = out.iterdir()
    journal.write_bytes(journal.read_bytes()[:-15])  # as a kill in mid-write leaves it
    fills, allowed = [], None
    resumed = bench(model, pictures, out=out, lpips=False)
    assert len([shape for shape in fills if shape[-1] < 256]) == 4
    assert resumed["results"] == bench(model, pictures, lpips=False)["results"]
    assert not list(out.iterdir())


def test_out_writes_every_form_and_names_stay_text(pictures, tmp_path):
    name, out = "=<script>_a|b$x$ 100%", tmp_path / "out"
    report = bench([scripted(name, noisy), "telea"], pictures, out=out, lpips=False)
    assert json.loads((out / "results.json").read_text()) == report
    rows = list(csv.DictReader((out / "per-image.csv").read_text("utf-8").splitlines()))
    assert [row["model"] for row in rows] == [f"'{name}"] * 8 + ["telea"] * 8
    assert np.mean([float(row["psnr"]) for row in rows[8:]]) == pytest.approx(report["results"][1]["psnr"])
    assert r"| =\<script\>\_a\|b\$x\$ 100% |" in (out / "results.md").read_text("utf-8")
    assert r"\_a\textbar{}b\$x\$ 100\% &" in (out / "results.tex").read_text("utf-8")
    page = (out / "report.html").read_text("utf-8")
    assert "<script" not in page
    assert re.findall(r'src="([^;"]*)', page) == ["data:image/png"] * 8 * 3
    with pytest.raises(InpaintError, match="overwrite=True"):
        bench("telea", pictures, out=out, lpips=False, seed=1)
    assert json.loads((out / "results.json").read_text()) == report


def test_fills_made_elsewhere_score_like_the_model_itself(pictures, tmp_path, cli):
    inputs, fills = tmp_path / "inputs", tmp_path / "theirs"
    assert cli("bench", "--datasets", pictures, "--export", inputs).exit_code == 0
    assert cli("fill", inputs / "images", "--mask", inputs / "masks", "--model", "telea", "-o", fills).exit_code == 0
    for path in fills.glob("*.png"):
        hole = np.array(Image.open(inputs / "masks" / path.name)) > 0
        assert not np.array(Image.open(inputs / "images" / path.name))[hole].any()
        Image.fromarray(np.array(Image.open(path)) * hole[..., None]).save(path)  # only the hole may count
    (fills / "trained_on.txt").write_text("Places2,\r\nfor a week\r\n", encoding="utf-8-sig")
    report = bench("telea", pictures, fills=fills, lpips=False)
    assert scores(report, str(fills)) == scores(report, "telea")
    assert report["models"][1]["trained_on"] == "Places2, for a week"
    assert "`export`" in bench("mean", pictures, fills=fills, lpips=False, seed=1)["failures"][0]["error"]
    with pytest.raises(InpaintError, match="overwrite=True"):
        export(inputs, pictures)
    with pytest.raises(InpaintError, match="taken for data"):
        export(pictures / "inputs", pictures)


def test_veneer_gets_the_rules_for_wood_only_when_they_are_asked_for(tmp_path):
    """They recolour every fill, which would flatter a model against fills made elsewhere."""
    bands = np.uint8(150 + 40 * np.sin(np.arange(96) / 9)[:, None, None] * np.ones((1, 96, 3)) * [1, 0.8, 0.5])
    (tmp_path / "veneer" / "test").mkdir(parents=True)
    Image.fromarray(bands).save(tmp_path / "veneer" / "test" / "oak.png")
    options = {"data_root": tmp_path, "lpips": False, "out": tmp_path / "out", "overwrite": True}
    default, wood, picture = (
        bench("mean", "veneer", **options, **domain)["results"][0]["psnr"]
        for domain in ({}, {"domain": "wood"}, {"domain": "picture"})
    )
    assert default == picture != wood


def test_fills_made_elsewhere_are_held_to_the_known_range_like_a_model(tmp_path):
    (tmp_path / "dim").mkdir()
    Image.fromarray(np.random.default_rng(0).integers(90, 110, (32, 32, 3), np.uint8)).save(tmp_path / "dim" / "a.png")
    export(tmp_path / "inputs", tmp_path / "dim")
    black = tmp_path / "inputs" / "images"
    report = bench(scripted("black", lambda image, hole: {"image": image}), tmp_path / "dim", fills=black, lpips=False)
    assert scores(report, str(black)) == scores(report, "black")


def test_fid_and_kid_with_a_stand_in_for_inception(pictures, tmp_path):
    class Colours(torch.nn.Module):
        def forward(self, images):
            return (torch.cat([images.float().mean((2, 3)), images.float().std((2, 3))], 1) / 64,)

    export(tmp_path / "inputs", pictures)
    for case in json.loads((tmp_path / "inputs" / "manifest.json").read_text())["cases"]:
        shutil.copy(pictures / case["picture"], tmp_path / "inputs" / "masks" / case["file"])
    fills = [tmp_path / "inputs" / "masks", tmp_path / "inputs" / "images"]
    exact, black = bench((), pictures, fills=fills, scores=Fid(network=Colours()), lpips=False)["results"]
    assert exact["fid"] < 0.01 < 0.1 < black["fid"]
    assert "fid" not in black["intervals"]
    assert black["kid"] > exact["kid"]


def test_cost_and_training_are_stated(pictures):
    generator, spec = configs.create({"name": "dilated-unet"})
    first = {"data": ["photos"], "steps": 9, "minutes": 2.0}
    training = {"data": ["oak"], "steps": 5, "minutes": 1.5, "init": {"training": first}}
    model = Model("net", as_method(generator, "cpu"), {"generator": spec, "training": training})
    (facts,) = bench(model, pictures, limit=1, lpips=False)["models"]
    assert (facts["parameters"], facts["gmacs"]) == (1_708_035, pytest.approx(9.77, abs=0.01))
    assert facts["peak_mb"] >= 4 * 1.708
    assert facts["trained_on"] == "oak: 5 steps, 1.5 min, after photos: 9 steps, 2.0 min"
