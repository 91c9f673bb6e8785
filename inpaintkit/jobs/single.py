"""`fill_file`."""

import os
from pathlib import Path
from typing import Any

from inpaintkit.errors import InpaintError
from inpaintkit.fill import Progress
from inpaintkit.hub import Model, from_pretrained
from inpaintkit.jobs.job import Job, Result
from inpaintkit.jobs.options import Options
from inpaintkit.jobs.outputs import Outputs
from inpaintkit.jobs.pairing import MaskFolder
from inpaintkit.jobs.planning import Planner

PathLike = str | os.PathLike[str]


def fill_file(
    source: PathLike,
    output: PathLike,
    mask: Any = None,
    *,
    model: Model | str | Path | None = None,
    device: str | None = None,
    format: str | None = None,
    uncertainty: PathLike | None = None,
    preview: PathLike | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Fill a picture or a log, and write it to `output`: a file, or a folder to put it in.

    `mask` is a mask or label file, a folder of them, or an array; without one, the missing pixels are filled. The other
    arguments are the options of `inpaintkit fill`, such as `grow=4`, `classes=["Dead_Knot"]` or `channel="FMI_DYN"`.
    """
    source, planner = Path(source), Planner(Options(**options))
    if source.is_dir():
        raise InpaintError(f"{source} is a folder. Fill it with inpaintkit.fill_files.")
    if isinstance(mask, str | os.PathLike) and Path(mask).is_dir():
        mask = MaskFolder(Path(mask)).mask_for(source)
    if format and not is_folder(output):
        raise InpaintError(f"--format is for writing into a folder. The name {output} already gives the format.")
    target = inside(Path(output), source, format) if is_folder(output) else Path(output)
    outputs = Outputs(target, Path(uncertainty) if uncertainty else None, Path(preview) if preview else None)
    loaded = from_pretrained(model, device=device)
    job = Job(source, mask, outputs, planner)
    job.fill(loaded, progress)
    return job.write()


def is_folder(output: PathLike) -> bool:
    return Path(output).is_dir() or os.fspath(output).endswith(("/", os.sep)) or not Path(output).suffix


def inside(folder: Path, source: Path, format: str | None) -> Path:
    return folder / (f"{source.stem}.{format.lstrip('.')}" if format else source.name)
