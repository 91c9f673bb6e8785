import json
import subprocess
import sys

import pytest

from inpaintkit.cli import main


@pytest.mark.parametrize("arguments", [["--help"], ["list"]])
def test_help_and_list_import_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "inpaintkit", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "click" in imported
    assert not imported & {"torch", "numpy", "cv2", "pydantic", "huggingface_hub"}


@pytest.mark.parametrize("name", main.list_commands(None))
def test_every_help_has_an_example(cli, name):
    assert f"inpaintkit {name}" in " ".join(cli(name, "--help").stdout.partition("Example")[2].split())


def test_list_shows_every_kind(cli):
    listed = json.loads(cli("list", "--json").stdout)
    assert {"weave", "tmgan", "saad", "ce", "glcic", "cam", "telea"} <= {row["name"] for row in listed["models"]}
    assert all(listed[kind] for kind in ("models", "methods", "generators", "losses", "domains", "formats"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["fil"], "Did you mean 'fill'"), (["train", "sad", "--out", "x"], "'saad'"), (["train"], "RECIPE")],
)
def test_a_mistake_is_one_line(cli, arguments, message):
    result = cli(*arguments)
    assert result.exit_code and not result.stdout
    assert message in result.stderr and len(result.stderr.splitlines()) == 1
