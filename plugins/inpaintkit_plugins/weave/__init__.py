"""The default model."""

from inpaintkit import Register, hookimpl


@hookimpl
def inpaintkit_register(register: Register) -> None:
    register("generator", "weave", "Patch synthesis with a learned finish", f"{__name__}.generator:Weave")
