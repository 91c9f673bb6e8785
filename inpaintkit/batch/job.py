"""Fill one file: read and plan, fill, write. A batch runs the three steps of different files at once."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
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
from inpaintkit.fill.together import fill_together, plan_together
from inpaintkit.interfaces import Fill, Plan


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
    """Creating a job reads the file and its mask. Several files are the maps of one material."""

    def __init__(self, targets: dict[Path, Outputs], mask: Any, pipeline: Pipeline) -> None:
        self.path, self.pipeline, options = next(iter(targets)), pipeline, pipeline.options
        self.samples = {path: outputs.of_samples(options.samples) for path, outputs in targets.items()}
        for path, outputs in targets.items():
            require_content(path)
            outputs.require_suitable(path)
        inputs, outputs_of_all = [*targets, *pipeline.mask_files(mask, self.path)], list(chain(*self.samples.values()))
        fills = [outputs.filled for outputs in outputs_of_all]
        others = [outputs.preview for outputs in outputs_of_all if outputs.preview]
        require_free(fills, others, inputs, options.overwrite)

        self.documents = {path: files.read(path, options.reading) for path in targets}
        self.rasters = [raster for document in self.documents.values() for raster in document.rasters]
        with naming(self.path):
            if len(targets) > 1:
                self.planned = [plan_together(pipeline, self.rasters, mask)] * len(self.rasters)
            else:
                self.planned = [pipeline.plan(raster, mask) for raster in self.rasters]
        others += [each for outputs in outputs_of_all for each in outputs.uncertainties(self.rasters)]
        require_free(fills, others, inputs, options.overwrite)
        # A companion belongs to the filled file, and goes with it.
        companions = [each for fill in fills for planned in self.planned for each in planned.plan.companions(fill)]
        require_free(fills, others + companions, inputs, overwrite=True)
        self.fills: list[list[Fill]] = []
        """For each sample, those of all the rasters."""
        self.checks: list[Check] = []

    def fill(self, progress: Progress | None = None) -> None:
        pipeline, wanted = self.pipeline, self.samples[self.path][0].uncertainty is not None
        with naming(self.path):
            self.checks = [
                check(pipeline, each) for each in self.planned[:: len(self.samples)] if pipeline.options.check
            ]
            for seed in pipeline.options.seeds:
                how: dict[str, Any] = {"seed": seed, "with_uncertainty": wanted, "progress": progress}
                if len(self.samples) > 1:
                    self.fills.append(fill_together(pipeline, self.planned[0], self.rasters, **how))
                else:
                    self.fills.append([pipeline.fill(planned, **how) for planned in self.planned])

    def write(self, record: Callable[[Path, Path], None] | None = None) -> list[Result]:
        """All files appear together or none does. `record` first gets each filled file's path and scratch copy."""
        results = []
        with ExitStack() as stack:
            for path, samples in self.samples.items():
                own = [index for index, raster in enumerate(self.rasters) if raster.path == path]
                plans = [self.planned[index].plan for index in own]
                for outputs, fills in zip(samples, self.fills, strict=True):
                    with naming(path):
                        written = self._write(path, outputs, plans, [fills[index] for index in own], stack)
                    if record:
                        record(outputs.filled, written)
                count = sum(int(np.count_nonzero(plan.hole)) for plan in plans)
                checks = tuple(self.checks) if path == self.path else ()
                results.append(Result(path, tuple(outputs.filled for outputs in samples), count, checks))
        return results

    def _write(self, path: Path, outputs: Outputs, plans: list[Plan], fills: list[Fill], stack: ExitStack) -> Path:
        def scratch(target: Path) -> Path:
            return stack.enter_context(atomic.replacing(target))

        document, images, written = self.documents[path], [fill.image for fill in fills], scratch(outputs.filled)
        document.write(written, images, quality=self.pipeline.options.quality)
        for plan in plans:
            for target, write in plan.companions(outputs.filled).items():
                write(scratch(target))
        uncertainties = [fill.uncertainty for fill in fills if fill.uncertainty is not None]
        for target, uncertainty in zip(outputs.uncertainties(document.rasters), uncertainties, strict=True):
            write_uncertainty(scratch(target), uncertainty)
        if outputs.preview:
            preview.draw(scratch(outputs.preview), list(zip(document.rasters, plans, images, strict=True)))
        return written
