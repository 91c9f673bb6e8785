"""Run a benchmark, or export its inputs."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import gather_object
from PIL import Image
from torch import nn

from inpaintkit import metrics, registry
from inpaintkit.bench import fid as distributions
from inpaintkit.bench import outputs
from inpaintkit.bench.contenders import Contender, Fills, Runner
from inpaintkit.bench.measure import Measured, failure, measure, walk
from inpaintkit.bench.scorer import Scorer
from inpaintkit.bench.suite import Selection, Suite
from inpaintkit.bench.summary import FORMAT, Report, summarise
from inpaintkit.errors import InpaintError
from inpaintkit.files import atomic
from inpaintkit.files.journal import Journal
from inpaintkit.fill import Model, from_pretrained
from inpaintkit.hardware.distributed import join
from inpaintkit.hub.locate import REPOSITORY

logger = logging.getLogger(__name__)
Names = str | Path | Sequence[str | Path]


def bench(
    models: Names | Model | Sequence[str | Path | Model] = (),
    datasets: Names = (),
    *,
    fills: Names = (),
    out: str | Path | None = None,
    overwrite: bool = False,
    lpips: bool = True,
    fid: bool | nn.Module = False,
    batch_size: int = 1,
    device: str | None = None,
    **selection: Any,
) -> Report | None:
    """Score models, and folders of `fills`, on datasets. Returns what `--json` prints, in the main process only.

    `selection` takes `data_root`, `protocol`, `masks`, `size`, `limit`, `seed`, `channel` and `nodata`, as the command
    does. `fid` may be a network from 8-bit (B, 3, H, W) images to features, to use in place of Inception.
    """
    chosen, folder = Selection(**selection), None if out is None else Path(out)
    suites, (processes, place) = find_suites(datasets, chosen, folder), join(device)
    contenders, failures = _contenders(_each(models), _each(fills), place)
    settings = {"datasets": [suite.name for suite in suites], **asdict(chosen), "lpips": lpips, "fid": bool(fid)}
    settings = json.loads(json.dumps(settings, default=str))
    if folder:
        outputs.claim(folder, settings, [contender.facts for contender in contenders], overwrite)
    network = distributions.inception() if fid is True else fid or None
    scorer = Scorer(place, _lpips(place) if lpips else None, network and network.to(place).eval(), batch_size)
    journal = Journal(folder and folder / ".progress-v2")
    if journal.exists() and processes.is_main_process:
        logger.info("Resuming the run in %s.", folder)

    runs = [
        measure(each, contenders, scorer, journal, processes.process_index, processes.num_processes) for each in suites
    ]
    for run in runs:
        run.records = sorted(gather_object(run.records), key=lambda record: record.name)
        run.failures = gather_object(run.failures)
    if not processes.is_main_process:
        return None
    report = summarise(runs, contenders, scorer, settings, failures)
    if not report["results"]:
        raise InpaintError("Nothing could be scored, for the reasons above.")
    if folder:
        outputs.write(folder, report, runs, contenders)
        # A model's code may change between runs, so scores are kept only to retry what failed.
        if not any("model" in each for each in report["failures"]):
            journal.clear()
    return report


def export(folder: str | Path, datasets: Names = (), *, overwrite: bool = False, **selection: Any) -> Report:
    """Write the benchmark's inputs for a method that runs elsewhere: images/, masks/ and manifest.json."""
    folder, chosen = Path(folder), Selection(**selection)
    runs = [Measured(suite) for suite in find_suites(datasets, chosen, folder)]
    if not overwrite and any((folder / name).exists() for name in ("images", "masks", "manifest.json")):
        raise InpaintError(
            f"{folder} already holds images/, masks/ or a manifest. Choose another or add `overwrite=True`."
        )
    cases = []
    for run in runs:
        for _, picture in walk(run):
            for bin, hole in picture.holes.items():
                name = f"{picture.file_stem(bin)}.png"
                for part, pixels in (("images", picture.masked(bin)), ("masks", (hole | picture.gaps) * 255)):
                    with atomic.replacing(folder / part / name) as scratch:
                        Image.fromarray(pixels.astype("uint8")).save(scratch, compress_level=1)
                cases.append({"file": name, "dataset": run.suite.name, "picture": picture.name, "bin": bin})
    manifest = {
        "format": FORMAT,
        "settings": asdict(chosen),
        "datasets": [run.suite.describe() for run in runs],
        "cases": cases,
        "failures": [each for run in runs for each in run.failures],
    }
    atomic.write_text(folder / "manifest.json", json.dumps(manifest, indent=2, default=str) + "\n")
    return manifest


def _each(given: Any) -> list[Any]:
    return list(dict.fromkeys([given] if isinstance(given, str | Path | Model) else given))


def find_suites(datasets: Names, selection: Selection, output: Path | None = None) -> list[Suite]:
    return [Suite(name, selection, output) for name in _each(datasets) or [registry.default("dataset").name]]


def _contenders(models: list[Any], fills: list[Any], device: torch.device) -> tuple[list[Contender], list[Report]]:
    contenders: list[Contender] = []
    failures = []
    for model in models or ([] if fills else [registry.default("model").name]):
        try:
            contenders.append(Runner(from_pretrained(model, device=device)))
        except Exception as error:
            name = model.name if isinstance(model, Model) else str(model)
            exists = name in registry.names("model") or Path(name).exists() or REPOSITORY.fullmatch(name)
            if not exists or len(models) + len(fills) <= 1:
                raise  # a slip of the keyboard is better mended before a long run than after it
            failures.append(failure(error, model=name))
    contenders += [Fills(Path(folder)) for folder in fills]
    names = [contender.name for contender in contenders]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InpaintError(f"Two contenders are named '{twice[0]}'. Rename one.")
    return contenders, failures


def _lpips(device: torch.device) -> metrics.Lpips | None:
    try:
        return metrics.Lpips(device)
    except InpaintError as error:
        logger.warning("%s The other scores follow.", error)
        return None
