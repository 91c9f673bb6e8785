"""Images for training and benchmarks: where they come from, and the crops that are cut in them."""

from inpaintkit.datasets.sources import Folder, download, file_item, file_names, find, items

__all__ = ["Folder", "download", "file_item", "file_names", "find", "items"]
