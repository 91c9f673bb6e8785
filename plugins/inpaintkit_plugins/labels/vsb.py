"""`name left top right bottom`, as in Kodytek et al. (2021), doi:10.5281/zenodo.4694695."""

from pathlib import Path

from inpaintkit.interfaces import Region
from inpaintkit_plugins.encoding import read_text
from inpaintkit_plugins.labels import shapes
from inpaintkit_plugins.labels.lines import Line, fits_as_box, named_classes, read_lines
from inpaintkit_plugins.labels.names import SelfNamed


class Vsb(SelfNamed):
    endings = (".txt",)

    def regions(self, path: Path, picture: Path, shape: shapes.Shape) -> list[Region] | None:
        lines = read_lines(path)
        if not lines or lines[0].label.isdecimal():
            return None
        # YOLO's centre and size may follow a name too. VSB's own files end in _anno, and hold tabs.
        if not path.stem.lower().endswith("_anno"):
            as_yolo = all(fits_as_box(line.values) for line in lines) and "\t" not in read_text(path)
            if as_yolo or not all(map(_has_corners, lines)):
                return None
        return [_region(line, shape) for line in lines]

    def names_of(self, file: Path) -> list[str]:
        return named_classes(file)


def _has_corners(line: Line) -> bool:
    return len(line.values) < 6 and bool((line.values[2:4] >= line.values[:2]).all())


def _region(line: Line, shape: shapes.Shape) -> Region:
    if not _has_corners(line):
        raise line.error("is not 'name left top right bottom'. For YOLO boxes, leave _anno out of the file's name")
    (left, top), (right, bottom) = line.points(2, shape)
    return shapes.box(line.label, left, top, right, bottom, shape)
