"""Scans of boards and veneer: their rules, finder and dataset."""

from inpaintkit import Register, hookimpl


@hookimpl
def inpaintkit_register(register: Register) -> None:
    summary = "Boards and veneer: fills halos too, and keeps the conveyor and other defects out"
    register("domain", "wood", summary, f"{__name__}.domain:Wood")
    summary = "Knots, cracks, resin pockets, pith, wormholes and stains in scans of wood"
    register("finder", "wood", summary, f"{__name__}.finder:WoodFinder")
    summary = "Teach the wood finder your own labelled boards"
    register("command", "train-finder", summary, f"{__name__}.training.command:command")
    summary = "Sound wood: WOOD-AUTH (Barmpoutis et al. 2018) or your own crops, with TMGAN's protocol"
    register("dataset", "veneer", summary, f"{__name__}.dataset:Veneer")
