"""The one path that every fill takes: raster, domain, windows, method, paste."""

from inpaintkit.fill.api import extend, find, inpaint, tile
from inpaintkit.fill.model import Model, from_pretrained
from inpaintkit.fill.options import Options
from inpaintkit.fill.pipeline import Pipeline

__all__ = ["Model", "Options", "Pipeline", "extend", "find", "from_pretrained", "inpaint", "tile"]
