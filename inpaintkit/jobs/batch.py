"""`fill_files`: many files, of which one that fails does not stop the rest."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from inpaintkit import files
from inpaintkit.errors import InpaintError
from inpaintkit.hub import Model, from_pretrained
from inpaintkit.jobs.job import Job, Result
from inpaintkit.jobs.options import Options
from inpaintkit.jobs.outputs import Outputs, is_same
from inpaintkit.jobs.pairing import MaskFolder, sources_in
from inpaintkit.jobs.planning import Planner
from inpaintkit.jobs.single import PathLike, inside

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
    def attempt(self, source: Path) -> Iterator[None]:
        token = current_file.set(source)
        try:
            yield
        except Exception as error:
            reason = str(error) if isinstance(error, InpaintError | OSError) else repr(error)
            self.failures[source] = reason if source.name in reason else f"{source}: {reason}"
            logger.error("Failed: %s", self.failures[source])
        finally:
            current_file.reset(token)


def fill_files(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    mask: PathLike | None = None,
    *,
    model: Model | str | Path | None = None,
    device: str | None = None,
    format: str | None = None,
    uncertainty: PathLike | None = None,
    preview: PathLike | None = None,
    progress: Callable[[float, int], None] | None = None,
    **options: Any,
) -> Batch:
    """Fill files and folders into the folder `output`, skipping those that are already there.

    `mask` is one file for all, or a folder. `uncertainty` and `preview` are folders. The rest is as in `fill_file`.
    """
    planner, batch = Planner(Options(**options)), Batch()
    given = [
        Path(path) for path in (inputs if isinstance(inputs, Iterable) and not isinstance(inputs, str) else [inputs])
    ]
    for folder in map(Path, filter(None, (output, uncertainty, preview))):
        if not folder.is_dir() and (folder.exists() or folder.suffix.lower() in files.suffixes()):
            raise InpaintError(f"The results of several files go into a folder, but {folder} names a file.")
    masks = _masks(given, Path(mask) if mask else None, batch)
    targets = {source: inside(Path(output), source, format) for source in masks}
    claims = Counter(target.name.casefold() for target in targets.values())

    readers: dict[Path, Callable[[], Job]] = {}
    for source, target in targets.items():
        with batch.attempt(source):
            if claims[target.name.casefold()] > 1:
                raise InpaintError(f"{source} and another input would both become {target}. Fill them separately.")
            if not planner.options.overwrite and _is_done(target, source, masks[source]):
                batch.skipped.append(source)
                continue
            outputs = Outputs(target, _beside(uncertainty, target, ".tif"), _beside(preview, target, ".png"))
            readers[source] = partial(Job, source, masks[source], outputs, planner)
    if batch.skipped:
        logger.warning("Skipped %d that are already in %s. --overwrite fills them again.", len(batch.skipped), output)
    if readers:
        _run(readers, from_pretrained(model, device=device), batch, progress or (lambda done, total: None))
    return batch


def _beside(folder: PathLike | None, target: Path, suffix: str) -> Path | None:
    return Path(folder, target.name + suffix) if folder else None


def _masks(given: list[Path], mask: Path | None, batch: Batch) -> dict[Path, Path | None]:
    """Each file to fill, with its mask. Masks that lie among the pictures are not filled themselves."""
    sources = sources_in(given)
    if mask and not mask.exists():
        raise InpaintError(f"{mask} does not exist.")
    if not mask or not mask.is_dir():
        return {source: mask for source in sources if not (mask and is_same(source, mask))}
    folder, masks = MaskFolder(mask), dict[Path, Path | None]()
    claimed = {found.resolve() for source in sources for found in folder.candidates(source)}
    for source in sources:
        if source.resolve() not in claimed:
            with batch.attempt(source):
                masks[source] = folder.mask_for(source)
    claimed.update(source.resolve() for source in sources)
    spare = [path.name for path in folder.masks if path.resolve() not in claimed and path.stem.lower() != "classes"]
    if spare and all(path.is_dir() for path in given):
        logger.warning("Masks with no picture: %s%s.", ", ".join(spare[:20]), " and more" * (len(spare) > 20))
    return masks


def _is_done(target: Path, source: Path, mask: Path | None) -> bool:
    inputs = list(filter(None, (source, mask)))
    if not target.is_file() or any(is_same(target, path) for path in inputs):
        return False
    if any(path.stat().st_mtime > target.stat().st_mtime for path in inputs):
        raise InpaintError(f"{target} exists, and is older than its input or mask. Add --overwrite to replace it.")
    return True


def _run(
    readers: dict[Path, Callable[[], Job]], model: Model, batch: Batch, progress: Callable[[float, int], None]
) -> None:
    sources = list(readers)

    def read(source: Path) -> Job | None:
        with batch.attempt(source):
            return readers[source]()
        return None

    def write(job: Job) -> None:
        with batch.attempt(job.source):
            batch.results.append(job.write())

    def report(files_done: int, done: int, total: int) -> None:
        progress(files_done + done / total, len(sources))

    with ThreadPoolExecutor(2) as pool:
        ahead: Future[Job | None] | None = None
        writing: Future[None] | None = None
        for index, source in enumerate(sources):
            job, ahead = ahead.result() if ahead else read(source), None
            small = job is not None and sum(plan.hole.size for plan in job.plans) <= OVERLAP_PIXELS
            if small and index + 1 < len(sources):
                ahead = pool.submit(read, sources[index + 1])
            if job:
                with batch.attempt(source):
                    job.fill(model, partial(report, index))
                    if writing:
                        writing.result()
                    writing = pool.submit(write, job)
                    if not small:
                        writing.result()
            del job
            progress(index + 1, len(sources))
