"""Where a DLIS file's logical records lie among its bytes (RP66 v1, chapter 2).

A record is cut into segments, which are packed into visible records, which tape marks may enclose in turn.
"""

from array import array
from collections.abc import Iterable, Iterator
from mmap import mmap
from struct import error as StructError
from struct import unpack_from

import numpy as np

from inpaintkit import InpaintError

EXPLICIT, CONTINUED, CONTINUES, ENCRYPTED, CHECKSUM, TRAILING_LENGTH, PADDED = 0x80, 0x40, 0x20, 0x10, 0x04, 0x02, 0x01
HEADER, LABEL, TAPE_MARK = 4, 80, 12
UNPATCHABLE = "Its records are laid out in a way that cannot be patched. Export the image as LAS or CSV."


class Records:
    """Addresses the bodies of all segments as one run of bytes."""

    def __init__(self, data: mmap) -> None:
        self.data = data
        found, logical_file, offset = array("q"), 0, 0
        try:
            for start, length, flags, kind in _segments(data):
                if offset and kind == 0 and flags & (EXPLICIT | CONTINUED) == EXPLICIT:  # a file header
                    logical_file, offset = logical_file + 1, 0
                end = start + length - 2 * bool(flags & CHECKSUM) - 2 * bool(flags & TRAILING_LENGTH)
                if flags & (PADDED | ENCRYPTED) == PADDED:
                    end -= data[end - 1]
                found.extend((logical_file, offset, start + HEADER, max(end - start - HEADER, 0), flags))
                offset += length
        except (StructError, IndexError) as error:
            raise InpaintError(UNPATCHABLE) from error
        self.files, self.offsets, self.starts, self.lengths, self.flags = np.array(found).reshape(-1, 5).T
        self.body_ends = np.cumsum(self.lengths)

    def ends(self, logical_file: int, offsets: list[int]) -> np.ndarray:
        """The address just past each of the records that dlisio found at these offsets."""
        segments = np.flatnonzero(self.files == logical_file)
        if not np.isin(offsets, self.offsets[segments]).all():
            raise InpaintError(UNPATCHABLE)
        firsts = segments[np.searchsorted(self.offsets[segments], offsets)]
        if (self.flags[firsts] & CHECKSUM).any():
            raise InpaintError("Its records carry checksums, which a fill would break. Export it as LAS or CSV.")
        lasts = np.flatnonzero(self.flags & CONTINUES == 0)
        return self.body_ends[lasts[np.searchsorted(lasts, firsts)]]

    def overwrite(self, addresses: np.ndarray, payloads: Iterable[bytes]) -> None:
        segments = np.searchsorted(self.body_ends, addresses, side="right")
        skips = addresses - (self.body_ends - self.lengths)[segments]
        starts, lengths = self.starts.tolist(), self.lengths.tolist()
        for segment, skip, payload in zip(segments.tolist(), skips.tolist(), payloads, strict=True):
            while payload:
                part, start = payload[: lengths[segment] - skip], starts[segment] + skip
                self.data[start : start + len(part)] = part
                payload, segment, skip = payload[len(part) :], segment + 1, 0


def _segments(data: mmap) -> Iterator[tuple[int, int, int, int]]:
    """The position, length, flags and record type of each segment."""
    position, size = 0, len(data)
    next_mark = 0 if data[:8] == bytes(8) else -1
    while position < size:
        if position == next_mark:
            next_mark = unpack_from("<I", data, position + 8)[0]
            position += TAPE_MARK
        elif data[position + 4 : position + 9] == b"V1.00":
            position += LABEL
        elif data[position + 2 : position + 4] == b"\xff\x01":
            end = position + unpack_from(">H", data, position)[0]
            position += HEADER
            while position < end:
                length, flags, kind = unpack_from(">HBB", data, position)
                if length < HEADER:
                    raise InpaintError(UNPATCHABLE)
                yield position, length, flags, kind
                position += length
        else:
            position += 1  # as dlisio does, step over stray bytes before a label or a visible record
