"""One benchmark for every model: the same images, the same holes and the same scores."""

from inpaintkit.bench.run import bench, export

__all__ = ["bench", "export"]
