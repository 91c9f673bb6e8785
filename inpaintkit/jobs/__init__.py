"""Whole jobs on files: what `inpaintkit fill` does."""

from inpaintkit.jobs.batch import Batch, fill_files
from inpaintkit.jobs.job import Result
from inpaintkit.jobs.options import Options
from inpaintkit.jobs.single import fill_file

__all__ = ["Batch", "Options", "Result", "fill_file", "fill_files"]
