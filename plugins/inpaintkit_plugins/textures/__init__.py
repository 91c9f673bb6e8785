"""For decor and texture artists: make a material repeat, or make more of it."""

from inpaintkit import Option, Register, hookimpl


@hookimpl
def inpaintkit_register(register: Register) -> None:
    register("domain", "tile", "The rules of `inpaintkit tile`: the hole is the seam", f"{__name__}.tiling:Tile")
    size = Option("size", "Extend to this width and height.", metavar="WxH")
    summary = "The rules of `inpaintkit extend`: the hole is a new margin"
    register("domain", "extend", summary, f"{__name__}.extending:Extend", options=[size])
