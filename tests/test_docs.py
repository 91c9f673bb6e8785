"""Run the manual's commands and snippets, each page in a folder of stand-ins for the files that it names."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data

from inpaintkit.cli import main
from inpaintkit.train import Recipe, load_recipe

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These need the network, a GPU's time or a model that is not ours, so only their options are checked.
ONLY_PARSED = re.compile(r"^inpaintkit (download|push|ui)\b|\.onnx|\b(lama|migan)\b|your-name/|-paper\b|runs/papers")
QUICK_TRAINING = ["--set=stages.*.batch=2", "--set=stages.*.size=192", "--set=validation={images=1, size=64}"]
SHORTENED = {
    "train": ["--steps=3", *QUICK_TRAINING],
    "compare": ["--steps=3", "--seeds=1", "--limit=1", "--no-lpips", *QUICK_TRAINING],
    "bench": ["--limit=1", "--no-lpips"],
}


def blocks(page, language):
    return re.findall(rf"^```({language})\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def write_logs(folder):
    from dliswriter import DLISFile

    depths, sectors = 2100 + np.arange(60.0), np.arange(16)
    log = (2.4 + np.sin(depths[:, None] / 5 + np.sin(sectors / 2.5)) / 4).round(3)
    log[:, 5:7] = -999.25
    names, table = ["DEPT", *(f"ABDC{sector + 1}M" for sector in sectors)], np.column_stack([depths, log])
    np.save(folder / "image.npy", log)
    np.savetxt(folder / "amplitude.csv", table, "%.3f", ",", header=",".join(names), comments="")
    header = "\n".join(["~V", "VERS. 2.0 :", "WRAP. NO :", "~C", *(f"{name}. :" for name in names), "~A"])
    (folder / "wells").mkdir()
    for name in "well.las", "wells/a.las":
        np.savetxt(folder / name, table, "%9.3f", header=header, comments="")
    file = DLISFile()
    logical = file.add_logical_file()
    logical.add_origin("ORIGIN")
    channels = [logical.add_channel("TDEP", data=depths), logical.add_channel("FMI_DYN", data=log)]
    logical.add_frame("MAIN", channels=channels, index_type="BOREHOLE-DEPTH")
    file.write(folder / "well.dlis", output_chunk_size=2**16)


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in "my-boards", "my-textures":
        Path(folder).mkdir()
        for texture in data.grass, data.gravel, data.brick:
            Image.fromarray(texture()[:128, :128]).save(f"{folder}/{texture.__name__}.png")
    for name in "wall", "photo":
        Image.fromarray(data.brick()[:128, :128]).save(f"{name}.png")
        Image.fromarray(np.pad(np.ones((20, 20), bool), 54)).save(f"{name}_mask.png")
    Path("mine.toml").write_text(load_recipe("tmgan").to_toml())
    write_logs(tmp_path)


def run_command(line, cli):
    _, name, *arguments = shlex.split(line, comments=True)
    if ONLY_PARSED.search(line):
        main.get_command(None, name).make_parser(main.make_context("inpaintkit", [name])).parse_args(arguments)
        return
    if "--minutes" in arguments:
        del arguments[arguments.index("--minutes") : arguments.index("--minutes") + 2]
    result = cli(name, *arguments, *SHORTENED.get(name, []))
    assert result.exit_code == 0, f"{line}\n{result.stderr}"
    if "--export" in arguments:  # the reader's own method would fill these
        Path("mine").symlink_to("inputs/images")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_run(page, stand_ins, cli, request, monkeypatch):
    import inpaintkit.bench
    import inpaintkit.compare  # now, or it would keep the shortened `bench` for later tests

    examples = blocks(page, "sh|python")
    if any(re.search(r"\bdata/|data.root", code) for _, code in examples):
        Path("data").symlink_to(request.getfixturevalue("data_root"))
    if page.stem == "benchmark":
        Path("runs").mkdir()
        Path("runs/oak").symlink_to(inpaintkit.from_pretrained("saad").folder)
    bench, names = inpaintkit.bench.bench, {}
    monkeypatch.setattr(inpaintkit.bench, "bench", lambda *a, **k: bench(*a, **k | {"limit": 1, "lpips": False}))
    for language, code in examples:
        if language == "python":
            compiled = compile(code, page.name, "exec")
            if not ONLY_PARSED.search(code):
                exec(compiled, names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            if line.startswith("inpaintkit "):
                run_command(line, cli)
            elif line.startswith("mkdir "):
                subprocess.run(line, shell=True, check=True)
            elif line.startswith("python benchmarks/"):
                assert (ROOT / line.split()[1]).is_file()


def test_the_example_recipe_is_valid():
    ((_, text),) = blocks(ROOT / "docs/training.md", "toml")
    assert Recipe.parse(tomllib.loads(text), "training.md").steps == 2000


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target


def test_the_wheel_holds_the_weights_and_runs_outside_the_checkout(stand_ins, tmp_path):
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", "site", ROOT]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    weights = list(tmp_path.glob("site/inpaintkit_zoo/*/model.safetensors"))
    assert len(weights) == len(list(ROOT.glob("zoo/*/*/model.safetensors")))
    assert 0 < sum(path.stat().st_size for path in weights) <= 40e6
    script = (
        "import sys; sys.path.insert(0, 'site'); import inpaintkit;"
        "inpaintkit.fill_file('wall.png', 'out.png', 'wall_mask.png'); print(inpaintkit.from_pretrained().folder)"
    )
    used = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    assert Path(used.strip()).resolve().is_relative_to(tmp_path) and Path("out.png").exists()
    assert (tmp_path / "site/inpaintkit/py.typed").exists()
