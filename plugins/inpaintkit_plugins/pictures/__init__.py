"""Photographs and scans."""

from inpaintkit.registry import Register, hookimpl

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
