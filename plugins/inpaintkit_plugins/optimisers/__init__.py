"""Optimisers besides torch's own."""

from inpaintkit import Register, hookimpl


@hookimpl
def inpaintkit_register(register: Register) -> None:
    register("optimiser", "muon", "Orthogonal updates, which learn fast in short runs", f"{__name__}.muon:Muon")
