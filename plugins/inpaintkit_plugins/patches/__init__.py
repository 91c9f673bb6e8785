"""Fills that copy the picture's own texture. One search lays a hole out; quilt and weave render that in two ways."""

from inpaintkit import Register, hookimpl


@hookimpl
def inpaintkit_register(register: Register) -> None:
    summary = "Large pieces of the picture itself, joined along its grain; any size, depth or channels"
    register("method", "quilt", summary, f"{__name__}.quilt.method:Quilt", default=True)
    register("generator", "weave", "Patch synthesis with a learned finish", f"{__name__}.weave.generator:Weave")
