"""Places2: Zhou et al., "Places: A 10 million Image Database for Scene Recognition", TPAMI 2017.

The bins are TMGAN's. It names neither its ten categories nor its masks' shape; we take the validation set and strokes.
"""

from inpaintkit.interfaces import Dataset, Item, Protocol, Split, file_item, file_names

FOUR_BINS = ((0.1, 0.2), (0.2, 0.3), (0.3, 0.4), (0.4, 0.5))
# As torchvision leaves them, as the archives unpack, then a plain selection.
FOLDERS = {
    "train": ("data_256_standard", "data_large_standard", "data_256", "data_large", "train"),
    "test": ("val_256", "val_large", "val"),
}


class Places2(Dataset):
    protocols = (Protocol("places2", 1, "strokes", FOUR_BINS, resize=True),)
    where = (
        "Run `inpaintkit download places2`, or unpack Places365-Standard from http://places2.csail.mit.edu/. "
        "It is for non-commercial research and education only, and may not be passed on."
    )

    def _folder(self, split: Split) -> str | None:
        return next((name for name in FOLDERS[split] if self.root and (self.root / name).is_dir()), None)

    def items(self, split: Split) -> list[Item]:
        if not (self.root and (name := self._folder(split))):
            return []
        folder = self.root / name
        return [file_item(folder, name, options=self.options) for name in file_names(folder)]

    def subset(self, split: Split) -> str:
        name = self._folder(split)
        return f"a selection of Places2 in {name}/" if name in ("train", "val") else f"Places365-Standard {name}"

    def download(self, split: Split) -> None:
        from torchvision.datasets import Places365

        Places365(self.root, split="val" if split == "test" else "train-standard", small=True, download=True)
