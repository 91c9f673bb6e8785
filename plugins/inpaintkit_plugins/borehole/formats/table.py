"""Numbers in rows of text, as in LAS and CSV: read them by column, and replace some without touching other bytes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from inpaintkit import InpaintError
from inpaintkit_plugins.encoding import encoding_of

BLOCK = 1 << 20
LONGEST_NUMBER = 64
BLANKS = {"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "inf", "-inf", "-", "--", "#nv"}
SPACE, QUOTE, COMMA, POINT, LF, CR = b' ",.\n\r'
TYPOGRAPHIC_MINUS = "\u2212".encode()
LINE_END = re.compile(rb"[\r\n]")
COMMENT = re.compile(rb"(?<![^\r\n])[ \t]*(#(?!N/A|[A-Z/0]+[!?])|```)[^\r\n]*")  # but not a spreadsheet's #REF!


def read_as_utf8(path: Path) -> tuple[bytes, str]:
    """The file's text, and the encoding to write it back in."""
    data = path.read_bytes()
    encoding = encoding_of(data)
    data = recoded(data, encoding, "utf_8")
    if not data or data.isspace():
        raise InpaintError("It is empty.")
    if data.count(b"\0", 0, 1024) > min(len(data), 1024) / 8:
        raise InpaintError("It is not text, or is UTF-16 with no byte order mark. Save it as UTF-8.")
    return data, encoding


def recoded(data: bytes, old: str, new: str) -> bytes:
    try:
        return data if old == new else data.decode(old).encode(new)
    except UnicodeError as error:
        raise InpaintError(f"Its text is damaged ({error}).") from error


@dataclass(frozen=True)
class Block:
    """Whole rows of a table. `starts` and `ends` are rows x columns of positions in `text`."""

    offset: int
    text: bytes
    starts: np.ndarray
    ends: np.ndarray


@dataclass
class Table:
    data: bytes
    start: int
    stop: int
    width: int
    separator: str | None
    """None for white space."""
    wrapped: bool = False
    """Whether a row runs over several lines."""
    decimal_marks: dict[int, int] = field(default_factory=dict)
    """The marks that `read` has met, and the position of the first."""

    def estimate_rows(self) -> int:
        first = next(self.blocks(), None)
        return 0 if first is None else len(first.starts) * (self.stop - self.start) // len(first.text)

    def read(self, columns: Sequence[int]) -> np.ndarray:
        parts = [self._numbers(block, list(columns)) for block in self.blocks()]
        if not parts:
            raise InpaintError("It holds no rows of data.")
        if len(self.decimal_marks) > 1:
            comma, point = (self._line(self.decimal_marks[mark]) for mark in (COMMA, POINT))
            raise InpaintError(
                f"Its numbers hold both commas (line {comma}) and points (line {point}). "
                "Save it with one decimal mark and no thousands separator."
            )
        return np.concatenate(parts)

    def blocks(self) -> Iterator[Block]:
        offset = self.start
        while offset < self.stop:
            cut = LINE_END.search(self.data, offset + BLOCK, self.stop)
            text = self.data[offset : cut.end() if cut else self.stop]
            starts, ends, counts = self._cells(text)
            if self.wrapped and cut and len(starts) >= self.width:
                whole = len(starts) - len(starts) % self.width
                text, starts, ends = text[: ends[whole - 1]], starts[:whole], ends[:whole]
            self._require_whole_rows(offset, starts, counts)
            if len(starts):
                yield Block(offset, text, starts.reshape(-1, self.width), ends.reshape(-1, self.width))
            offset += len(text)

    def replace(self, block: Block, rows: np.ndarray, columns: np.ndarray, numbers: list[bytes]) -> bytes:
        """The block's text with these cells, given in reading order, replaced."""
        starts, ends = block.starts[rows, columns], block.ends[rows, columns]
        if COMMA in self.decimal_marks:
            template = b'"%s"' if self.separator == "," else b"%s"
            numbers = [template % number.replace(b".", b",") for number in numbers]
        kept_from = [0, *ends.tolist()]
        kept = [block.text[start:end] for start, end in zip(kept_from, [*starts.tolist(), None], strict=True)]
        if self.separator is None:  # keep the columns aligned, using the spaces before a cell if need be
            for index, (number, room) in enumerate(zip(numbers, (ends - starts).tolist(), strict=True)):
                numbers[index] = number.rjust(room)
                if len(number) > room and kept[index].endswith(b" " * (len(number) - room + 1)):
                    kept[index] = kept[index][: room - len(number)]
        pieces = [b""] * (2 * len(kept) - 1)
        pieces[::2], pieces[1::2] = kept, numbers
        return b"".join(pieces)

    def _cells(self, text: bytes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where each cell starts and ends, and how many stand on each line that is not blank or a comment."""
        if b"#" in text or b"`" in text:
            text = COMMENT.sub(lambda comment: b" " * len(comment[0]), text)
        chars = np.frombuffer(text + b"\n", np.uint8)
        unquoted = ~np.logical_xor.accumulate(chars == QUOTE) if b'"' in text else np.ones(len(chars), bool)
        unquoted[-1] = True
        line_end = ((chars == LF) | (chars == CR)) & unquoted
        if self.separator is None:
            edges = np.flatnonzero(np.diff((chars > SPACE) | ~unquoted, prepend=False))
            counts = np.diff(np.searchsorted(edges[::2], np.flatnonzero(line_end)), prepend=0)
            return edges[::2], edges[1::2], counts[counts > 0]
        edge = line_end | ((chars == ord(self.separator)) & unquoted)
        ends = np.flatnonzero(edge)
        starts = np.concatenate([[0], ends[:-1] + 1])
        counts = np.diff(np.flatnonzero(line_end[ends]), prepend=-1)
        used = np.logical_or.reduceat((chars > SPACE) & (chars != QUOTE) & ~edge, starts[np.cumsum(counts) - counts])
        cells = np.repeat(used, counts)
        return starts[cells], ends[cells], counts[used]

    def _require_whole_rows(self, offset: int, starts: np.ndarray, counts: np.ndarray) -> None:
        firsts = np.cumsum(counts) - counts
        if self.wrapped:  # every row starts a line, and the last is complete
            odd = ~np.isin(np.arange(0, len(starts), self.width), firsts)
            if odd.any() or len(starts) % self.width:
                line = self._line(offset + starts[odd.argmax() * self.width if odd.any() else -1])
                raise InpaintError(f"The row that ends near line {line} does not have {self.width} values.")
        elif (odd := counts != self.width).any():
            line, count = self._line(offset + starts[firsts[odd][0]]), counts[odd][0]
            raise InpaintError(f"Line {line} has {count} values, not {self.width}. Complete or remove it.")

    def _numbers(self, block: Block, columns: list[int]) -> np.ndarray:
        starts = block.starts[:, columns].ravel()
        lengths = block.ends[:, columns].ravel() - starts
        longest = int(np.clip(lengths.max(), 3, LONGEST_NUMBER))
        text = block.text.replace(TYPOGRAPHIC_MINUS, b"  -")  # of the same length
        chars = sliding_window_view(np.frombuffer(text + b" " * longest, np.uint8), longest)[starts]
        chars[(np.arange(longest) >= lengths[:, None]) | (chars == QUOTE) | (chars < SPACE)] = SPACE
        chars[lengths > longest, -1] = ord("?")  # never read the start of a longer cell as its value
        for mark in COMMA, POINT:
            if mark not in self.decimal_marks and (found := chars == mark).any():
                self.decimal_marks[mark] = block.offset + starts[found.argmax() // longest]
        if COMMA in self.decimal_marks:
            chars[chars == COMMA] = POINT
        words = chars.view(f"S{longest}").ravel()
        try:
            return words.astype(float).reshape(-1, len(columns))
        except ValueError:
            bare = np.strings.strip(words)
            wordy = ~((chars >= ord("0")) & (chars <= ord("9"))).any(axis=1)
            blanks = [word for word in np.unique(bare[wordy]) if word.decode(errors="replace").lower() in BLANKS]
            words[np.isin(bare, blanks)] = b"nan"
        try:
            return words.astype(float).reshape(-1, len(columns))
        except ValueError:
            bad = next(index for index, word in enumerate(words) if not is_number(word.decode(errors="replace")))
            word = block.text[starts[bad] : starts[bad] + min(lengths[bad], 40)].decode(errors="replace").strip()
            raise InpaintError(
                f"Line {self._line(block.offset + starts[bad])} holds {word!r}, which is not a plain number. "
                "Write a number with no unit or thousands separator, or a null."
            ) from None

    def _line(self, position: int) -> int:
        return 1 + max(self.data.count(b"\n", 0, position), self.data.count(b"\r", 0, position))


def is_number(word: str) -> bool:
    try:
        float(word.replace(",", ".").encode())
    except ValueError:
        return False
    return True
