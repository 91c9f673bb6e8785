"""Defect labels, as annotation tools save them."""

from inpaintkit import Register, hookimpl


@hookimpl
def inpaintkit_register(register: Register) -> None:
    for name, summary, target, suffixes in (
        ("vsb", "Named boxes of the VSB wood defect dataset", "vsb:Vsb", (".txt",)),
        ("yolo", "YOLO boxes, turned boxes and polygons", "yolo:Yolo", (".txt",)),
        ("coco", "COCO boxes, polygons and run-length masks", "coco:Coco", (".json",)),
        ("supervisely", "Supervisely rectangles, polygons, lines and bitmaps", "supervisely:Supervisely", (".json",)),
        ("labelme", "LabelMe rectangles, polygons, circles, lines and masks", "labelme:LabelMe", (".json",)),
        ("voc", "Pascal VOC boxes", "voc:Voc", (".xml",)),
        ("class-index", "A picture whose values are class numbers", "index:ClassIndex", (".png", ".tif", ".tiff")),
    ):
        register("labels", name, summary, f"{__name__}.{target}", suffixes=suffixes)
