"""Metrics: how a fill is scored against the picture that was hidden."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class Case:
    """One fill. The pictures are 8-bit (H, W, 3), and differ only in the hole. The masks are boolean (H, W)."""

    truth: np.ndarray
    fill: np.ndarray
    hole: np.ndarray
    missing: np.ndarray
    """Pixels that never had a value, and should not be scored. Both pictures hold the same flat colour there."""


@dataclass(frozen=True)
class Score:
    """One column of the results."""

    key: str
    heading: str
    best: Literal["high", "low", "one"]
    """A ratio is best at "one", and its mean is the geometric one."""
    decimals: int = 2
    priority: int = 1
    """Models are ranked by the score with the highest. One with 0 is shown, but no test is made of it."""
    brief: bool = True
    """Whether the terminal's table has room for it."""
    per_picture: bool = True
    """If not, it is one number for a whole set, which has no interval and is not tested."""


class Metric:
    scores: tuple[Score, ...] = ()
    note: str = ""
    """What every reader of its scores should know."""

    def __init__(self, device: str = "cpu") -> None:
        """Raise `InpaintError` if something that it needs is not to be had."""
        self.device = device

    def measure(self, case: Case) -> np.ndarray:
        """A value for each of `scores`, NaN where there is none. Or any array, for a `pool` of its own."""
        raise NotImplementedError

    def measure_all(self, cases: Sequence[Case]) -> Sequence[np.ndarray]:
        """Several fills of one picture. Override it to compute them as a batch."""
        return [self.measure(case) for case in cases]

    def pool(self, measured: Sequence[np.ndarray], sources: Sequence[str]) -> np.ndarray:
        """From one model's measurements of a whole set to pictures x scores, or to one row for the set.

        `sources` names the board, well or photograph that each picture was cut from.
        """
        return np.stack(measured)
