"""A picture at one moment of its editing. Nothing here is changed in place, so a slow job needs no lock."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import mkdtemp

import numpy as np

from inpaintkit.errors import InpaintError
from inpaintkit.fill import Options, Pipeline
from inpaintkit.fill.array import Progress
from inpaintkit.interfaces import Document, Plan, Raster
from inpaintkit.ui.marks import Mark, mask


@dataclass(frozen=True, eq=False)
class Patch:
    """One fill: the pixels that it changed, and what it takes to try it again."""

    where: tuple[np.ndarray, ...]
    before: np.ndarray
    after: np.ndarray
    marks: tuple[Mark, ...] | None
    """None if it filled the missing pixels."""
    seed: int
    model: str
    path: Path
    """Where the file would lie beside its companions, in which the next fill learns what is an estimate."""


@dataclass(frozen=True)
class State:
    """An entry of the history."""

    patches: tuple[Patch, ...] = ()
    marks: tuple[Mark, ...] = ()
    domain: str | None = None
    """The domain that the file or a finder has called for."""


@dataclass(frozen=True)
class Canvas:
    path: Path
    document: Document
    values: np.ndarray
    state: State

    @property
    def original(self) -> Raster:
        return self.document.rasters[0]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape[:2]

    def differences(self, state: State) -> Iterator[tuple[tuple[np.ndarray, ...], np.ndarray]]:
        """The places and values to write, in order, to get to `state`."""
        ours, theirs = self.state.patches, state.patches
        shared = sum(mine is other for mine, other in zip(ours, theirs, strict=False))
        yield from ((patch.where, patch.before) for patch in reversed(ours[shared:]))
        yield from ((patch.where, patch.after) for patch in theirs[shared:])

    def at(self, state: State) -> Canvas:
        values = self.values if state.patches == self.state.patches else self.values.copy()
        for where, pixels in self.differences(state):
            values[where] = pixels
        return replace(self, values=values, state=state)

    def raster(self) -> Raster:
        """As if the fills so far had been written to a file, and that had been read."""
        patches, missing = self.state.patches, self.original.missing
        if missing is not None:
            missing = missing.copy()
            for patch in patches:
                missing[patch.where] = False
        path = patches[-1].path if patches else self.path
        return replace(self.original, values=self.values, missing=missing, path=path)

    def filled(self, marks: tuple[Mark, ...] | None, options: Options, progress: Progress | None = None) -> Canvas:
        """With the hole among `marks` filled, or else what is missing. It copies from nothing that is to be avoided."""
        hole = None if marks is None else mask(marks, "hole", self.shape)
        if any(mark.kind == "avoid" for mark in self.state.marks):
            options = replace(options, source=~mask(self.state.marks, "avoid", self.shape))
        pipeline, raster = Pipeline(replace(options, domain=options.domain or self.state.domain)), self.raster()
        planned = pipeline.plan(raster, hole)
        if not planned.plan.hole.any():
            raise InpaintError("There is nothing to fill. Brush over what should go, then press Fill.")
        values = pipeline.fill(planned, progress=progress).image
        where, path = self._changed(planned.plan, values), raster.path or self.path
        if planned.plan.companions(path):
            path = Path(mkdtemp(dir=self.path.parent), self.path.name)
            for companion, write in planned.plan.companions(path).items():
                write(companion)
        model = pipeline.model(planned.domain).name
        patch = Patch(where, self.values[where], values[where], marks, options.seed, model, path)
        return replace(self, values=values, state=replace(self.state, patches=(*self.state.patches, patch)))

    def _changed(self, plan: Plan, values: np.ndarray) -> tuple[np.ndarray, ...]:
        changed = plan.hole
        if type(plan).fill is not Plan.fill:  # a domain's own steps may reach beyond its hole
            before, after = (np.ascontiguousarray(each).view(np.uint8) for each in (self.values, values))
            changed = changed.copy()
            changed.flat[np.flatnonzero(before != after) // (before.size // changed.size)] = True
        return np.divmod(np.flatnonzero(changed), self.shape[1])

    def refilled(self, options: Options, progress: Progress | None = None) -> Canvas:
        """With another fill in place of the last."""
        if not self.state.patches:
            raise InpaintError("There is no fill to try again. Brush over what should go, then press Fill.")
        *earlier, last = self.state.patches
        unfilled = self.at(replace(self.state, patches=tuple(earlier)))
        return unfilled.filled(last.marks, replace(options, seed=last.seed + 1), progress)

    def companions(self) -> dict[str, Path]:
        """The newest of each, among those that were opened with the file and those that the fills wrote."""
        folders = dict.fromkeys([self.path.parent, *(patch.path.parent for patch in self.state.patches)])
        found = (each for folder in folders for each in folder.iterdir() if each.is_file())
        return {each.name: each for each in found if each != self.path}
