"""A record of finished work that survives a kill, so that an interrupted run goes on."""

import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

from inpaintkit.errors import InpaintError


def digest(*parts: str | int | np.ndarray | Path) -> str:
    """The same on every machine, unlike `hash`. A path stands for its file's content."""
    state = hashlib.sha256()
    for part in parts:
        if isinstance(part, Path):
            with part.open("rb") as file:
                part = hashlib.file_digest(file, "sha256").hexdigest()
        state.update(part.tobytes() if isinstance(part, np.ndarray) else f"{part}\0".encode(errors="replace"))
    return state.hexdigest()[:16]


class Journal:
    """Keys cover all that the work depends on, so an entry from another run is simply never asked for.

    Threads and processes may share one. Its format's version is part of its file's name.
    """

    def __init__(self, path: Path | None) -> None:
        self.path = path

    def exists(self) -> bool:
        return self.path is not None and self.path.exists()

    def get(self, key: str) -> bytes:
        """Empty if nothing was added."""
        rows = self._run("SELECT value FROM done WHERE key = ?", key) if self.exists() else []
        return rows[0][0] if rows else b""

    def add(self, key: str, value: bytes) -> None:
        if self.path:
            self._run("REPLACE INTO done VALUES (?, ?)", key, value)

    def clear(self) -> None:
        if self.path:
            self.path.unlink(missing_ok=True)

    def _run(self, statement: str, *values: str | bytes) -> list[tuple[bytes]]:
        try:
            with closing(sqlite3.connect(str(self.path), timeout=60)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS done (key TEXT PRIMARY KEY, value BLOB)")
                return database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise InpaintError(f"The record {self.path} cannot be used ({error}). Delete it.") from error
