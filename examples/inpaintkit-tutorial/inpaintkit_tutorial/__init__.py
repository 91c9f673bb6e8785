from pathlib import Path

from inpaintkit import hookimpl


@hookimpl
def inpaintkit_register(register):
    register("generator", "shallow", "Four dilated convolutions", "inpaintkit_tutorial.parts:Shallow")
    register("discriminator", "small-patch", "Scores 10-pixel patches", "inpaintkit_tutorial.parts:SmallPatch")
    register("loss", "edges", "Difference of neighbouring pixels' steps", "inpaintkit_tutorial.parts:Edges")
    register("recipe", "shallow", "The tutorial's parts with built-in ones", str(Path(__file__).parent / "recipe.toml"))
