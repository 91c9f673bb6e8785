"""The holes that training and benchmarks cut."""

from inpaintkit import Register, hookimpl


@hookimpl
def inpaintkit_register(register: Register) -> None:
    register("holes", "rectangles", "Up to five rectangles", f"{__name__}.shapes:Rectangles", default=True)
    register("holes", "strokes", "Free-form brush strokes", f"{__name__}.shapes:Strokes")
    register("holes", "strips", "Vertical strips, like a borehole tool's gaps", f"{__name__}.shapes:Strips")
    register("holes", "square", "A square in the centre", f"{__name__}.shapes:Square")
    register("holes", "masks", "Drawn from your own folder of masks", f"{__name__}.masks:Masks")
