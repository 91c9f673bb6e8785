"""ONNX graphs: a user's own, the published ones, and those that we export."""

from inpaintkit import Register, hookimpl

PUBLISHED = {
    "lama": ("Lama", "Removes objects from scenes, at 512 pixels (LaMa); downloads 208 MB"),
    "migan": ("MiGan", "Removes objects from scenes, and is lighter than lama (MI-GAN); downloads 28 MB"),
}


@hookimpl
def inpaintkit_register(register: Register) -> None:
    summary = "Runs your own ONNX inpainting graph: --model FILE.onnx"
    register("method", "onnx", summary, f"{__name__}.runner:Onnx", suffixes=(".onnx",))
    for name, (target, summary) in PUBLISHED.items():
        register("method", name, summary, f"{__name__}.published:{target}", trained_on="Places2, by its authors")
    register("command", "export", "Write a network as an ONNX file", f"{__name__}.command:command")
