"""Find the names of classes in the files around the labels."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from inpaintkit import InpaintError
from inpaintkit.interfaces import Labels
from inpaintkit_plugins.encoding import read_text

LEVELS_UP = 3
"""As from dataset/val/labels to the folder that holds dataset/."""
COMMENT = re.compile(r"^\s*(#(?![A-Z/0]+[!?])|//|```).*|\s(#|//)\s.*")  # but not a spreadsheet's #REF!
_LIST = re.compile(r"(classes|class_names)\.(txt|csv)|.*\.names|_darknet\.labels")
_NO_CLASS = re.compile(r"[\W_]*|;.*|__ignore__|\[[^,]*\]|[^:]*:|nc\s*[:=]\s*\d+|[-=*]{2,}\s.*|sep=.?")
_HEADING = re.compile(
    r".*\b(classes|labels|names|categories|defects|types|list|klassen|clases)\b.*"
    r"|(\W*(class|label|category|defect|type|name|id|index|number)\b)+\W*"
)
_NUMBERED = (
    re.compile(r"(?P<number>\d+)(\s*[:=,;|]\s*|\s+-\s+|[.)]\s+|\s+)(?P<name>\S.*)"),
    re.compile(r"(?P<name>.*?\S)\s*[:=,;|\t]\s*(?P<number>\d+)"),
)


def nearby_files(folder: Path) -> Iterator[list[Path]]:
    """The files of the folder and of those above it, nearest first."""
    for above in (folder, *folder.parents[:LEVELS_UP]):
        yield [file for pattern in ("*", "data/*.y*ml") for file in sorted(above.glob(pattern)) if not file.is_dir()]


def _folder(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute().parent))


class NamedNearby(Labels):
    """Labels whose classes are numbers, which a list names for a whole folder of them."""

    def __init__(self) -> None:
        self._listed_in = cache(_listed_in)

    def listed(self, path: Path) -> dict[str, str]:
        return self._listed_in(_folder(path))

    def classes(self, path: Path) -> dict[str, str]:
        return self.listed(path)


class SelfNamed(NamedNearby):
    """Labels that name their classes. Any name that a list or another file of the folder uses is a class."""

    endings: ClassVar[tuple[str, ...]]

    def __init__(self) -> None:
        super().__init__()
        self._used_in = cache(self.used_in)

    def classes(self, path: Path) -> dict[str, str]:
        return {name: name for name in (*self.listed(path).values(), *self._used_in(_folder(path)))}

    def used_in(self, folder: Path) -> set[str]:
        names: set[str] = set()
        for file in folder.iterdir():
            # A damaged file is reported when its own picture comes up.
            with suppress(ValueError, LookupError, TypeError, SyntaxError, OSError):
                names.update(map(str, self.names_of(file)) if file.suffix.lower() in self.endings else ())
        return names

    def names_of(self, file: Path) -> Iterable[str]:
        raise NotImplementedError


def _listed_in(folder: Path) -> dict[str, str]:
    """By number, from the nearest folder that has a list of classes or a YOLO dataset file."""
    for files in nearby_files(folder):
        if found := {file: names for file in files if (names := _listed(file))}:
            (file, first), *others = found.items()
            if any(names != first for _, names in others):
                lists = " and ".join(each.name for each in found)
                raise InpaintError(f"{lists} in {file.parent} name the classes differently. Give numbers.")
            return first
    return {}


def _listed(file: Path) -> dict[str, str]:
    if _LIST.fullmatch(file.name.lower()):
        return _class_list(file)
    names = dataset_file(file).get("names")
    pairs = names.items() if isinstance(names, dict) else enumerate(names if isinstance(names, list) else ())
    return {str(number): name for number, name in pairs if isinstance(name, str)}


def dataset_file(file: Path) -> dict[str, Any]:
    """The settings in a YAML file, all as text, so that a class may be called `no` or `01`."""
    if file.suffix.lower() not in (".yaml", ".yml"):
        return {}
    import yaml

    try:
        content = yaml.load(read_text(file).replace("\xa0", " "), yaml.BaseLoader)
    except yaml.YAMLError, UnicodeError, OSError:  # any project's settings may lie in a folder above
        return {}
    return content if isinstance(content, dict) else {}


def _class_list(file: Path) -> dict[str, str]:
    """A name to a line, from class 0 on, unless the lines give numbers."""
    lines = [_bare(COMMENT.sub("", line)) for line in read_text(file).splitlines()]
    places = [place for place, line in enumerate(lines) if not _NO_CLASS.fullmatch(line)]
    names = [lines[place] for place in places]
    for pattern in _NUMBERED:
        matches = [pattern.fullmatch(name[:200]) for name in names]
        numbered = {str(int(match["number"])): _bare(match["name"]) for match in matches if match}
        if all(matches[-len(numbered) :]) and ("0" in numbered or {"1", "2"} <= numbered.keys()):
            if "0" not in numbered and re.match(r"\d+[.)]", names[-1]):
                raise InpaintError(f"{file} counts its lines from 1. Write each class's own number, as in '0: knot'.")
            return numbered
    # A title stands apart from the names.
    apart = [place for place in range(1, len(places)) if places[place] > places[place - 1] + 1]
    if apart == [1] and " " in names[0] and len(names) > 2:
        del names[0]
    while len(names) > 1 and _is_heading(file, *names):
        del names[0]
    if len(names) == 1:
        names = [_bare(name) for name in re.split(r"[,;\t]", names[0].strip("[]"))]
    return {str(number): name.removeprefix("- ").removeprefix("* ") for number, name in enumerate(names)}


def _is_heading(file: Path, *lines: str) -> bool:
    """Whether the first line says what the others are, in words that they do not share."""
    first, *others = (line.replace("_", " ").casefold().split() for line in lines)
    says_so, is_long = _HEADING.fullmatch(" ".join(first)[:200]), lines[0].count(" ") > max(map(len, others))
    if says_so and first not in (["label"], ["defect"], ["number"]) and first[-1] not in others[0]:
        return True
    if says_so or is_long:
        raise InpaintError(f"'{lines[0]}' in {file} may be a heading or class 0. Put # before it, or number them all.")
    return False


def _bare(text: str) -> str:
    return text.replace('"', "").replace("\xa0", " ").strip(" \t,;|'\x1a")
