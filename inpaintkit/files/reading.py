"""Hand a file to the format plugin that claims its ending."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from inpaintkit import registry
from inpaintkit.errors import InpaintError
from inpaintkit.interfaces import Document, Raster, ReadOptions

_DEFAULTS = ReadOptions()


def suffixes(kind: registry.Kind = "format", detail: str = "suffixes") -> set[str]:
    """The file endings that can be read, in lower case and with their dot."""
    return {suffix for entry in registry.entries(kind) for suffix in entry.details.get(detail, ())}


def format_of(path: Path) -> registry.Entry:
    detail = "suffixes" if path.suffix.lower() in suffixes() else "shares"
    claims = [entry for entry in registry.entries("format") if path.suffix.lower() in entry.details.get(detail, ())]
    if not claims:
        raise InpaintError(f"{path} has no known file ending. Use one of: {' '.join(sorted(suffixes()))}.")
    if len(claims) > 1:
        rivals = " and ".join(f"'{entry.name}' from {entry.package}" for entry in claims)
        raise InpaintError(f"The formats {rivals} both claim {path.suffix} files. Uninstall one.")
    return claims[0]


def require_content(path: Path) -> None:
    if not path.is_file():
        raise InpaintError(f"{path} is a folder, not a file." if path.is_dir() else f"{path} does not exist.")
    if not path.stat().st_size:
        raise InpaintError(f"{path} is empty.")


def read(path: str | PathLike[str], options: ReadOptions = _DEFAULTS) -> Document:
    """Read a picture or a log."""
    path = Path(path)
    require_content(path)
    with naming(path):
        document = format_of(path).create().read(path, options)
    for raster in document.rasters:
        raster.path = path
    return document


def read_one(path: Path, options: ReadOptions = _DEFAULTS) -> Raster:
    first, *others = read(path, options).rasters
    if others:
        names = ", ".join(raster.name for raster in (first, *others))
        raise InpaintError(f"{path} holds several images ({names}). Pick one with `channel`.")
    return first


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name on any complaint about it that lacks the name."""
    try:
        yield
    except InpaintError as error:
        if path.name in str(error):
            raise
        raise InpaintError(f"{path}: {error}") from error
