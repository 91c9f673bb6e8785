"""Install the tutorial's package as a third party would, beside a rival and a broken one, and use it."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TUTORIAL = ROOT / "examples" / "inpaintkit-tutorial"
RIVAL = """
from inpaintkit import hookimpl

@hookimpl
def inpaintkit_register(register):
    register("generator", "shallow", "Another one", "rival:Shallow")
"""


def python(*arguments, sites=()):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sites)), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run([sys.executable, *map(str, arguments)], env=environment, capture_output=True, text=True)


def succeeded(process):
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    offline = ["--no-index", "--no-deps", "--no-build-isolation"]
    succeeded(python("-m", "pip", "install", *offline, "--target", folder, TUTORIAL))
    return folder


def plant(folder, name, source):
    """What pip leaves behind for a one-file plugin."""
    (folder / f"{name}.py").write_text(source)
    record = folder / f"{name}-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[inpaintkit]\n{name} = {name}\n")
    return folder


def test_the_guide_shows_the_package_as_it_is():
    blocks = re.findall(r"`([\w/.]+)`:\n\n```\w+\n(.*?)```", (ROOT / "CONTRIBUTING.md").read_text("utf-8"), re.DOTALL)
    files = [path for path in TUTORIAL.rglob("*") if path.suffix in (".py", ".toml")]
    assert dict(blocks) == {path.relative_to(TUTORIAL).as_posix(): path.read_text("utf-8") for path in files}


def test_its_own_tests_pass(site):
    report = python("-m", "pytest", "-p", "no:cacheprovider", TUTORIAL / "test_tutorial.py", sites=[site])
    assert "3 passed" in succeeded(report)


def test_it_trains_and_stands_in_the_benchmark(site, tmp_path):
    run = tmp_path / "shallow"
    succeeded(python("-m", "inpaintkit", "train", "shallow", "--steps", 2, "--out", run, sites=[site]))
    bench = ["bench", "--models", f"{run},mean", "--limit", 1, "--no-lpips", "--json"]
    rows = json.loads(succeeded(python("-m", "inpaintkit", *bench, sites=[site])))["results"]
    assert {Path(row["model"]).name for row in rows} == {"shallow", "mean"}
    assert all(5 < row["psnr"] < 60 for row in rows)


def test_a_broken_plugin_is_named_and_stops_no_other(site, tmp_path):
    listed = python("-m", "inpaintkit", "list", sites=[plant(tmp_path, "faulty", "import absent_library"), site])
    assert all(name in succeeded(listed) for name in ("shallow", "small-patch", "edges", "tmgan"))
    assert "faulty" in listed.stderr and "absent_library" in listed.stderr and "Traceback" not in listed.stderr


def test_a_name_clash_names_both_packages(site, tmp_path):
    find = "from inpaintkit import registry; registry.find('loss', 'edges'); registry.find('generator', 'shallow')"
    last_line = python("-c", find, sites=[site, plant(tmp_path, "rival", RIVAL)]).stderr.splitlines()[-1]
    assert all(word in last_line for word in ("InpaintError", "'shallow'", "inpaintkit-tutorial", "rival"))


def test_a_plugin_may_annotate_with_types_that_it_does_not_import(tmp_path):
    source = """
from inpaintkit import hookimpl
from inpaintkit.interfaces import Method

class Typed(Method):
    def __init__(self, level: OnlyForTheTypeChecker = 3): ...

@hookimpl
def inpaintkit_register(register):
    register("method", "typed", "", "typed:Typed")
"""
    script = "from inpaintkit.hub.config import create; print(create({'name': 'typed'})[1]['level'])"
    assert succeeded(python("-c", script, sites=[plant(tmp_path, "typed", source)])) == "3\n"
