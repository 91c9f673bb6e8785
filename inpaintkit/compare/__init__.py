"""Train several recipes alike, over several seeds, and benchmark them."""

from inpaintkit.compare.run import compare, train_each

__all__ = ["compare", "train_each"]
