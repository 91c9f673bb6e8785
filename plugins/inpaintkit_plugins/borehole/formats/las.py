"""LAS 1.2, 2.0 and 3.0 with one curve per sector. lasio reads the header; its writer would alter it."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from inpaintkit import InpaintError
from inpaintkit.interfaces import Document, Format, ReadOptions, import_extra
from inpaintkit_plugins.borehole.formats.channels import choose, sector_images
from inpaintkit_plugins.borehole.formats.table import Table, is_number, read_as_utf8
from inpaintkit_plugins.borehole.formats.text import TextLog, read_wide

TITLE = re.compile(rb"~([^\r\n]*)")
DATA = re.compile(r"\w+_DATA(\[\d+\])?|A(?!\w*_(DEFINITION|PARAMETER))")
SEPARATORS = {"COMMA": ",", "TAB": "\t"}


class _Section(NamedTuple):
    title: str
    start: int
    stop: int


class Las(Format):
    def read(self, path: Path, options: ReadOptions) -> Document:
        data, encoding = read_as_utf8(path)
        sections = _sections(data)
        tables: list[Table] = []
        curves, images, null = [], [], ""
        for section in (each for each in sections if DATA.match(each.title)):
            header = _header(data, sections, section)
            settings = {item.original_mnemonic: str(item.value).upper() for item in [*header.version, *header.well]}
            listed, frame = [(curve.original_mnemonic, curve.unit) for curve in header.curves], len(tables)
            found = sector_images([None, *listed[1:]], options.channels)
            images += [replace(each, frame=frame, tag=each.tag + f"@{frame + 1}" * bool(frame)) for each in found]
            separator, wrapped = SEPARATORS.get(settings.get("DLM", "")), settings.get("WRAP") == "YES"
            tables.append(Table(data, section.start, section.stop, len(listed), separator, wrapped))
            curves.append(listed)
            null = settings.get("NULL", "")
        if not tables:
            raise InpaintError("It has no ~A section, so it is not a whole LAS log.")
        images, rasters = sorted(choose(images, options.channels), key=lambda image: image.frame), []
        declared = [float(null.replace(",", "."))] if is_number(null) else []
        for frame, table in enumerate(tables):
            if own := [image for image in images if image.frame == frame]:
                rasters += read_wide(table, own, 0, curves[frame][0][1], options, *declared)
        return TextLog(rasters, self.read, options, path, encoding, tables, images)


def _sections(data: bytes) -> list[_Section]:
    titles = [
        title
        for title in TITLE.finditer(data)
        if data[max(title.start() - 80, 0) : title.start()].rstrip(b" \t\xef\xbb\xbf")[-1:] in (b"\r", b"\n", b"")
    ]
    stops = [*(title.start() for title in titles[1:]), len(data)]
    return [
        _Section(title[1].decode(errors="replace").strip().upper(), title.end(), stop)
        for title, stop in zip(titles, stops, strict=False)
    ]


def _header(data: bytes, sections: list[_Section], table: _Section) -> Any:
    """The version, the well and this table's curves: those that its title points to, or else those of the log."""
    lasio = import_extra("lasio", "logs")
    before = [each for each in sections if each.start < table.start][::-1]
    named = (table.title.partition("|")[2] or table.title.replace("_DATA", "_DEFINITION")).split()[:1]
    definitions = [each for each in (*before, *sections) if each.title.split()[:1] == named != table.title.split()[:1]]
    if re.match(r"LOG_DATA|A(?!\w*_DATA)", table.title):
        definitions += [each for each in before if re.match(r"LOG_DEFINITION|C(?!\w*_(DATA|DEF|PARAM))", each.title)]
    chosen = {letter: [each for each in sections if each.title.startswith(letter)] for letter in "VW"}
    text = "".join(
        f"~{letter}{data[found[0].start : found[0].stop].decode(errors='replace')}\n"
        for letter, found in (chosen | {"C": definitions}).items()
        if found
    )
    try:
        if not all(each.title for each in before):
            raise LookupError("a section has no title")
        return lasio.read(io.StringIO(text, newline=None), ignore_data=True, ignore_header_errors=True)
    except Exception as error:  # lasio has many ways to fail
        raise InpaintError("Its header cannot be read as LAS. Check VERS and the ~ section titles.") from error
