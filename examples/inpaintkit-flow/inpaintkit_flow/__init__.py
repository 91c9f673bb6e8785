from pathlib import Path

from inpaintkit import hookimpl


@hookimpl
def inpaintkit_register(register):
    register("generator", "flow", "A small flow-matching model", "inpaintkit_flow.flow:Flow")
    register("recipe", "flow", "Flow matching, with averaged weights", str(Path(__file__).parent / "recipe.toml"))
