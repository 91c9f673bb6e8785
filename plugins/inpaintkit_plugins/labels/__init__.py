"""Defect labels, as annotation tools save them."""

from inpaintkit import Register, hookimpl


@hookimpl
def inpaintkit_register(register: Register) -> None:
    for name, summary, target, suffixes in (
        ("yolo", "YOLO boxes, turned boxes and polygons", "text:Yolo", (".txt",)),
        ("vsb", "Named boxes of the VSB wood defect dataset", "text:Vsb", (".txt",)),
        ("coco", "COCO boxes, polygons and run-length masks", "coco:Coco", (".json",)),
        ("supervisely", "Supervisely rectangles, polygons and bitmaps", "supervisely:Supervisely", (".json",)),
        ("class-index", "A picture whose values are class numbers", "index:ClassIndex", (".png", ".tif", ".tiff")),
    ):
        register("labels", name, summary, f"{__name__}.{target}", suffixes=suffixes)
