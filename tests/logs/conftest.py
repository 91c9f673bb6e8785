import numpy as np
import pytest

from inpaintkit import files
from inpaintkit.interfaces import ReadOptions


@pytest.fixture
def beds():
    """Dipping beds round a full circle, and the gaps between four pads that turn with depth."""

    def make(rows=48, columns=32):
        depth, angle = np.arange(rows)[:, None], np.arange(columns) / columns * 2 * np.pi
        values = (2.4 + 0.3 * np.sin(depth / 9 + np.sin(angle + 1))).round(4)
        return values, (np.arange(columns) + depth // 3) % (columns // 4) < columns // 16

    return make


@pytest.fixture
def read():
    return lambda path, *channels, **options: files.read(path, ReadOptions(channels, **options)).rasters[0]


@pytest.fixture
def fill(cli):
    """Fill with Telea into filled.*, and return that path with what the command said."""

    def run(source, *options, model="telea"):
        output = source.with_stem("filled")
        result = cli("fill", source, "-o", output, "--model", model, "--overwrite", *options)
        assert result.exit_code == 0, result.stderr
        return output, result.output

    return run


@pytest.fixture
def refusal(cli):
    """The message of a fill that must fail in one line, name its input once and write nothing."""

    def run(source, *options):
        before = set(source.parent.iterdir())
        result = cli("fill", source, "-o", source.with_stem("refused"), "--model", "telea", *options)
        assert (result.exit_code, set(source.parent.iterdir())) == (1, before)
        message = result.stderr.splitlines()[-1]
        assert message.startswith("Error: ")
        assert message.count(source.name) == 1
        return message

    return run
