"""Put every contender through one suite, a picture at a time."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from rich.console import Console
from rich.progress import track

from inpaintkit import __version__
from inpaintkit.bench.contenders import Contender
from inpaintkit.bench.scorer import Scorer
from inpaintkit.bench.suite import Picture, Suite
from inpaintkit.errors import InpaintError
from inpaintkit.files.journal import Journal, digest

logger = logging.getLogger(__name__)
QUIET_SECONDS = 30


class Record(NamedTuple):
    """All that is kept of a picture. Rows are bytes because an array for each would take several times the room."""

    name: str
    item: int
    source: str
    fingerprint: str
    rows: dict[str, bytes]
    truth_features: bytes


@dataclass
class Measured:
    suite: Suite
    records: list[Record] = field(default_factory=list)
    failures: list[dict[str, Any]] = field(default_factory=list)

    def finishers(self) -> list[str]:
        """A mean over fewer pictures than its rivals had would mislead, so a contender that failed once has none."""
        first = self.records[0].rows if self.records else {}
        return [name for name in first if all(name in record.rows for record in self.records)]

    def table(self, contender: str) -> np.ndarray:
        """Pictures x bins x columns."""
        joined = b"".join(record.rows[contender] for record in self.records)
        return np.frombuffer(joined, np.float32).reshape(len(self.records), len(self.suite.bins), -1)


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
    suite: Suite, contenders: list[Contender], scorer: Scorer, journal: Journal, process: int, processes: int
) -> Measured:
    measured, running = Measured(suite), list(contenders)
    scoring = f"{__version__} {scorer.device.type} {bool(scorer.lpips)} {type(scorer.inception).__name__}"
    for index, picture in walk(measured, process, processes):
        keys = {contender.name: digest(picture.fingerprint, contender.stamp, scoring) for contender in running}
        rows = {name: journal.get(key) for name, key in keys.items()}
        fills = {}
        for contender in [contender for contender in running if not rows[contender.name]]:
            try:
                fills[contender.name] = [(bin, *contender.fill(picture, bin)) for bin in suite.bins]
            except Exception as error:  # whatever one model does, the others go on
                measured.failures.append(failure(error, model=contender.name, dataset=suite.name, image=picture.name))
                running.remove(contender)
                del rows[contender.name]
        if fills:
            scores = scorer(picture, [fill for each in fills.values() for fill in each])
            for name, part in zip(fills, np.split(scores, len(fills)), strict=True):
                rows[name] = part.tobytes()
                journal.add(keys[name], rows[name])
        features = scorer.embed_truth(picture).tobytes() if scorer.inception else b""
        measured.records.append(Record(picture.name, index, picture.source, picture.fingerprint, rows, features))
        if not running:
            break
    return measured
