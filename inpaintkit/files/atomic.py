"""Write a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden scratch path with the same suffix, which becomes `path` if the block succeeds.

    A file that is replaced keeps its permissions, and a symbolic link stays a link to what is written.
    """
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".partial-{uuid4().hex[:12]}{path.suffix}")
    try:
        if replaces := target.exists():
            scratch.touch(0o600)  # a private file's new content is never open to others
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        if replaces:
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
