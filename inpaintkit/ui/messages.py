"""Errors and notices in the page's terms: the file's own name, and no option that the page lacks."""

import logging
import os
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import get_ident

from inpaintkit.errors import InpaintError, one_line

CURES = {
    "invert_mask": "Erase some of the marks.",
    "max_megapixels": "Open a part of it.",
}


@contextmanager
def noting(notices: list[str], path: Path) -> Iterator[None]:
    """Add to `notices` whatever the block logs on this thread."""
    logger, thread = logging.getLogger("inpaintkit"), get_ident()

    class Noter(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread and (text := worded(record.getMessage(), path)) not in notices:
                notices.append(text)

    logger.addHandler(noter := Noter())
    try:
        yield
    finally:
        logger.removeHandler(noter)


def worded(text: str, path: Path) -> str:
    """A clause that names an option gives way to the page's own cure, if it has one."""
    text = re.sub(re.escape(f"{path.parent}{os.sep}") + r"(tmp\w{8}[/\\])?", "", text)
    text = text.replace(path.name, "\0")  # the name is the user's text, and stays whole
    text = re.sub(r" with `channel`|, or all(?=\.$)", "", text)  # the page asks for one image
    kept: list[str] = []
    for clause in re.split(r"(?<=[.;]) ", text):
        options = re.findall(r"`(\w+)[^`]*`", clause)
        kept += [CURES[option] for option in options if option in CURES] if options else [clause]
    text = re.sub(r";( (?=[A-Z])|$)", r".\1", " ".join(kept) or text)
    return (text[:1].upper() + text[1:]).replace("\0", path.name)


def explained(error: Exception, path: Path) -> str:
    if isinstance(error, InpaintError):
        text = worded(str(error), path)
    elif isinstance(error, MemoryError):
        text = "There is not enough memory. Close other pictures, then try again."
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.strerror}."
    else:
        traceback.print_exception(error)
        text = f"{type(error).__name__}: {worded(one_line(error), path)} The terminal has the details."
    return text if path.name in text else f"{path.name}: {text}"
