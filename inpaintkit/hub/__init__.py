"""Save, load and publish checkpoints."""

from inpaintkit.hub.load import from_pretrained, inpaint
from inpaintkit.hub.model import Model

__all__ = ["Model", "from_pretrained", "inpaint"]
