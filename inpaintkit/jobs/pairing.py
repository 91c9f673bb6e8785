"""List the files of a batch, and find each one's mask."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from inpaintkit import files
from inpaintkit.errors import InpaintError

# What masks and labels add to their picture's stem. The last three are the habits of wood defect datasets.
_MARK = re.compile(r"[_.-]mask$|_(l|anno|segm)$")


def listing(folder: Path, suffixes: set[str]) -> list[Path]:
    found = (path for path in folder.iterdir() if path.suffix.lower() in suffixes and not path.name.startswith("."))
    return sorted(path for path in found if not path.is_dir())


def sources_in(inputs: Iterable[Path]) -> list[Path]:
    """Each file once, with a folder standing for the files in it."""
    sources: dict[Path, Path] = {}
    for given in inputs:
        found = listing(given, files.suffixes()) if given.is_dir() else [given]
        if not found:
            raise InpaintError(f"{given} holds no pictures or logs. Folders inside it are not searched.")
        names = {path.name for path in found}
        for path in found:
            # The marks of a log that was filled before are no input.
            stems = {path.name.rsplit(".", dots)[0] for dots in (2, 3)} if path.name.endswith(".mask.png") else set()
            if not stems & names:
                sources.setdefault(path.parent.resolve() / path.name, path)
    return list(sources.values())


class MaskFolder:
    """Pairs board.jpg with board.png, board_mask.tif, board.txt, board.jpg.json and the like, in any letter case."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.masks = listing(folder, files.suffixes() | files.suffixes("labels"))
        self.by_key = defaultdict(list)
        for mask in self.masks:
            for key in {mask.stem.casefold(), _MARK.sub("", mask.stem.casefold())}:
                self.by_key[key].append(mask)

    def candidates(self, picture: Path) -> list[Path]:
        found = self.by_key.get(picture.name.casefold()) or self.by_key.get(picture.stem.casefold(), [])
        if picture.parent.resolve() != self.folder.resolve():
            return found
        # Beside the pictures, a picture of the same stem is this one, or a copy in another format.
        pictures, stem = files.suffixes(), picture.stem.casefold()
        return [mask for mask in found if mask.stem.casefold() != stem or mask.suffix.lower() not in pictures]

    def mask_for(self, picture: Path) -> Path:
        found = self.candidates(picture)
        if not found:
            raise InpaintError(f"{picture} has no mask in {self.folder}. Name it like {picture.stem}_mask.png.")
        if len(found) > 1:
            raise InpaintError(f"{picture} has several masks: {', '.join(mask.name for mask in found)}. Keep one.")
        return found[0]
