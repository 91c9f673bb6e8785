"""What is benchmarked: a model that runs here, or a folder of fills made elsewhere."""

from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from inpaintkit import files, registry
from inpaintkit.bench.code import code_of
from inpaintkit.bench.suite import Picture
from inpaintkit.datasets import file_names
from inpaintkit.errors import InpaintError
from inpaintkit.files import channels
from inpaintkit.files.journal import digest
from inpaintkit.fill import Model, Options, Pipeline
from inpaintkit.fill.values import extremes
from inpaintkit.hub import checkpoint


def trained_on(training: dict[str, Any]) -> str:
    """A checkpoint's training record in words, with that of the weights that it started from."""
    data = ", ".join(dict.fromkeys(training.get("data", ()))) or "data not stated"
    text = f"{data}: {training.get('steps', '?')} steps"
    text += f", {training.get('minutes', '?')} min" + (f" on {training['device']}" if "device" in training else "")
    earlier = (training.get("init") or {}).get("training")
    return f"{text}, after {trained_on(earlier)}" if earlier else text


class Runner:
    def __init__(self, model: Model) -> None:
        self.model, self.name = model, model.name
        spec = model.config["generator"]
        entry = registry.find_filler(spec["name"])
        # A method without weights of its own may still lean on a trained model.
        helpers = [Runner(each) for each in vars(model.generator or model.method).values() if isinstance(each, Model)]
        weights = model.fingerprint() if model.runs_a_file else checkpoint.checksum(model.weights)
        training = model.config.get("training")
        untrained = entry.details.get("trained_on", "not stated" if model.weights or model.runs_a_file else "nothing")
        uses = "".join(f"; it uses {each.name}, trained on {each.facts['trained_on']}" for each in helpers)
        self.facts: dict[str, Any] = {
            "name": self.name,
            "generator": spec,
            "weights": weights,
            "training": training,
            "trained_on": (trained_on(training) if training else untrained) + uses,
            "note": entry.details.get("note"),
        }
        self.stamp: str = digest(str(spec), weights, code_of([entry]), *(each.stamp for each in helpers))

    def fill(self, picture: Picture, bin: str) -> tuple[np.ndarray, float]:
        """The filled picture and the seconds that it took, by the same path as a user's."""
        pipeline = Pipeline(Options(model=self.model, domain=picture.domain))
        started, hole = perf_counter(), picture.holes[bin]
        filled = pipeline.fill(pipeline.plan(picture.raster, hole)).image
        seconds = perf_counter() - started
        return np.where(hole[..., None], picture.shown(filled), picture.truth), seconds


class Fills:
    """Files named like those that `export` wrote. Only their hole pixels count."""

    STATEMENT = "trained_on.txt"

    def __init__(self, folder: Path) -> None:
        self.name, self.paths = str(folder), dict[str, list[Path]]()
        for name in file_names(folder):
            self.paths.setdefault(Path(name).stem.removesuffix("_mask"), []).append(folder / name)
        if not self.paths:
            raise InpaintError(
                f"Found no fills in {folder}. Fill the images that `export` writes, keeping their names."
            )
        statement = folder / self.STATEMENT
        stated = statement.read_text("utf-8-sig", "replace") if statement.is_file() else "not stated"
        self.facts = {"name": self.name, "trained_on": " ".join(stated.split())}
        self.stamp = digest(*(f"{path} {path.stat().st_mtime_ns}" for paths in self.paths.values() for path in paths))

    def fill(self, picture: Picture, bin: str) -> tuple[np.ndarray, float]:
        stem = picture.file_stem(bin)
        if len(paths := self.paths.get(stem, [])) != 1:
            raise InpaintError(
                f"It needs one file named {stem} and has {len(paths)}. Give the options that were given with `export`."
            )
        values, (height, width) = np.atleast_3d(files.read(paths[0]).rasters[0].values), picture.missing.shape
        if values.shape[:2] != (height, width):
            raise InpaintError(f"{paths[0]} is {values.shape[1]}x{values.shape[0]}, but should be {width}x{height}.")
        if values.dtype not in (np.uint8, np.uint16):
            raise InpaintError(f"{paths[0]} holds {values.dtype}. Save fills with 8 or 16 bits.")
        if values.dtype == np.uint16:
            values = np.rint(values / 257).astype(np.uint8)
        # A model's fill is kept within the range of the known pixels, so one that is made elsewhere must be too.
        values = channels.colours(values).clip(*extremes(picture.truth, ~(picture.holes[bin] | picture.missing)))
        return np.where(picture.holes[bin][..., None], values, picture.truth), np.nan


Contender = Runner | Fills
