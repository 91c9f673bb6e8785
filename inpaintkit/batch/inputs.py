"""The files of a batch."""

import logging
from collections.abc import Iterable
from pathlib import Path

from inpaintkit import files
from inpaintkit.batch.outputs import PathLike, is_same
from inpaintkit.errors import InpaintError
from inpaintkit.files.pairing import MaskFolder, is_companion, listing

logger = logging.getLogger(__name__)
Inputs = PathLike | Iterable[PathLike]
LISTS = ("classes", "finds")
"""The stems of files that lie among masks, and are about all of them."""


def pictures_in(inputs: Inputs, masks: Iterable[PathLike | None] = ()) -> list[Path]:
    """Each file once, with a folder standing for the files in it. Masks among them are not filled themselves."""
    given = [
        Path(path) for path in (inputs if isinstance(inputs, Iterable) and not isinstance(inputs, str) else [inputs])
    ]
    found = {path.parent.resolve() / path.name: path for each in given for path in _files_of(each)}
    pictures = [path for path in found.values() if not is_companion(path)]
    for mask in map(Path, filter(None, masks)):
        if not mask.exists():
            raise InpaintError(f"{mask} does not exist.")
        if not mask.is_dir():
            pictures = [path for path in pictures if not is_same(path, mask)]
            continue
        folder = MaskFolder(mask)
        claimed = folder.claimed_by(pictures)
        pictures = [path for path in pictures if path.resolve() not in claimed]
        claimed.update(path.resolve() for path in found.values())
        if all(path.is_dir() for path in given):
            spare = [path for path in folder.masks if path.resolve() not in claimed and path.stem.lower() not in LISTS]
            _name("Masks with no picture", spare)
    return pictures


def _files_of(given: Path) -> list[Path]:
    if not given.is_dir():
        return [given]
    pictures, shared = listing(given, files.suffixes()), listing(given, files.suffixes(detail="shares"))
    if all(map(is_companion, pictures)):
        pictures += shared
    elif spare := set(shared) - {mask for each in map(MaskFolder(given).candidates, pictures) for mask in each}:
        _name(f"Left out of {given} unless given by name", sorted(each for each in spare if each.stem not in LISTS))
    labels = files.suffixes("labels")
    unread = [path for path in set(listing(given)) - set(pictures) if path.suffix.lower() not in labels]
    _name(f"Left out of {given}, as no installed format reads them", sorted(unread))
    if not pictures:
        raise InpaintError(f"{given} holds no pictures or logs. Folders inside it are not searched.")
    return pictures


def _name(title: str, paths: list[Path]) -> None:
    if paths:
        more = f" and {len(paths) - 20} more" * (len(paths) > 20)
        logger.warning("%s: %s%s.", title, ", ".join(path.name for path in paths[:20]), more)
