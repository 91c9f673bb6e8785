"""`fill_file`."""

from pathlib import Path
from typing import Any

from inpaintkit.batch.job import Job, Result
from inpaintkit.batch.outputs import Outputs, PathLike, inside, is_folder
from inpaintkit.errors import InpaintError
from inpaintkit.fill import Options, Pipeline
from inpaintkit.fill.array import Progress
from inpaintkit.fill.model import ModelName
from inpaintkit.fill.options import Names
from inpaintkit.interfaces import NoData, ReadOptions, Wrap


def fill_file(
    input: PathLike,
    output: PathLike,
    mask: Any = None,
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
    ignore: Any = None,
    source: Any = None,
    guide: ModelName | None = None,
    seed: int = 0,
    samples: int | None = None,
    channel: Names = None,
    check: bool = False,
    format: str | None = None,
    quality: int | None = None,
    uncertainty: PathLike | None = None,
    preview: PathLike | None = None,
    max_megapixels: float = ReadOptions.max_megapixels,
    overwrite: bool = False,
    progress: Progress | None = None,
    **domain_options: Any,
) -> Result:
    """Fill a picture or a log, and write it with its depth and metadata. Arguments not listed are as in `inpaint`.

    Args:
        input: The file to fill.
        output: The file to write, or a folder to put it in.
        mask: A mask or label file, a folder of them, or an array. So are `ignore` and `source`, but for labels.
        samples: Write this many fills, with -1, -2 and so on added to the name.
        channel: Which images of a file that holds several.
        check: Also hide some known pixels and fill them; the errors are in the result's `checks`.
        format: The ending to write into a folder with. By default, the input's.
        quality: From 1 to 100, for lossy formats.
        uncertainty: A file for each pixel's expected error.
        preview: A file for a drawing of before and after.
        max_megapixels: Larger files are refused.
        overwrite: Replace files that exist.

    >>> inpaintkit.fill_file("board.jpg", "clean.png", mask="board.txt", classes=["Dead_Knot"]).filled
    """
    pipeline, path = Pipeline(Options.among(locals())), Path(input)
    if path.is_dir():
        raise InpaintError(f"{path} is a folder. Fill it with inpaintkit.fill_files.")
    if format and not is_folder(output):
        raise InpaintError(f"`format` is for writing into a folder. The name {output} already gives the format.")
    target = inside(Path(output), path, format) if is_folder(output) else Path(output)
    outputs = Outputs(target, Path(uncertainty) if uncertainty else None, Path(preview) if preview else None)
    job = Job({path: outputs}, mask, pipeline)
    job.fill(progress)
    return job.write()[0]
