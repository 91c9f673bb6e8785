"""A stretch of a log, ready to give the evidence for any of its unknown cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inpaintkit_plugins.borehole.sinusoids import Planes
from inpaintkit_plugins.borehole.strata import network
from inpaintkit_plugins.borehole.strata.paths import SLOTS, TAPS, read_paths
from inpaintkit_plugins.borehole.strata.proposals import propose
from inpaintkit_plugins.borehole.strata.survey import BANDS, WIDE_TAPS, surroundings, survey
from inpaintkit_plugins.compiled import compiled

BATCH = 512
"""So many cells' clues fit in a processor's cache."""
PAIRED = TAPS // 2
WEIGHED = PAIRED + WIDE_TAPS
TERMS = WEIGHED + 2 * PAIRED


class Evidence(NamedTuple):
    clues: np.ndarray
    cell_clues: np.ndarray
    taps: np.ndarray
    wide_taps: np.ndarray


@dataclass(frozen=True)
class Estimate:
    """For each of some cells. The network's value is `level` plus the first `WEIGHED` terms."""

    level: np.ndarray
    """[cell, channel]"""
    terms: np.ndarray
    """[cell, channel, term]: the weighed taps, then the chosen paths' and the level path's taps without gains."""
    error: np.ndarray
    distance: np.ndarray
    """In columns, to the nearest known cell of the row."""

    @property
    def linear(self) -> np.ndarray:
        """Straight lines along the rows."""
        return self.level + self.terms[..., -PAIRED : BANDS - PAIRED].sum(axis=2)


class Stretch:
    """`values` are [column, row, channel] and standardised. They start at row `top` of the log that has `planes`."""

    def __init__(self, values: np.ndarray, known: np.ndarray, wraps: bool, planes: Planes, top: int = 0) -> None:
        self.wraps, self.survey = wraps, survey(values, known, wraps, planes.period)
        self.slots = propose(self.survey, planes, top)

    def evidence(self, columns: np.ndarray, rows: np.ndarray) -> Iterator[tuple[slice, Evidence]]:
        columns, rows = np.ascontiguousarray(columns), np.ascontiguousarray(rows)
        maps, wide_taps = surroundings(self.survey, self.wraps, columns, rows)
        near, far = np.sort(self.survey.reach[:, columns, rows], axis=0).clip(max=100).astype(np.float32)
        cell_clues = np.column_stack([maps, 1 / near, np.sqrt(near) / 4, np.sqrt(far) / 4, np.ones_like(near)])
        for start in range(0, len(rows), BATCH):
            part = slice(start, start + BATCH)
            clues, taps = read_paths(self.survey, self.slots, columns[part], rows[part])
            yield part, Evidence(clues, cell_clues[part], taps, wide_taps[part])

    def estimate(self, columns: np.ndarray, rows: np.ndarray) -> Estimate:
        level, error = self.survey.bands[columns, rows, :, -1], self.survey.scale[columns, rows]
        terms = np.zeros((*level.shape, TERMS), np.float32)
        for part, evidence in self.evidence(columns, rows):
            shares, gains, wide_gains, log_error = network.weigh(network.shipped(), *evidence[:2])
            _add_taps(evidence.taps, np.ascontiguousarray(shares), gains, terms[part])
            terms[part, :, PAIRED:WEIGHED] = wide_gains[:, None] * evidence.wide_taps
            error[part] *= np.exp(log_error.clip(-6, 3))
        return Estimate(level, terms, error, self.survey.reach[:, columns, rows].min(axis=0))


@compiled
def _add_taps(taps: np.ndarray, shares: np.ndarray, gains: np.ndarray, terms: np.ndarray) -> None:
    u = np.uint64
    for cell in range(u(len(terms))):
        for channel in range(u(terms.shape[1])):
            for tap in range(u(PAIRED)):
                weighed = plain = np.float32(0)
                for slot in range(u(SLOTS)):
                    left, right = taps[slot, cell, channel, tap], taps[slot, cell, channel, u(PAIRED) + tap]
                    gained = gains[slot, cell, tap] * left + gains[slot, cell, u(PAIRED) + tap] * right
                    weighed, plain = weighed + shares[slot, cell] * gained, plain + shares[slot, cell] * (left + right)
                terms[cell, channel, tap], terms[cell, channel, u(WEIGHED) + tap] = weighed, plain
                level = taps[0, cell, channel, tap] + taps[0, cell, channel, u(PAIRED) + tap]
                terms[cell, channel, u(WEIGHED + PAIRED) + tap] = level
