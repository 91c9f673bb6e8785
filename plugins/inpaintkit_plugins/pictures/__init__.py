"""Photographs and scans."""

from inpaintkit import Option, Register, hookimpl

CONTAINERS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".webp": "WebP",
    ".bmp": "BMP",
}


@hookimpl
def inpaintkit_register(register: Register) -> None:
    summary = "PNG, JPEG, TIFF, WebP and BMP, with their depth, channels and metadata"
    register("format", "picture", summary, f"{__name__}.picture:Pictures", suffixes=tuple(CONTAINERS))
    outside = Option("fill_outside", "In a georeferenced raster, also fill no-data that touches the border.", bool)
    summary = "Photographs, textures and maps: the hole is what is marked, or else what is missing"
    register("domain", "picture", summary, f"{__name__}.domain:Picture", default=True, options=[outside])
