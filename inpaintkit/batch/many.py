"""`fill_files`: many files, of which one that fails does not stop the rest."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from inpaintkit.batch.inputs import Inputs, pictures_in
from inpaintkit.batch.job import Job, Result
from inpaintkit.batch.outputs import Outputs, PathLike, inside, require_distinct, require_folder
from inpaintkit.batch.record import Record
from inpaintkit.errors import InpaintError
from inpaintkit.fill import Options, Pipeline
from inpaintkit.fill.model import ModelName
from inpaintkit.fill.options import Names
from inpaintkit.interfaces import NoData, ReadOptions, Wrap

logger = logging.getLogger(__name__)

OVERLAP_PIXELS = 16_000_000
"""A larger file is in memory alone. Smaller ones are read and written while another is being filled."""
current_file: ContextVar[Path | None] = ContextVar("current_file", default=None)
"""The file that a message logged during a batch is about."""


@dataclass
class Batch:
    results: list[Result] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    """Files whose output an earlier run wrote."""
    failures: dict[Path, str] = field(default_factory=dict)

    @contextmanager
    def attempt(self, path: Path) -> Iterator[None]:
        token = current_file.set(path)
        try:
            yield
        except Exception as error:
            reason = str(error) if isinstance(error, InpaintError | OSError) else repr(error)
            self.failures[path] = reason if path.name in reason else f"{path}: {reason}"
            logger.error("Failed: %s", self.failures[path])
        finally:
            current_file.reset(token)


def fill_files(
    inputs: Inputs,
    output: PathLike,
    mask: PathLike | None = None,
    *,
    model: ModelName | None = None,
    device: str | None = None,
    domain: str | None = None,
    find: str | Path | None = None,
    sensitivity: float | None = None,
    invert_mask: bool = False,
    grow: int | None = None,
    classes: Names = None,
    nodata: NoData | str = None,
    wrap: Wrap | None = None,
    ignore: PathLike | None = None,
    source: PathLike | None = None,
    guide: ModelName | None = None,
    seed: int = 0,
    samples: int | None = None,
    together: bool = False,
    channel: Names = None,
    check: bool = False,
    format: str | None = None,
    quality: int | None = None,
    uncertainty: PathLike | None = None,
    preview: PathLike | None = None,
    max_megapixels: float = ReadOptions.max_megapixels,
    overwrite: bool = False,
    progress: Callable[[float, int], None] | None = None,
    **domain_options: Any,
) -> Batch:
    """Fill many files, skipping those that the same call has finished. Arguments not listed are as in `fill_file`.

    Args:
        inputs: Files, and folders of files.
        output: The folder to write into. `uncertainty` and `preview` are folders too.
        mask: One file for all, or a folder. So are `ignore` and `source`.
        together: The inputs are maps of one material, all to be copied from the same places. The first has the mask.
        progress: Called with how many files are done, and how many there are.

    >>> inpaintkit.fill_files("scans", "clean", mask="masks").failures
    """
    pipeline, batch = Pipeline(Options.among(locals())), Batch()
    for folder in filter(None, (output, uncertainty, preview)):
        require_folder(Path(folder))
    targets = {path: inside(Path(output), path, format) for path in pictures_in(inputs, (mask, ignore, source))}
    distinct, record = require_distinct(targets), Record(Path(output), pipeline)

    def read(path: Path) -> tuple[Job, str] | None:
        with batch.attempt(path):
            group = {}
            for each in targets if together else [path]:
                distinct(each)
                target = targets[each]
                group[each] = Outputs(target, _beside(uncertainty, target, ".tif"), _beside(preview, target, ".png"))
            key = record.key(group, mask)
            if overwrite or not all(record.holds(key, outputs) for outputs in group.values()):
                return Job(group, mask, pipeline), key
            batch.skipped += group
        return None

    def write(job: Job, key: str) -> None:
        with batch.attempt(job.path):
            batch.results += job.write(partial(record.add, key))

    _overlapped(list(targets)[: 1 if together else None], read, write, batch, progress or (lambda done, total: None))
    if batch.skipped:
        logger.warning(
            "Skipped %d that are already in %s. `overwrite=True` fills them again.", len(batch.skipped), output
        )
    return batch


def _beside(folder: PathLike | None, target: Path, suffix: str) -> Path | None:
    return Path(folder, target.name + suffix) if folder else None


def _overlapped(
    paths: list[Path],
    read: Callable[[Path], tuple[Job, str] | None],
    write: Callable[[Job, str], None],
    batch: Batch,
    progress: Callable[[float, int], None],
) -> None:
    """Fill each file while the next is read and the last is written."""

    def report(files_done: int, done: int, total: int) -> None:
        progress(files_done + done / total, len(paths))

    with ThreadPoolExecutor(2) as pool:
        ahead: Future[tuple[Job, str] | None] | None = None
        writing: Future[None] | None = None
        for index, path in enumerate(paths):
            started, ahead = ahead.result() if ahead else read(path), None
            if started:
                small = sum(planned.plan.hole.size for planned in started[0].planned) <= OVERLAP_PIXELS
                if small and index + 1 < len(paths):
                    ahead = pool.submit(read, paths[index + 1])
                with batch.attempt(path):
                    started[0].fill(partial(report, index))
                    if writing:
                        writing.result()
                    writing = pool.submit(write, *started)
                    if not small:
                        writing.result()
            del started
            progress(index + 1, len(paths))
