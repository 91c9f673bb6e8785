"""Work out a CSV file's separator, names, units and first row of data from how it begins."""

import csv
import re
from codecs import BOM_UTF8
from dataclasses import dataclass
from statistics import mode

import numpy as np

from inpaintkit import InpaintError
from inpaintkit_plugins.borehole.formats.table import BLANKS, COMMENT, Table, is_number

SEPARATORS = ("\t", ";", ",", "|", None)
SAMPLE_BYTES, SAMPLE_LINES = 1 << 18, 200
DEPTH = re.compile(r"(?<![a-z])(t?dept?h?|md|measured.?depth)(?![a-z])", re.IGNORECASE)
GROUPED = re.compile(r"[-+\u2212]?\d+([.,' \xa0\u202f]\d{3})*([.,]\d+)?")
UNIT = re.compile(r"(.+?)\s*[(\[]([^\d\])][^\])]*)[)\]]")


@dataclass(frozen=True)
class Heading:
    table: Table
    names: list[str]
    """Empty without a header."""
    units: list[str]
    numeric: list[int]
    """The columns that hold no words."""


def read_heading(data: bytes) -> Heading:
    start = len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0
    lines = [line for line in re.finditer(rb"[^\r\n]+", data[start : start + SAMPLE_BYTES]) if line[0].strip()]
    lines = (lines if len(data) < SAMPLE_BYTES else lines[:-1])[:SAMPLE_LINES]  # the last may be cut
    texts = [line[0].decode(errors="replace") for line in lines]
    separator = max(SEPARATORS, key=lambda each: _fit(each, texts[-20:]))
    rows = [_split(text, separator) for text in texts]
    usable = [index for index, row in enumerate(rows) if _count(row) and not COMMENT.match(lines[index][0])]
    if not usable:
        raise InpaintError("It holds no table of numbers.")

    width = mode(len(rows[index]) for index in usable[len(usable) // 3 :])
    usable = [index for index in usable if len(rows[index]) == width]
    body = [rows[index] for index in usable[len(usable) // 3 :]]
    numeric = [column for column in range(width) if 2 * sum(_is_value(row[column]) for row in body) > len(body)]
    first = next((index for index in usable if _is_data(rows[index], numeric)), usable[0])
    if _counts_azimuths(rows[first]) and first + 1 < len(rows) and not _counts_azimuths(rows[first + 1]):
        first += 1
    # A damaged first row must be reported like any other, not skipped as a title.
    while first and _count(rows[first - 1]) > len(numeric) / 2 and not _counts_azimuths(rows[first - 1]):
        first -= 1
    names, units = _names_and_units(rows[:first], width)
    if names and not names[-1] and not any(row[-1] for row in body):  # each line ends in a separator
        numeric.pop()
    return Heading(Table(data, start + lines[first].start(), len(data), width, separator), names, units, numeric)


def _split(text: str, separator: str | None) -> list[str]:
    if separator is None:
        return text.split()
    try:
        return [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True))]
    except csv.Error:  # an endless cell: this is not the separator
        return [text]


def _fit(separator: str | None, texts: list[str]) -> float:
    """The most numbers that it finds on a line. Spaces count for less, because names hold them too."""
    return max((_count(_split(text, separator)) for text in texts), default=0) / (1 if separator else 3)


def _count(row: list[str]) -> int:
    return sum(map(_looks_numeric, row))


def _looks_numeric(cell: str) -> bool:
    """A thousands separator is let through, so that reading it gives an error and not a lost column."""
    return is_number(cell) or bool(GROUPED.fullmatch(cell))


def _is_value(cell: str) -> bool:
    return cell.lower() in BLANKS or _looks_numeric(cell)


def _is_data(row: list[str], numeric: list[int]) -> bool:
    return all(_is_value(row[column]) for column in numeric)


def _counts_azimuths(row: list[str]) -> bool:
    """Whether its numbers go like 0, 2, 4... after its first cell. Beside a word, they may start anywhere."""
    numbers = np.array([float(cell.replace(",", ".")) for cell in row[1:] if is_number(cell)])
    if len(numbers) < 4 or not (np.abs(numbers) < 1e6).all():
        return False
    steps = np.diff(numbers)
    step, has_word = np.median(steps), not all(map(_is_value, row))
    if has_word:  # and may run backwards, or on past north
        steps, step = steps * np.sign(step) % 360, abs(step)
    return bool(step > 0.1 and (has_word or 0 <= numbers[0] <= 2 * step) and np.allclose(steps, step, rtol=0.2))


def _names_and_units(rows: list[list[str]], width: int) -> tuple[list[str], list[str]]:
    rows = [row[1:] if row[0] == "#" and len(row) > width else row for row in rows if any(row)]
    rows = [[*row, ""][:width] for row in rows if abs(len(row) - width) <= 1 and sum(map(bool, row)) > 1]
    if not rows:
        return [], [""] * width
    with_depth = [index for index, row in enumerate(rows) if any(map(DEPTH.search, row))]
    index = with_depth[-1] if with_depth else max(range(len(rows)), key=lambda each: len(set(rows[each]) - {""}))
    names, units = rows[index], rows[index + 1] if index + 1 < len(rows) else [""] * width
    names[0] = names[0].lstrip("# ")
    for column, name in enumerate(names):
        if match := UNIT.fullmatch(name):
            names[column], units[column] = match.groups()
        elif "e" in name.lower() and is_number(name):  # an azimuth, such as 4.5e+01
            names[column] = f"{float(name.replace(',', '.')):g}"
    return names, [unit.strip("()[] ") for unit in units]
