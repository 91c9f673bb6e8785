"""Who may write into a run's folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from inpaintkit.errors import InpaintError
from inpaintkit.train.state import FILE, UNSAVED


def never_saved(folder: Path) -> bool:
    """Whether a run began here and died before its first save was whole. What it left may be replaced."""
    return (folder / UNSAVED).exists() and not (folder / FILE).exists()


def last_save(folder: Path) -> int | None:
    return (folder / FILE).stat().st_mtime_ns if (folder / FILE).exists() else None


@contextmanager
def alone_in(folder: Path, seen: int | None) -> Iterator[None]:
    """`seen` is the `last_save` from when this run first looked. The system frees the lock of a run that is killed."""
    folder.mkdir(parents=True, exist_ok=True)
    taken = InpaintError(f"Another run is training in {folder}. Wait for it, or choose another `out`.")
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout as error:
        raise taken from error
    with lock:
        if last_save(folder) != seen:
            raise taken
        if seen is None:
            (folder / UNSAVED).touch()
        yield
