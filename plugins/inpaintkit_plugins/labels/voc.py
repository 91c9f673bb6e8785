"""Pascal VOC: one XML file of boxes for each picture."""

from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

from inpaintkit.interfaces import Region
from inpaintkit_plugins.encoding import read_text
from inpaintkit_plugins.labels import shapes
from inpaintkit_plugins.labels.names import SelfNamed


class Voc(SelfNamed):
    endings = (".xml",)

    def regions(self, path: Path, picture: Path, shape: shapes.Shape) -> list[Region] | None:
        root = _parsed(path)
        if root.tag != "annotation":
            return None
        shapes.require_size(_text(root, "size/width"), _text(root, "size/height"), shape)
        return [_region(each, shape) for each in root.findall("object")]

    def names_of(self, file: Path) -> list[str]:
        return [_text(each, "name") for each in _parsed(file).findall("object")]


def _parsed(path: Path) -> Element:
    return fromstring(read_text(path).lstrip())


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()


def _region(element: Element, shape: shapes.Shape) -> Region:
    label = _text(element, "name")
    if element.find("bndbox") is None:
        return shapes.unknown(label, "something other than a bndbox")
    sides = (_text(element, f"bndbox/{side}") for side in ("xmin", "ymin", "xmax", "ymax"))
    left, top, right, bottom = (float(side.replace(",", ".")) for side in sides)
    return shapes.box(label, left - 1, top - 1, right, bottom, shape)  # pixels count from 1, and both ends are inside
