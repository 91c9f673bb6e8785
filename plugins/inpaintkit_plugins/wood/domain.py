"""The rules for scans of boards: fill halos too, copy from clear wood only, and keep the board's edge."""

from dataclasses import dataclass, field

import numpy as np

from inpaintkit.interfaces import Fill, FillStep, Plan, Request, colours, grow
from inpaintkit_plugins.pictures.domain import Picture
from inpaintkit_plugins.wood.conveyor import Edge, beside, find_edges
from inpaintkit_plugins.wood.grain import straighten
from inpaintkit_plugins.wood.halo import union, with_halos
from inpaintkit_plugins.wood.rim import across_rims, mend_rim
from inpaintkit_plugins.wood.tone import rgb_of

LEAST_CLEAR = 0.1
"""If halos would leave less than this share of the wood to copy from, there are none."""
COLLAR = 3
"""A model that does not copy sees only sources. It needs this many pixels around the hole to join its fill on."""


@dataclass(frozen=True)
class BoardPlan(Plan):
    """`ignore` also holds the defects that stay."""

    request: Request = field(kw_only=True)
    halos: np.ndarray = field(kw_only=True)
    """The fill has to meet those that stay, but may not copy them."""
    edges: list[Edge] = field(kw_only=True)

    def fill(self, values: np.ndarray, step: FillStep) -> Fill:
        scan, ignore = self.request.raster.values, _either(self.ignore, np.zeros_like(self.hole))
        conveyor, hidden = beside(self.edges, scan.shape), ignore | beside(self.edges, scan.shape, 1)
        shunned = self.halos & ~(hidden | self.hole)
        source = ~(shunned & ~grow(self.hole, COLLAR)) if shunned.any() else None
        fill = step(values, self.hole & ~conveyor, hidden, source)

        flawed = self.hole | self.halos | ignore
        if self.request.source is not None:
            flawed |= ~self.request.source
        # Other maps of the material may follow the scan's own channels.
        channels = np.atleast_3d(fill.image)[..., : colours(scan).shape[2]]
        straighten(channels, self.hole & ~conveyor, ~(flawed | hidden))
        left = self.hole & conveyor
        for edge in self.edges:
            others = beside([other for other in self.edges if other is not edge], scan.shape)
            left &= ~mend_rim(fill.image, self.hole & ~others, flawed, ignore, edge)
        if not left.any():
            return fill
        # Dust and splinters lie on the conveyor too.
        belt = conveyor & np.logical_or.reduce([edge.resembles(rgb_of(channels)) for edge in self.edges])
        rest = step(fill.image, left, ignore | ~belt)
        if fill.uncertainty is None or rest.uncertainty is None:
            return rest
        return Fill(rest.image, fill.uncertainty + rest.uncertainty)


class Wood(Picture):
    @classmethod
    def claims(cls, request: Request) -> bool:
        return any("knot" in name.casefold() for name in request.classes)

    def plan(self, request: Request) -> Plan:
        plain = super().plan(request)
        if request.hole is None or not request.hole.any():
            return plain
        values, hole = request.raster.values, request.hole
        ignore = _either(plain.ignore, _either(request.ignore, np.zeros_like(hole)))
        halos = np.zeros_like(hole)
        if request.regions:
            chosen = [region for region in request.regions if hole[region.box][region.pixels].all()]
            removed = union(chosen, hole.shape)
            staying = union(request.regions, hole.shape) & ~hole
            edges = _edges(request, hole | staying | ignore)
            wood = ~(beside(edges, hole.shape, 2) | ignore)
            own, others = with_halos(values, [removed, staying], wood)
            if np.count_nonzero(wood & ~(own | others | hole)) < LEAST_CLEAR * np.count_nonzero(wood):
                own, others = removed, staying
            halos, ignore = own | others, ignore | staying
            if request.grow is None:
                hole = hole | (across_rims(own, edges) & ~ignore)
        # From the final hole alone, so that a saved mask gives the same fill as the finds that it came from.
        return BoardPlan(hole, ignore, request=request, halos=halos, edges=_edges(request, hole | ignore))


def _edges(request: Request, hidden: np.ndarray) -> list[Edge]:
    if request.wrap != "none":
        return []
    edges = find_edges(request.raster.values, hidden)
    return [] if (beside(edges, hidden.shape, 1) | hidden).all() else edges


def _either(first: np.ndarray | None, second: np.ndarray) -> np.ndarray:
    return second if first is None else first | second
