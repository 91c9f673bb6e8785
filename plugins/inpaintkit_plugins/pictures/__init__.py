"""Photographs and scans."""

from inpaintkit import Option, Register, hookimpl

CONTAINERS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".jfif": "JPEG",
    ".jpe": "JPEG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".webp": "WebP",
    ".bmp": "BMP",
    ".gif": "GIF",
    ".avif": "AVIF",
}


@hookimpl
def inpaintkit_register(register: Register) -> None:
    target, writes = f"{__name__}.picture:Pictures", (*CONTAINERS, ".npy")
    summary = "PNG, JPEG, TIFF, WebP, BMP, GIF and AVIF, with their depth, channels and metadata"
    register("format", "picture", summary, target, suffixes=tuple(CONTAINERS), writes=writes)
    summary = "HEIC, which is read but not written"
    register("format", "heic", summary, target, suffixes=(".heic", ".heif"), writes=writes)
    outside = Option("fill_outside", "In a georeferenced raster, also fill no-data that touches the border.", bool)
    summary = "Photographs, textures and maps: the hole is what is marked, or else what is missing"
    register("domain", "picture", summary, f"{__name__}.domain:Picture", default=True, options=[outside])
