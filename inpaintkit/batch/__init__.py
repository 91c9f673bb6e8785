"""Fills from file to file: one or many, with the record of what is done."""

from inpaintkit.batch.job import Result
from inpaintkit.batch.many import Batch, fill_files
from inpaintkit.batch.single import fill_file

__all__ = ["Batch", "Result", "fill_file", "fill_files"]
