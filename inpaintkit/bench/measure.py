"""Put every contender through one suite, a picture at a time."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from rich.console import Console
from rich.progress import track
from safetensors.numpy import load, save

from inpaintkit import __version__
from inpaintkit.bench.contenders import Contender
from inpaintkit.bench.suite import Picture, Suite
from inpaintkit.errors import InpaintError
from inpaintkit.files.journal import Journal, digest
from inpaintkit.interfaces import Score
from inpaintkit.scores import Measurement, Scorer, cases_of

logger = logging.getLogger(__name__)
QUIET_SECONDS = 30
BATCH_PIXELS = 256 * 256
Filled = dict[tuple[str, str], tuple[np.ndarray, float]]
"""By contender and bin, a fill and the seconds that it took."""


class Record(NamedTuple):
    """All that is kept of a picture."""

    name: str
    item: int
    source: str
    fingerprint: str
    rows: dict[str, bytes]
    """Each contender's measurements of all bins, packed as the journal holds them."""


@dataclass
class Measured:
    suite: Suite
    records: list[Record] = field(default_factory=list)
    failures: list[dict[str, Any]] = field(default_factory=list)
    columns: dict[tuple[str, str], dict[str, np.ndarray]] = field(default_factory=dict)
    """By bin and contender: each picture's scores, its share of "hole" and the fill's "seconds"."""

    @property
    def sources(self) -> list[str]:
        return [record.source for record in self.records]

    def finishers(self) -> list[str]:
        """A mean over fewer pictures than its rivals had would mislead, so a contender that failed once has none."""
        first = self.records[0].rows if self.records else {}
        return [name for name in first if all(name in record.rows for record in self.records)]

    def pool(self, scorer: Scorer, absent: list[Score]) -> None:
        for bin, contender in product(self.suite.bins, self.finishers()):
            rows = (load(record.rows[contender]).items() for record in self.records)
            kept = [{key.partition("/")[2]: each for key, each in row if key.startswith(f"{bin}/")} for row in rows]
            holes, seconds = np.transpose([each[""] for each in kept])
            columns = {score.key: np.full(len(kept), np.nan) for score in absent} | scorer.pool(kept, self.sources)
            self.columns[bin, contender] = columns | {"hole": holes, "seconds": seconds}


def failure(error: Exception, **where: str) -> dict[str, Any]:
    """Report a failure now, and return it for the results."""
    cause = " ".join((str(error) if isinstance(error, InpaintError | OSError) else repr(error)).split())
    logger.warning("Failed: %s: %s", ", ".join(where.values()), cause)
    return where | {"error": cause}


def walk(measured: Measured, process: int = 0, processes: int = 1) -> Iterator[tuple[int, Picture]]:
    """This process's pictures, with progress. An image that cannot be read is noted and passed over."""
    suite, console, said = measured.suite, Console(stderr=True, markup=False), monotonic()
    shown = console.is_terminal and process == 0
    indices = range(process, len(suite.items), processes)
    for index in track(indices, "Benchmarking", console=console, transient=True, disable=not shown):
        try:
            for picture in suite.pictures(index):
                yield index, picture
                if not shown and process == 0 and monotonic() - said > QUIET_SECONDS:
                    logger.info("%s: file %d of %d", suite.name, index + 1, len(suite.items))
                    said = monotonic()
        except (InpaintError, OSError) as error:
            measured.failures.append(failure(error, dataset=suite.name, image=suite.items[index].name))


def measure(
    suite: Suite, contenders: list[Contender], scorer: Scorer, batch_size: int, journal: Journal, *share: int
) -> Measured:
    """`share` is the number of this process, and how many there are."""
    measured, running = Measured(suite), list(contenders)
    scoring = f"{__version__} {scorer.scores} {[metric.note for metric in scorer.metrics]}"
    for index, picture in walk(measured, *share):
        task = digest(picture.fingerprint, str(picture.domain), scoring)
        keys = {contender.name: digest(task, contender.stamp) for contender in running}
        rows = {name: journal.get(key) for name, key in keys.items()}
        fills: Filled = {}
        for contender in [contender for contender in running if not rows[contender.name]]:
            try:
                fills |= {(contender.name, bin): contender.fill(picture, bin) for bin in suite.bins}
            except Exception as error:  # whatever one model does, the others go on
                measured.failures.append(failure(error, model=contender.name, dataset=suite.name, image=picture.name))
                running.remove(contender)
                del rows[contender.name]
        for name, row in _scored(picture, fills, scorer, batch_size).items():
            rows[name] = save(row)
            journal.add(keys[name], rows[name])
        measured.records.append(Record(picture.name, index, picture.source, picture.fingerprint, rows))
        if not running:
            break
    return measured


def _scored(picture: Picture, fills: Filled, scorer: Scorer, batch_size: int) -> dict[str, Measurement]:
    pairs = ((fill, picture.holes[bin]) for (_, bin), (fill, _) in fills.items())
    cases, rows = cases_of(picture.truth, picture.missing, pairs), defaultdict[str, Measurement](dict)
    step = max(1, batch_size * BATCH_PIXELS // max(picture.missing.size, BATCH_PIXELS))
    found = (each for start in range(0, len(cases), step) for each in scorer.measure(cases[start : start + step]))
    for ((name, bin), (_, seconds)), row in zip(fills.items(), found, strict=True):
        row[""] = np.array([picture.holes[bin].sum() / (~picture.missing).sum(), seconds])
        rows[name] |= {f"{bin}/{key}": each for key, each in row.items()}
    return rows
