"""The one rule that pairs pictures with their masks, for filling, training and benchmarks."""

import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from inpaintkit.errors import InpaintError
from inpaintkit.files.reading import suffixes

# What masks and labels add to their picture's stem. The last three are the habits of segmentation datasets.
_MARK = re.compile(r"[_.-]mask$|_(l|anno|segm)$")


def listing(folder: Path, endings: set[str] | None = None) -> list[Path]:
    """The files of a folder that are not hidden; with `endings`, only those that have one."""
    found = (path for path in folder.iterdir() if not path.name.startswith(".") and not path.is_dir())
    return sorted(path for path in found if endings is None or path.suffix.lower() in endings)


def is_companion(path: Path) -> bool:
    """Whether it marks what was filled in a file beside it, as well.dlis.FMI.mask.png does."""
    owners = (path.with_name(path.name.rsplit(".", dots)[0]) for dots in (2, 3))
    return path.name.endswith(".mask.png") and any(owner.is_file() for owner in owners)


class MaskFolder:
    """Pairs board.jpg with board.png, board_mask.tif, board.txt, board.jpg.json and the like, in any letter case."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.readable = folder, suffixes()
        self.masks = listing(folder, self.readable | suffixes("labels"))
        self.by_key = defaultdict(list)
        for mask in self.masks:
            for key in {mask.stem.casefold(), _MARK.sub("", mask.stem.casefold())}:
                self.by_key[key].append(mask)
        self.stems_in = cache(lambda folder: {path.stem.casefold() for path in listing(folder, self.readable)})

    def candidates(self, picture: Path) -> list[Path]:
        stem = picture.stem.casefold()
        found = self.by_key.get(picture.name.casefold()) or self.by_key.get(stem, [])
        if picture.parent.resolve() != self.folder.resolve():
            # Beside the picture board_l.jpg, the mask board_l.png is that picture's, and not board.jpg's.
            others = self.stems_in(picture.parent) if picture.parent.is_dir() else ()
            return [
                mask
                for mask in found
                if (own := mask.stem.casefold()) == stem or own not in others or own.endswith("mask")
            ]
        # Among the pictures, one of the same stem is a copy in another format, and one with a mask is a picture itself.
        return [
            mask
            for mask in found
            if mask.suffix.lower() not in self.readable or (mask.stem.casefold() != stem and not self.candidates(mask))
        ]

    def mask_for(self, picture: Path) -> Path:
        found = self.candidates(picture)
        if not found:
            raise InpaintError(f"{picture} has no mask in {self.folder}. Name it like {picture.stem}_mask.png.")
        if len(found) > 1:
            raise InpaintError(f"{picture} has several masks: {', '.join(mask.name for mask in found)}. Keep one.")
        return found[0]

    def claimed_by(self, pictures: list[Path]) -> set[Path]:
        """The resolved paths of all that could be these pictures' masks."""
        return {mask.resolve() for picture in pictures for mask in self.candidates(picture)}
