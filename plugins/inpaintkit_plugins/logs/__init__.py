"""Borehole image logs in their own formats. A filled log is a copy of its input with only the gaps rewritten."""

from inpaintkit.registry import Register, hookimpl


@hookimpl
def inpaintkit_register(register: Register) -> None:
    here = "inpaintkit_plugins.logs"
    register("format", "dlis", "DLIS (RP66 v1) image channels", f"{here}.dlis:Dlis", suffixes=(".dlis",))
    register("format", "las", "LAS sector curves", f"{here}.las:Las", suffixes=(".las",))
    register("format", "csv", "Image logs as wide or long tables", f"{here}.csv:Csv", suffixes=(".csv", ".tsv"))
    register("format", "numpy", "NumPy arrays", f"{here}.npy:Npy", suffixes=(".npy",))
