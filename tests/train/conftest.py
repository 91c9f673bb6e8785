import numpy as np
import pytest
from PIL import Image

RECIPE = """
generator = {{ name = "dilated-unet", width = 4 }}
data = [{{ name = '{folder}' }}]
validation = {{ images = 2, size = 32, every = 7 }}

[[stages]]
steps = 6
size = 32
batch = 2
optimiser = {{ rate = 1e-3, schedule = "decay" }}
losses = [{{ name = "l1" }}]

[[stages]]
steps = 14
size = 32
batch = 2
discriminator = {{ name = "patchgan", width = 4, norm = "spectral" }}
losses = [{{ name = "l2", region = "hole" }}, {{ name = "wgan-gp", weight = 0.1 }}, {{ name = "r1", every = 3 }}]
"""


@pytest.fixture
def pictures(tmp_path):
    folder = tmp_path / "pictures"
    folder.mkdir()
    for number in range(5):
        noise = np.random.default_rng(number).integers(0, 256, (6, 6, 3), np.uint8)
        Image.fromarray(noise).resize((48, 40)).save(folder / f"{number}.png")
    return folder


@pytest.fixture
def recipe(tmp_path, pictures):
    """Twenty steps in two stages, with a discriminator that has buffers and a loss that draws random numbers."""
    path = tmp_path / "tiny.toml"
    path.write_text(RECIPE.format(folder=pictures))
    return path
