"""Image inpainting for textures, veneer and borehole logs.

The public names load on first use, so that importing this package does not import torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inpaintkit.errors import InpaintError as InpaintError

__version__ = "0.1.0"

if TYPE_CHECKING:
    from inpaintkit.hub import Model as Model
    from inpaintkit.hub import from_pretrained as from_pretrained
    from inpaintkit.hub import inpaint as inpaint
    from inpaintkit.jobs import fill_file as fill_file
    from inpaintkit.jobs import fill_files as fill_files
    from inpaintkit.registry import hookimpl as hookimpl

_HOMES = {
    "Model": "hub",
    "from_pretrained": "hub",
    "inpaint": "hub",
    "fill_file": "jobs",
    "fill_files": "jobs",
    "hookimpl": "registry",
}
__all__ = ["InpaintError", "Model", "fill_file", "fill_files", "from_pretrained", "hookimpl", "inpaint"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'inpaintkit' has no attribute {name!r}")
    return getattr(import_module(f"inpaintkit.{_HOMES[name]}"), name)
