"""Pictures of what goes on inside a model."""

from inpaintkit.figures.drawing import draw

__all__ = ["draw"]
