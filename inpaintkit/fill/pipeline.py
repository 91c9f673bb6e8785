"""The one path from a raster to its fill. The command, the functions, the browser and the benchmark all take it."""

import logging
import os
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from inpaintkit import files, registry
from inpaintkit.errors import InpaintError
from inpaintkit.files.labels import LabelReader, Marks
from inpaintkit.files.masks import grow
from inpaintkit.files.pairing import MaskFolder
from inpaintkit.fill.array import Progress, fill_array
from inpaintkit.fill.finding import load_finder
from inpaintkit.fill.guide import lay_out
from inpaintkit.fill.model import Model, kept
from inpaintkit.fill.options import Options, split
from inpaintkit.fill.values import logarithm
from inpaintkit.interfaces import Domain, Fill, Plan, Raster, Request

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Planned:
    """A raster whose domain has decided what to fill."""

    request: Request
    domain: Domain
    plan: Plan


def claimant(request: Request) -> str:
    """The domain that the kind of file or the options point to."""
    claims = [entry.name for entry in registry.entries("domain") if entry.load().claims(request)]
    if len(claims) > 1:
        raise InpaintError(f"It could belong to the domains {' and '.join(claims)}. Choose one with `domain`.")
    return claims[0] if claims else registry.default("domain").name


class Pipeline:
    """One serves a whole run, and keeps the models and labels that it has loaded."""

    def __init__(self, options: Options) -> None:
        self.options, self.labels = options, LabelReader(split(options.classes))
        self.load = cache(partial(kept, device=options.device))
        self.mask_folder = cache(MaskFolder)
        self.domain = cache(self._domain)
        # A mistake in these shows before any file is read.
        if options.asked_domain:
            self.domain(options.asked_domain)
        for name in filter(None, (options.model, options.guide)):
            self.load(name)
        self.finder = None if options.find is None else load_finder(options.find)

    def _domain(self, name: str) -> Domain:
        given = {option: value for option, value in self.options.domain_options.items() if value is not None}
        return registry.find("domain", name).create(**given)

    def model(self, domain: Domain) -> Model:
        return self.load(self.options.model or domain.model)

    def paired(self, mask: Any, picture: Path | None) -> Any:
        """Of a folder of masks, the one for this picture."""
        if picture and isinstance(mask, str | os.PathLike) and Path(mask).is_dir():
            return self.mask_folder(Path(mask)).mask_for(picture)
        return mask

    def mask_files(self, mask: Any, picture: Path) -> list[Path]:
        """The files, besides the picture, that its fill depends on."""
        masks = (self.paired(each, picture) for each in (mask, self.options.ignore, self.options.source))
        return [Path(each) for each in masks if isinstance(each, str | os.PathLike)]

    def plan(self, raster: Raster, mask: Any) -> Planned:
        options, shape = self.options, raster.values.shape[:2]
        wrap, marks = options.wrap or raster.wrap, self._marks(raster, self.paired(mask, raster.path))
        hole = None if marks is None else grow(marks.hole, options.grow or 0, wrap)
        request = Request(raster, hole, grow=options.grow, wrap=wrap, nodata=options.reading.nodata)
        if marks:
            request = replace(request, regions=marks.regions, classes=marks.classes)
        domain = self.domain(options.asked_domain or (self.finder and self.finder.domain) or claimant(request))
        if options.check and hole is None and raster.missing is None and request.nodata is None:
            request = replace(request, hole=np.zeros(shape, bool))  # a check needs no hole of the user's
        ignore, source = (
            None if given is None else files.hole_from(self.paired(given, raster.path), shape)
            for given in (options.ignore, options.source)
        )
        request = replace(request, ignore=ignore, source=source)
        plan = domain.plan(request)
        if plan.hole.shape != shape and (options.check or ignore is not None or source is not None):
            raise InpaintError("`ignore`, `source` and `check` are for fills that keep the picture's frame.")
        if ignore is not None and mask is None:  # what was not marked by hand is not filled against the user's word
            plan = replace(plan, hole=plan.hole & ~ignore, ignore=_union(plan.ignore, plan.hole & ignore))
        return Planned(request, domain, plan)

    def _marks(self, raster: Raster, mask: Any) -> Marks | None:
        options, shape = self.options, (raster.values.shape[0], raster.values.shape[1])
        if mask is None and (options.invert_mask or (self.labels.classes and not self.finder)):
            raise InpaintError("`invert_mask` and `classes` need a `mask`.")
        marks = None if mask is None else self.labels.marks(mask, raster.path, shape, options.invert_mask)
        if self.finder:
            found = self.finder.find(raster.values, 0.5 if options.sensitivity is None else options.sensitivity)
            marks = self.labels.with_found(marks, self.finder, found, shape)
        return marks

    def fill(
        self,
        planned: Planned,
        *,
        seed: int | None = None,
        model: Model | None = None,
        with_uncertainty: bool = False,
        progress: Progress | None = None,
        finish: bool = True,
    ) -> Fill:
        """The filled values and, if asked for, their uncertainty; both in the raster's units.

        Without `finish`, the caller passes the result to the domain's last correction itself.
        """
        request, plan = planned.request, planned.plan
        raster, wrap = request.raster, request.wrap
        if not plan.hole.any():
            logger.warning("There is nothing to fill, so %s is unchanged.", raster.name or "the image")
        guide = None if model or self.options.guide is None else self.load(self.options.guide)
        if model is None:
            model = self.model(planned.domain)
            self._require_able(model)
        seed = self.options.seed if seed is None else seed

        def step(
            values: np.ndarray, hole: np.ndarray, ignore: np.ndarray | None, source: np.ndarray | None = None
        ) -> Fill:
            if request.source is not None:
                source = request.source if source is None else source & request.source
            scaled, ignore = logarithm(values) if plan.logarithmic else values, _union(ignore, request.ignore)
            fill = fill_array(
                model.method,
                scaled,
                hole,
                wrap=wrap,
                ignore=ignore,
                source=source,
                guide=None if guide is None else lay_out(guide.method, scaled, hole, ignore, wrap, seed),
                seed=seed,
                with_uncertainty=with_uncertainty,
                progress=progress,
            )
            return _from_logarithms(fill, values, hole) if plan.logarithmic else fill

        fill = plan.fill(raster.values, step)
        if finish and fill.image is not raster.values:
            planned.domain.finish(raster, fill.image, plan)
        if request.hole is None and plan.hole.shape == raster.values.shape[:2]:
            _keep_measured(raster, fill.image)
        if with_uncertainty and fill.uncertainty is None:  # a plan that had no step to take
            return Fill(fill.image, np.zeros(plan.hole.shape, np.float32))
        return fill

    def _require_able(self, model: Model) -> None:
        if len(self.options.seeds) > 1 and not model.method.varies:
            raise InpaintError(f"'{model.name}' always gives the same fill. Leave out `samples`, or use the default.")
        if self.options.guide is not None and not model.method.copies:
            raise InpaintError(f"'{model.name}' cannot follow a `guide`. Leave that out, or use a model that copies.")


def _union(first: np.ndarray | None, second: np.ndarray | None) -> np.ndarray | None:
    return second if first is None else first if second is None else first | second


def _from_logarithms(fill: Fill, values: np.ndarray, hole: np.ndarray) -> Fill:
    estimates, filled = np.exp(fill.image[hole]), values.copy()
    filled[hole] = estimates if values.dtype.kind == "f" else np.rint(estimates)
    if fill.uncertainty is not None:
        fill.uncertainty[hole] *= estimates.reshape(len(estimates), -1).mean(1) if len(estimates) else 1  # d(exp x)
    return Fill(filled, fill.uncertainty)


def _keep_measured(raster: Raster, filled: np.ndarray) -> None:
    """A pixel that lacks only some channels is filled whole. Put its other channels back: they are measurements."""
    if (missing := raster.missing_channels) is not None:
        np.copyto(filled, raster.values, where=~missing & missing.any(2, keepdims=True))
