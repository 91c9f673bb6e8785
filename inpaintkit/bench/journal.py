"""Scores on disk as soon as they are known, so that an interrupted run resumes."""

from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path
from zlib import crc32

FORMAT = 1


class Journal:
    """Keys cover all that a score depends on, so an entry from a different run is simply never asked for."""

    def __init__(self, folder: Path | None, process: int) -> None:
        self.path = folder / f".progress-v{FORMAT}-{process}" if folder else None
        self.entries: dict[str, bytes] = {}
        for path in self._all():
            with path.open(encoding="ascii", errors="replace") as lines:
                for line in lines:
                    with suppress(ValueError):  # a kill can cut a line short
                        key, text, check = line.split()
                        if crc32(value := b64decode(text)) == int(check):
                            self.entries[key] = value

    def _all(self) -> list[Path]:
        return sorted(self.path.parent.glob(f".progress-v{FORMAT}-*")) if self.path else []

    def add(self, key: str, value: bytes) -> None:
        if self.path:
            with self.path.open("a", encoding="ascii") as file:
                file.write(f"\n{key} {b64encode(value).decode()} {crc32(value)}")

    def clear(self) -> None:
        for path in self._all():
            path.unlink()
