"""Domains: the rules of a trade, which say what to fill, from where, on what scale and with which model."""

from __future__ import annotations  # else `inspect` fails on the names that only a type checker imports

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Protocol

import numpy as np

from inpaintkit.interfaces.formats import NoData, Raster, Wrap
from inpaintkit.interfaces.labels import Region
from inpaintkit.interfaces.methods import Fill

if TYPE_CHECKING:
    from matplotlib.figure import SubFigure

View = tuple[slice, slice]


class FillStep(Protocol):
    def __call__(
        self, values: np.ndarray, hole: np.ndarray, ignore: np.ndarray | None, source: np.ndarray | None = None
    ) -> Fill:
        """Run the chosen model, and return a filled copy in the units of `values`. The user's own masks hold too."""


@dataclass(frozen=True)
class Request:
    """A raster, and what the user said about it. The masks are boolean height x width."""

    raster: Raster
    hole: np.ndarray | None = None
    """What the mask, the chosen labels or the finder marks, widened by `grow`. None if nothing was given."""
    regions: Sequence[Region] = ()
    """All that is labelled or found, whether or not its class was chosen."""
    classes: Sequence[str] = ()
    """The names of the classes that the labels may use."""
    grow: int | None = None
    wrap: Wrap = "none"
    nodata: NoData = None
    ignore: np.ndarray | None = None
    source: np.ndarray | None = None
    """The user's own masks. Every `FillStep` obeys them, so only a plan that reads pixels itself has to."""


@dataclass(frozen=True)
class Plan:
    """What to fill in one raster. A domain that needs more than one step overrides `fill`."""

    hole: np.ndarray
    ignore: np.ndarray | None = None
    """Neither filled nor seen."""
    logarithmic: bool = False
    """Whether the model fills the logarithms of the values."""
    along_rows: bool = False
    """Whether the gaps are strips that run down the rows. Checks then hide strips, and previews show whole rows."""

    def fill(self, values: np.ndarray, step: FillStep) -> Fill:
        """The filled values. `values` itself must not change."""
        return step(values, self.hole, self.ignore)

    def companions(self, output: Path) -> dict[Path, Callable[[Path], None]]:
        """The files that go with the filled one at `output`, each with a function that writes it to a given path."""
        return {}

    def draw(self, panel: SubFigure, raster: Raster, filled: np.ndarray, views: dict[str, View]) -> bool:
        """Draw before and after for each titled view, or return False to have them drawn as pictures."""
        return False


class Domain:
    """Its constructor takes the options that it was registered with, such as `depth`."""

    model: ClassVar[str | None] = None
    """The model that fills when none is named; None for the default."""
    baseline: ClassVar[str] = "linear-xy"
    """The plain model that a check sets beside the chosen one."""

    @classmethod
    def claims(cls, request: Request) -> bool:
        """Whether the kind of file or the options say that it belongs here. Never judge by the pixels' values."""
        return False

    def plan(self, request: Request) -> Plan:
        raise NotImplementedError

    def finish(self, raster: Raster, filled: np.ndarray, plan: Plan) -> None:
        """Correct `filled` in place. Of maps that were filled together, each comes here by itself."""
