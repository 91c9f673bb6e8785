"""Scans of boards and veneer: their rules and dataset."""

from inpaintkit import Register, hookimpl


@hookimpl
def inpaintkit_register(register: Register) -> None:
    summary = "Boards and veneer: keeps the conveyor and other defects out of the fill"
    register("domain", "wood", summary, f"{__name__}.domain:Wood")
    summary = "Sound wood: WOOD-AUTH (Barmpoutis et al. 2018) or your own crops, with TMGAN's protocol"
    register("dataset", "veneer", summary, f"{__name__}.dataset:Veneer")
