"""Which outputs of a folder this very job has finished."""

from dataclasses import fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from inpaintkit import __version__
from inpaintkit.batch.outputs import Outputs
from inpaintkit.files.journal import Journal, digest
from inpaintkit.files.reading import require_content
from inpaintkit.fill import Pipeline

NAME = ".inpaintkit-done-v1"


class Record:
    """It holds only digests: of an input with its masks and settings, and of the file that they gave."""

    def __init__(self, folder: Path, pipeline: Pipeline) -> None:
        self.journal, self.pipeline, self.content = Journal(folder / NAME), pipeline, cache(digest)

    @cached_property
    def settings(self) -> str:
        options = self.pipeline.options
        parts: dict[str, Any] = {each.name: getattr(options, each.name) for each in fields(options)}
        for name in ("model", "guide"):
            parts[name] = parts[name] and self.pipeline.load(parts[name]).fingerprint()
        for name in ("device", "overwrite", "check", "max_megapixels", "ignore", "source"):
            del parts[name]  # they do not change the result, or count by their files' content
        trained = sorted(Path(options.find).glob("*.*")) if options.find else []
        return digest(__version__, str(parts), f"{options.ignore is None}", *trained)

    def key(self, targets: dict[Path, Outputs], mask: Any) -> str:
        for path in targets:
            require_content(path)
        first, outputs = next(iter(targets.items()))
        masks, extras = self.pipeline.mask_files(mask, first), f"{not outputs.uncertainty} {not outputs.preview}"
        meanings = [str(pair) for path in masks for pair in self.pipeline.labels.meanings(path).items()]
        return digest(self.settings, *map(self.content, [*targets, *masks]), extras, *meanings)

    def holds(self, key: str, outputs: Outputs) -> bool:
        return all(
            sample.filled.is_file()
            and self.journal.get(digest(key, sample.filled.name)) == digest(sample.filled).encode()
            and (sample.preview is None or sample.preview.is_file())
            for sample in outputs.of_samples(self.pipeline.options.samples)
        )

    def add(self, key: str, output: Path, written: Path) -> None:
        self.journal.add(digest(key, output.name), digest(written).encode())
