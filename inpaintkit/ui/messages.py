"""Errors and notices in the page's terms: the file's own name, and no option that the page lacks."""

import logging
import os
import re
from pathlib import Path

from inpaintkit.errors import InpaintError, one_line

CURES = {
    "invert_mask": "Erase some of the marks.",
    "max_megapixels": "Open a part of it.",
}

logger = logging.getLogger(__name__)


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
        logger.error("The page met an error.", exc_info=error)
        text = f"{type(error).__name__}: {worded(one_line(error), path)} The terminal has the details."
    return text if path.name in text else f"{path.name}: {text}"
