from pathlib import Path

from inpaintkit import hookimpl


@hookimpl
def inpaintkit_register(register):
    register("generator", "fourier", "Fast Fourier convolutions", "inpaintkit_fourier.fourier:Fourier")
    register("holes", "wide-bars", "Wide bars at any angle", "inpaintkit_fourier.bars:WideBars")
    register("recipe", "fourier", "Trained in LaMa's manner", str(Path(__file__).parent / "recipe.toml"))
