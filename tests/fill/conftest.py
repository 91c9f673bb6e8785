import logging
import re

import cv2
import numpy as np
import pytest
from PIL import Image

import inpaintkit


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["command", "python"])
def fill(request, cli, caplog):
    """Fill one file through either interface. Returns the messages; a refusal is an InpaintError from both."""

    def from_python(path, output, **options):
        caplog.clear()
        with caplog.at_level(logging.INFO, "inpaintkit"):
            try:
                inpaintkit.fill_file(path, output, **{"model": "telea"} | options)
            except inpaintkit.InpaintError as error:
                assert "--" not in str(error)
                # Tests match the command's wording.
                flagged = re.sub(r"`(\w+)[^`]*`", lambda match: "--" + match[1].replace("_", "-"), str(error))
                raise inpaintkit.InpaintError(flagged) from error
        return caplog.text

    def from_command(path, output, **options):
        options = {f"--{name.replace('_', '-')}": value for name, value in ({"model": "telea"} | options).items()}
        flags = [name if value is True else f"{name}={value}" for name, value in options.items()]
        result = cli("fill", path, "-o", output, *flags)
        if result.exit_code:
            assert result.stderr.splitlines()[-1].startswith("Error: ")
            assert "`" not in result.stderr
            raise inpaintkit.InpaintError(result.stderr)
        return result.stderr

    return from_python if request.param == "python" else from_command


@pytest.fixture
def texture():
    """Smooth noise from 0 to 1."""

    def make(height=48, width=64, channels=3, seed=0):
        noise = np.random.default_rng(seed).random((channels, height, width))
        smooth = np.dstack([cv2.GaussianBlur(plane, (0, 0), 2) for plane in noise])
        return ((smooth - smooth.min()) / np.ptp(smooth)).squeeze(2 if channels == 1 else ())

    return make


@pytest.fixture
def hole():
    """Also saved as mask.png."""
    marked = np.zeros((48, 64), bool)
    marked[10:22, 30:46] = True
    Image.fromarray(marked).save("mask.png")
    return marked


@pytest.fixture
def photo(texture, hole):
    """Also saved as photo.png. It is black under the hole, and nowhere else."""
    pixels = (100 + 130 * texture()).astype(np.uint8)
    pixels[hole] = 0
    Image.fromarray(pixels).save("photo.png")
    return pixels


@pytest.fixture
def load():
    return lambda path: np.asarray(Image.open(path))
