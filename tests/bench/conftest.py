import numpy as np
import pytest
from PIL import Image

from inpaintkit import InpaintError, registry


@pytest.fixture
def pictures(tmp_path):
    """Eight smooth 48 x 40 pictures."""
    folder = tmp_path / "pictures"
    folder.mkdir()
    for number in range(8):
        coarse = np.random.default_rng(number).integers(0, 256, (4, 4, 3), np.uint8)
        Image.fromarray(coarse).resize((48, 40), Image.Resampling.BICUBIC).save(folder / f"{number}.png")
    return folder


@pytest.fixture(scope="session")
def lpips():
    try:
        return registry.find("metric", "lpips").create()
    except InpaintError as error:
        pytest.skip(str(error))
