"""Fill one file: read and plan, fill, write. A batch runs the three steps of different files at once."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inpaintkit import files
from inpaintkit.batch.outputs import Outputs, require_free, write_uncertainty
from inpaintkit.files import atomic
from inpaintkit.files.reading import naming, require_content
from inpaintkit.fill import Pipeline, preview
from inpaintkit.fill.array import Progress
from inpaintkit.fill.check import Check, check
from inpaintkit.interfaces import Fill


@dataclass(frozen=True)
class Result:
    input: Path
    outputs: tuple[Path, ...]
    """One for each sample."""
    filled: int
    """How many pixels were filled."""
    checks: tuple[Check, ...] = ()

    @property
    def output(self) -> Path:
        return self.outputs[0]


class Job:
    """Creating a job reads the file and its mask."""

    def __init__(self, path: Path, mask: Any, outputs: Outputs, pipeline: Pipeline) -> None:
        self.path, self.pipeline, options = path, pipeline, pipeline.options
        self.samples = outputs.of_samples(options.samples)
        require_content(path)
        outputs.require_suitable(path)
        inputs = [path, *pipeline.mask_files(mask, path)]
        fills = [sample.filled for sample in self.samples]
        others = [sample.preview for sample in self.samples if sample.preview]
        require_free(fills, others, inputs, options.overwrite)

        self.document = files.read(path, options.reading)
        with naming(path):
            self.planned = [pipeline.plan(raster, mask) for raster in self.document.rasters]
        others += [each for sample in self.samples for each in sample.uncertainties(self.document.rasters)]
        require_free(fills, others, inputs, options.overwrite)
        # A companion belongs to the filled file, and goes with it.
        companions = [each for fill in fills for planned in self.planned for each in planned.plan.companions(fill)]
        require_free(fills, others + companions, inputs, overwrite=True)
        self.fills: list[list[Fill]] = []
        self.checks: list[Check] = []

    def fill(self, progress: Progress | None = None) -> None:
        pipeline, wanted = self.pipeline, self.samples[0].uncertainty is not None
        with naming(self.path):
            self.checks = [check(pipeline, planned) for planned in self.planned if pipeline.options.check]
            self.fills = [
                [pipeline.fill(each, seed=seed, with_uncertainty=wanted, progress=progress) for each in self.planned]
                for seed in pipeline.options.seeds
            ]

    def write(self, record: Callable[[Path, Path], None] | None = None) -> Result:
        """All files appear together or none does. `record` first gets each filled file's path and scratch copy."""
        rasters, plans = self.document.rasters, [planned.plan for planned in self.planned]
        with naming(self.path), ExitStack() as stack:

            def scratch(path: Path) -> Path:
                return stack.enter_context(atomic.replacing(path))

            for outputs, fills in zip(self.samples, self.fills, strict=True):
                images, written = [fill.image for fill in fills], scratch(outputs.filled)
                self.document.write(written, images, quality=self.pipeline.options.quality)
                for plan in plans:
                    for path, write in plan.companions(outputs.filled).items():
                        write(scratch(path))
                uncertainties = [fill.uncertainty for fill in fills if fill.uncertainty is not None]
                for path, uncertainty in zip(outputs.uncertainties(rasters), uncertainties, strict=True):
                    write_uncertainty(scratch(path), uncertainty)
                if outputs.preview:
                    preview.draw(scratch(outputs.preview), list(zip(rasters, plans, images, strict=True)))
                if record:
                    record(outputs.filled, written)
        count = sum(int(np.count_nonzero(plan.hole)) for plan in plans)
        return Result(self.path, tuple(sample.filled for sample in self.samples), count, tuple(self.checks))
