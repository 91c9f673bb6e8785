"""Image inpainting for textures, veneer and borehole logs.

The public names load on first use, so that importing this package imports nothing heavy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inpaintkit.errors import InpaintError as InpaintError

__version__ = "0.2.0"

if TYPE_CHECKING:
    from inpaintkit.batch import fill_file as fill_file
    from inpaintkit.batch import fill_files as fill_files
    from inpaintkit.fill import Model as Model
    from inpaintkit.fill import extend as extend
    from inpaintkit.fill import find as find
    from inpaintkit.fill import from_pretrained as from_pretrained
    from inpaintkit.fill import inpaint as inpaint
    from inpaintkit.fill import tile as tile
    from inpaintkit.hub.publish import push as push
    from inpaintkit.registry import Option as Option
    from inpaintkit.registry import Register as Register
    from inpaintkit.registry import hookimpl as hookimpl

_NAMES = {
    "batch": ("fill_file", "fill_files"),
    "fill": ("Model", "extend", "find", "from_pretrained", "inpaint", "tile"),
    "hub.publish": ("push",),
    "registry": ("Option", "Register", "hookimpl"),
}
__all__ = ["InpaintError", *(name for names in _NAMES.values() for name in names)]


def __getattr__(name: str) -> Any:
    for home, names in _NAMES.items():
        if name in names:
            return getattr(import_module(f"inpaintkit.{home}"), name)
    raise AttributeError(f"module 'inpaintkit' has no attribute {name!r}")
