"""Fill one file: read and plan, fill, write. A batch runs the three steps of different files at once."""

import logging
import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inpaintkit import atomic, files
from inpaintkit.files.reading import naming, require_content
from inpaintkit.fill import Progress
from inpaintkit.hub import Model
from inpaintkit.jobs import preview
from inpaintkit.jobs.check import Check, check
from inpaintkit.jobs.outputs import Outputs, require_free, write_companion, write_uncertainty
from inpaintkit.jobs.planning import Planner

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    source: Path
    output: Path
    filled: int
    """How many pixels were filled."""
    checks: tuple[Check, ...] = ()


class Job:
    """Creating a job reads the file and its mask."""

    def __init__(self, source: Path, mask: Any, outputs: Outputs, planner: Planner) -> None:
        self.source, self.outputs, self.options = source, outputs, planner.options
        inputs = [source, Path(mask)] if isinstance(mask, str | os.PathLike) else [source]
        require_content(source)
        outputs.require_suitable(source)
        named = [outputs.filled, *filter(None, [outputs.preview])]
        require_free(named, inputs, self.options.overwrite)

        self.document = files.read(source, self.options.reading)
        self.rasters = self.document.rasters
        with naming(source):
            self.plans = [planner.plan(raster, source, mask) for raster in self.rasters]
        self.companions = [
            (outputs.companion(raster), plan.hole)
            for raster, plan in zip(self.rasters, self.plans, strict=True)
            if plan.is_log
        ]
        named += outputs.uncertainties(self.rasters)
        require_free(named, inputs, self.options.overwrite)
        # A companion belongs to the filled file, and goes with it.
        require_free(named + [path for path, _ in self.companions], inputs, overwrite=True)
        self.filled: list[np.ndarray] = []
        self.doubts: list[np.ndarray] = []
        self.checks: list[Check] = []

    def fill(self, model: Model, progress: Progress | None = None) -> None:
        with naming(self.source):
            for raster, plan in zip(self.rasters, self.plans, strict=True):
                wrap, wanted = self.options.wrap or raster.wrap, self.outputs.uncertainty is not None
                if self.options.check:
                    self.checks.append(check(model, raster, plan, wrap))
                if plan.hole.any():
                    filled, doubt = plan.fill(model, raster.values, wrap, uncertainty=wanted, progress=progress)
                else:
                    logger.warning("There is nothing to fill, so %s is unchanged.", raster.name or "the image")
                    filled, doubt = raster.values, np.zeros(plan.hole.shape, np.float32) if wanted else None
                self.filled.append(filled)
                self.doubts += [] if doubt is None else [doubt]

    def write(self) -> Result:
        """All files appear together or none does, and the filled one last: it marks the job as done."""
        with naming(self.source), ExitStack() as stack:

            def scratch(path: Path) -> Path:
                return stack.enter_context(atomic.replacing(path))

            self.document.write(scratch(self.outputs.filled), self.filled, quality=self.options.quality)
            for path, hole in self.companions:
                write_companion(scratch(path), hole)
            for path, doubt in zip(self.outputs.uncertainties(self.rasters), self.doubts, strict=True):
                write_uncertainty(scratch(path), doubt)
            if self.outputs.preview:
                results = list(zip(self.rasters, self.plans, self.filled, strict=True))
                preview.draw(scratch(self.outputs.preview), results)
        count = sum(int(np.count_nonzero(plan.hole)) for plan in self.plans)
        return Result(self.source, self.outputs.filled, count, tuple(self.checks))
