"""What to fill in one raster, and on what scale."""

from dataclasses import dataclass

import numpy as np

from inpaintkit.fill import Progress
from inpaintkit.hub import Model
from inpaintkit.interfaces import Wrap


@dataclass(frozen=True)
class Plan:
    """A picture's plan needs only `hole` and `ignore`."""

    hole: np.ndarray
    ignore: np.ndarray | None = None
    """Neither filled nor used as a source."""
    logarithmic: bool = False
    is_log: bool = False

    def fill(
        self,
        model: Model,
        values: np.ndarray,
        wrap: Wrap,
        *,
        uncertainty: bool = False,
        progress: Progress | None = None,
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The filled values and, if asked for, their uncertainty; both in the file's units."""
        result = model.inpaint(
            logarithm(values) if self.logarithmic else values,
            self.hole,
            wrap=wrap,
            ignore=self.ignore,
            return_uncertainty=uncertainty,
            progress=progress,
        )
        filled, doubt = result if uncertainty else (result, None)
        if not self.logarithmic:
            return filled, doubt
        guesses = np.exp(filled[self.hole])
        if doubt is not None:
            doubt[self.hole] *= guesses  # d(exp x) = exp(x) dx
        filled = values.copy()
        filled[self.hole] = guesses if values.dtype.kind == "f" else np.rint(guesses)
        return filled, doubt


def logarithm(values: np.ndarray) -> np.ndarray:
    """NaN, which is never a source, where there is none."""
    result = np.full(values.shape, np.nan, np.result_type(values.dtype, np.float32))
    return np.log(values, out=result, where=values > 0, dtype=result.dtype)
