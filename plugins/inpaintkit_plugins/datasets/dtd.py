"""Describable Textures: Cimpoi et al., "Describing Textures in the Wild", CVPR 2014.

The holes are SAAD's. Its 200 random test images are unpublished, so we test on the official first partition.
"""

from pathlib import Path

from inpaintkit.interfaces import Dataset, Item, Protocol, Split, file_item

LISTS = {"train": ("train1", "val1"), "test": ("test1",)}
IMAGES_PER_LIST, CLASSES = 1880, 47


class Dtd(Dataset):
    protocols = (Protocol("dtd", 1, "rectangles", ((0.15, 0.30),), resize=True),)
    where = (
        "Run `inpaintkit download dtd`, or unpack dtd-r1.0.1.tar.gz from https://www.robots.ox.ac.uk/~vgg/data/dtd/. "
        "It is for research only."
    )

    def _folder(self) -> Path | None:
        candidates = (self.root, self.root / "dtd") if self.root else ()  # torchvision unpacks one level down
        return next((folder for folder in candidates if (folder / "labels").is_dir()), None)

    def items(self, split: Split) -> list[Item]:
        if not (folder := self._folder()):
            return []
        lists = [(folder / "labels" / f"{name}.txt").read_text(encoding="utf-8-sig") for name in LISTS[split]]
        return [file_item(folder / "images", name, options=self.options) for name in sorted(" ".join(lists).split())]

    def subset(self, split: Split) -> str:
        names, lists = [item.name for item in self.items(split)], " and ".join(LISTS[split])
        if len(names) == IMAGES_PER_LIST * len(LISTS[split]):
            return f"DTD {lists}"
        return f"part of DTD {lists}, from {len({name.partition('/')[0] for name in names})} of {CLASSES} classes"

    def download(self, split: Split) -> None:
        from torchvision.datasets import DTD

        assert self.root
        DTD(self.root.parent, download=True)
