from pathlib import Path

from inpaintkit import hookimpl


@hookimpl
def inpaintkit_register(register):
    register("generator", "shallow", "Four dilated convolutions", "inpaintkit_tutorial.parts:Shallow")
    register("discriminator", "small-patch", "Scores 10-pixel patches", "inpaintkit_tutorial.parts:SmallPatch")
    register("loss", "edges", "Difference of neighbouring pixels' steps", "inpaintkit_tutorial.parts:Edges")
    register("recipe", "shallow", "The tutorial's parts with built-in ones", str(Path(__file__).parent / "recipe.toml"))
    register("method", "nearest", "Copies the nearest known pixel", "inpaintkit_tutorial.others:Nearest")
    register("holes", "disc", "One disc", "inpaintkit_tutorial.others:Disc")
    register("metric", "worst-pixel", "The largest error", "inpaintkit_tutorial.others:WorstPixel")
    register("dataset", "fabrics", "Scans of cloth", "inpaintkit_tutorial.others:Fabrics")
