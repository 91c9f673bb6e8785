"""The default model, and the losses that it trains with."""

from inpaintkit.registry import Register, hookimpl


@hookimpl
def inpaintkit_register(register: Register) -> None:
    register("generator", "weave", "Patch synthesis with a learned finish", f"{__name__}.generator:Weave")
    register("loss", "log-error", "Each image's PSNR, as a loss", f"{__name__}.losses:LogError")
    register("loss", "grain", "Keeps as much fine detail as the truth has", f"{__name__}.losses:Grain")
    register("loss", "laplace", "Teaches a last channel to predict the error", f"{__name__}.losses:Laplace")
