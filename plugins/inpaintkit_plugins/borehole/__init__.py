"""Borehole image logs: their rules, formats, fill, dips and datasets."""

from inpaintkit import Option, Register, hookimpl

ARRAYS = (".tif", ".tiff", ".npy")
"""What any log can be written as."""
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
    Option("equalise", "Even out a log's pads and fill its dead buttons. This changes measured values.", bool),
]


@hookimpl
def inpaintkit_register(register: Register) -> None:
    summary = "Image logs: fills the gaps between pads, and marks what it filled in a companion file"
    register("domain", "borehole", summary, f"{__name__}.domain:Borehole", options=OPTIONS)
    summary = "Borehole logs: carries beds and fractures through the gaps between pads, and adds the log's grain"
    register("method", "strata", summary, f"{__name__}.strata.method:Strata", trained_on="synthetic walls")
    summary = "Strata's estimate alone, without grain: the smallest error"
    register("method", "strata-smooth", summary, f"{__name__}.strata.method:StrataSmooth", trained_on="synthetic walls")
    register("command", "dips", "Pick the fractures and beds of a borehole log", f"{__name__}.dips_command:command")
    for name, (target, suffixes, summary) in FORMATS.items():
        shares = (".txt",) if name == "csv" else ()
        endings = {"suffixes": suffixes, "shares": shares, "writes": tuple(dict.fromkeys(suffixes + shares + ARRAYS))}
        register("format", name, summary, f"{__name__}.formats.{target}", **endings)
    summary = "Borehole images, split by well, with SAAD's strips"
    register("dataset", "borehole", summary, f"{__name__}.dataset:Borehole")
    register("dataset", "walls", "Synthetic borehole walls with beds, fractures and vugs", f"{__name__}.dataset:Walls")
    summary = "The share of gaps through which a borehole's fractures are carried"
    register("metric", "crossings", summary, f"{__name__}.crossings:Crossings")
