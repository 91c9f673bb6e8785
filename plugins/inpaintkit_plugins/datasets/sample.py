"""A small set that needs no download: pictures inside scikit-image's wheel, and synthetic wood and boreholes."""

from functools import partial

from inpaintkit.interfaces import Dataset, Item, Protocol, Raster, Split
from inpaintkit_plugins.datasets.synthetic import drawn

# Each with its credit and licence, as scikit-image documents them.
PICTURES = {
    "test": (
        "astronaut",  # NASA, public domain
        "brick",  # CC0Textures, CC0
        "camera",  # Lav Varshney, CC0
        "chelsea",  # Stefan van der Walt, CC0
        "coffee",  # Rachel Michetti, CC0
        "grass",  # linolafett, CC0
        "gravel",  # CC0Textures, CC0
        "rocket",  # SpaceX, public domain
    ),
    "train": (
        "cell",  # Paul Mueller, CC0
        "clock",  # Stefan van der Walt, public domain
        "hubble_deep_field",  # NASA, public domain
        "retina",  # Mikael Haggstrom, CC0
    ),
}
SYNTHETIC_OF_EACH_KIND = {"test": 1, "train": 6}


def _picture(name: str) -> Raster:
    from skimage import data

    return Raster(getattr(data, name)())


class Sample(Dataset):
    protocols = (Protocol("sample", 1, "rectangles", ((0.15, 0.30),), resize=True),)

    def items(self, split: Split) -> list[Item]:
        real = [Item(name, name, partial(_picture, name)) for name in PICTURES[split]]
        numbers = range(SYNTHETIC_OF_EACH_KIND[split])
        return real + [drawn(kind, split, number) for kind in ("wood", "borehole") for number in numbers]

    def subset(self, split: Split) -> str:
        return f"{len(PICTURES[split])} scikit-image pictures and {2 * SYNTHETIC_OF_EACH_KIND[split]} synthetic"
