"""Borehole image logs: their rules, formats and dataset."""

from inpaintkit import Option, Register, hookimpl

FORMATS = {
    "dlis": ("dlis:Dlis", (".dlis",), "DLIS (RP66 v1) image channels"),
    "las": ("las:Las", (".las",), "LAS sector curves"),
    "csv": ("csv:Csv", (".csv", ".tsv"), "Image logs as wide or long tables"),
    "numpy": ("npy:Npy", (".npy",), "NumPy arrays"),
}
OPTIONS = [
    Option("depth", "Fill only this interval of a log.", metavar="TOP:BASE"),
    Option("min_measured", "Emptier rows of a log stay null. [default: 0.15]", float, "SHARE"),
    Option("scale", "Fill a log on this scale.", ("auto", "log", "linear")),
]


@hookimpl
def inpaintkit_register(register: Register) -> None:
    summary = "Image logs: fills the gaps between pads, and marks what it filled in a companion file"
    register("domain", "borehole", summary, f"{__name__}.domain:Borehole", options=OPTIONS)
    for name, (target, suffixes, summary) in FORMATS.items():
        register("format", name, summary, f"{__name__}.formats.{target}", suffixes=suffixes)
    summary = "Borehole images, split by well, with SAAD's strips"
    register("dataset", "borehole", summary, f"{__name__}.dataset:Borehole")
