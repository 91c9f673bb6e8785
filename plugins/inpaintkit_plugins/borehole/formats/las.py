"""LAS 1.2, 2.0 and 3.0 with one curve per sector. lasio reads the header; its writer would alter it."""

import io
import re
from pathlib import Path

from inpaintkit import InpaintError
from inpaintkit.interfaces import Document, Format, ReadOptions, import_extra
from inpaintkit_plugins.borehole.formats.channels import choose, sector_images
from inpaintkit_plugins.borehole.formats.table import Table, is_number, read_bytes
from inpaintkit_plugins.borehole.formats.text import TextLog, read_wide

DATA_TITLE = re.compile(rb"[\r\n][ \t]*~(?:A|Log_Data)[^\r\n]*", re.IGNORECASE)
SEPARATORS = {"COMMA": ",", "TAB": "\t"}


class Las(Format):
    def read(self, path: Path, options: ReadOptions) -> Document:
        lasio = import_extra("lasio", "logs")
        data = read_bytes(path)
        title = DATA_TITLE.search(data)
        if title is None:
            raise InpaintError("It has no ~A section, so it is not a whole LAS log.")
        text = data[: title.start()].decode("utf-8-sig", errors="replace")
        # lasio knows only capital section letters, and LAS 3's name for the curves only when it reads their data.
        text = re.sub(r"~[vwc]", lambda start: start[0].upper(), re.sub(r"(?i)~Log_Definition", "~C", text))
        try:
            header = lasio.read(io.StringIO(text, newline=None), ignore_data=True, ignore_header_errors=True)
        except (lasio.exceptions.LASHeaderError, LookupError, OSError) as error:
            raise InpaintError("Its header cannot be read as LAS. Check VERS and the ~ section titles.") from error
        settings = {item.original_mnemonic: str(item.value).upper() for item in [*header.version, *header.well]}
        curves = [(curve.original_mnemonic, curve.unit) for curve in header.curves]
        images = choose(sector_images([None, *curves[1:]], options.channels), options.channels)

        separator = SEPARATORS.get(settings.get("DLM", ""))
        table = Table(
            data,
            title.end(),
            _section_end(data, title.end()),
            len(curves),
            separator,
            wrapped=settings.get("WRAP") == "YES",
        )
        null = settings.get("NULL", "")
        declared = [float(null.replace(",", "."))] if is_number(null) else []
        rasters = read_wide(table, images, 0, curves[0][1], options, *declared)
        return TextLog(rasters, self, options, path, table, images)


def _section_end(data: bytes, start: int) -> int:
    tildes = (match.start() for match in re.compile(b"~").finditer(data, start))
    return next((at for at in tildes if data[max(at - 80, 0) : at].rstrip(b" \t").endswith((b"\r", b"\n"))), len(data))
