"""The baselines that need neither weights nor torch."""

from inpaintkit import Register, hookimpl

METHODS = {
    "mean": ("classical:Mean", "The mean colour of the known pixels"),
    "linear": ("linear:Linear", "Straight lines along each row"),
    "linear-xy": ("linear:LinearXY", "Straight lines along rows and columns, the shorter counting for more"),
    "telea": ("classical:Telea", "Fast marching from the rim inwards (Telea 2004), by OpenCV"),
    "biharmonic": ("classical:Biharmonic", "Smooth interpolation (Damelin and Hoang 2018), by scikit-image"),
    "patchmatch": ("classical:PatchMatch", "Copies patches (Barnes et al. 2009); needs the patchmatch extra"),
}


@hookimpl
def inpaintkit_register(register: Register) -> None:
    for name, (target, summary) in METHODS.items():
        register("method", name, summary, f"{__name__}.{target}")
