"""Write what a finder marks: a mask for each picture, and one table of all the finds."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from inpaintkit import files
from inpaintkit.batch.inputs import Inputs, pictures_in
from inpaintkit.batch.job import Result
from inpaintkit.batch.many import Batch
from inpaintkit.batch.outputs import require_distinct, require_folder, require_free
from inpaintkit.files import atomic
from inpaintkit.files.markup import spreadsheet_literal
from inpaintkit.fill import Options, Pipeline

TABLE = "finds.csv"
COLUMNS = ("picture", "class", "confidence", "left", "top", "width", "height", "pixels")


def write_finds(inputs: Inputs, folder: Path, options: Options, progress: Callable[[float, int], None]) -> Batch:
    require_folder(folder)
    pipeline, batch, rows = Pipeline(options), Batch(), list[tuple[Any, ...]]()
    pictures = pictures_in(inputs, [folder] if folder.is_dir() and options.overwrite else [])
    require_free([], [folder / TABLE], pictures, options.overwrite)
    masks = {path: folder / f"{path.stem}_mask.png" for path in pictures}
    distinct = require_distinct(masks)
    for done, (path, mask) in enumerate(masks.items(), 1):
        with batch.attempt(path):
            distinct(path)
            require_free([], [mask], [path], options.overwrite)
            planned = pipeline.plan(files.read_one(path, options.reading), None)
            with atomic.replacing(mask) as scratch:
                Image.fromarray(planned.plan.hole * np.uint8(255)).save(scratch, compress_level=1)
            for found in planned.request.regions:
                confidence = None if found.confidence is None else round(found.confidence, 3)
                names = map(spreadsheet_literal, (path.name, found.label))
                rows.append((*names, confidence, found.left, found.top, *found.pixels.shape[::-1], found.pixels.sum()))
            batch.results.append(Result(path, (mask,), int(np.count_nonzero(planned.plan.hole))))
        progress(done, len(masks))
    with atomic.replacing(folder / TABLE) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([COLUMNS, *rows])
    return batch
