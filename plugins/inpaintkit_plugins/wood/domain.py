"""The rules for scans of boards."""

from inpaintkit.interfaces import Plan, Request
from inpaintkit_plugins.pictures.domain import Picture
from inpaintkit_plugins.wood import conveyor


class Wood(Picture):
    @classmethod
    def claims(cls, request: Request) -> bool:
        return any("knot" in name.casefold() for name in request.classes)

    def plan(self, request: Request) -> Plan:
        plain = super().plan(request)
        if request.hole is None or request.wrap != "none" or (plain.ignore is not None and plain.ignore.any()):
            return plain
        return conveyor.plan(request.raster.values, plain.hole)
