"""Run a benchmark, or export its inputs."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import gather_object
from PIL import Image

from inpaintkit import registry
from inpaintkit.bench import outputs
from inpaintkit.bench.contenders import Contender, Fills, Runner
from inpaintkit.bench.measure import Measured, failure, measure, walk
from inpaintkit.bench.suite import Selection, Suite
from inpaintkit.bench.summary import Report, summarise
from inpaintkit.errors import InpaintError
from inpaintkit.files import atomic
from inpaintkit.files.journal import Journal
from inpaintkit.fill import Model, from_pretrained
from inpaintkit.hardware.distributed import join
from inpaintkit.hub.locate import REPOSITORY
from inpaintkit.interfaces import Metric, Score
from inpaintkit.scores import Scorer

logger = logging.getLogger(__name__)
Names = str | Path | Sequence[str | Path]


def bench(
    models: Names | Model | Sequence[str | Path | Model] = (),
    datasets: Names = (),
    *,
    fills: Names = (),
    out: str | Path | None = None,
    overwrite: bool = False,
    scores: str | Metric | Sequence[str | Metric] = (),
    batch_size: int = 1,
    device: str | None = None,
    regroup: Callable[[Report, list[Measured]], Report] = lambda report, _: report,
    **options: Any,
) -> Report | None:
    """Score models, and folders of `fills`, on datasets. Returns what `--json` prints, in the main process only.

    `scores` adds metrics to the usual ones, and a metric's name as a keyword switches it on or off. The other `options`
    are `data_root`, `protocol`, `masks`, `size`, `limit`, `seed`, `channel`, `nodata` and `domain`, as in the command.
    `regroup` makes the report that is returned, and shown on the page, from that of the single models.
    """
    chosen, switches = split_options(options)
    folder = None if out is None else Path(out)
    suites, (processes, place) = find_suites(datasets, chosen, folder), join(device)
    contenders, failures = _contenders(_each(models), _each(fills), place)
    settings = json.loads(json.dumps({"datasets": [suite.name for suite in suites], **asdict(chosen)}, default=str))
    scorer, absent = choose_metrics(scores, switches, str(place))
    if folder:
        outputs.claim(folder, settings, [contender.facts for contender in contenders], scorer.scores, overwrite)
    journal = Journal(folder and folder / ".progress-v3")
    if journal.exists() and processes.is_main_process:
        logger.info("Resuming the run in %s.", folder)

    share = processes.process_index, processes.num_processes
    runs = [measure(suite, contenders, scorer, batch_size, journal, *share) for suite in suites]
    for run in runs:
        run.records = sorted(gather_object(run.records), key=lambda record: record.name)
        run.failures = gather_object(run.failures)
    if not processes.is_main_process:
        return None
    for run in runs:
        run.pool(scorer, absent)
    report = summarise(runs, contenders, scorer.scores + absent, place)
    if not report["results"]:
        raise InpaintError("Nothing could be scored, for the reasons above.")
    notes = [metric.note for metric in scorer.metrics if metric.note]
    report |= {"failures": failures + report["failures"], "settings": settings, "notes": notes}
    shown = regroup(report, runs)
    if folder:
        outputs.write(folder, report, shown, runs, contenders)
        # A model's code may change between runs, so scores are kept only to retry what failed.
        if not any("model" in each for each in report["failures"]):
            journal.clear()
    return shown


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
                for part, pixels in (("images", picture.masked(bin)), ("masks", (hole | picture.missing) * 255)):
                    with atomic.replacing(folder / part / name) as scratch:
                        Image.fromarray(pixels.astype("uint8")).save(scratch, compress_level=1)
                cases.append({"file": name, "dataset": run.suite.name, "picture": picture.name, "bin": bin})
    manifest = {
        "format": 1,
        "settings": asdict(chosen),
        "datasets": [run.suite.describe() for run in runs],
        "cases": cases,
        "failures": [each for run in runs for each in run.failures],
    }
    atomic.write_text(folder / "manifest.json", json.dumps(manifest, indent=2, default=str) + "\n")
    return manifest


def _each(given: Any) -> list[Any]:
    return list(dict.fromkeys([given] if isinstance(given, str | Path | Model | Metric) else given))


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


def split_options(options: dict[str, Any]) -> tuple[Selection, dict[str, bool]]:
    """Those that choose pictures and holes, and those that switch a metric."""
    names = registry.names("metric")
    switches = {name: value for name, value in options.items() if name in names and value is not None}
    if odd := [name for name, value in switches.items() if not isinstance(value, bool)]:
        raise InpaintError(f"`{odd[0]}` is True or False. Give a metric of your own making in `scores`.")
    return Selection(**{name: value for name, value in options.items() if name not in names}), switches


def choose_metrics(added: Any, switches: dict[str, bool], device: str) -> tuple[Scorer, list[Score]]:
    """Also the usual scores that are left out, whose columns stay empty."""
    asked, metrics, absent = _each([*_each(added), *(name for name, on in switches.items() if on)]), [], []
    usual = [entry for entry in registry.entries("metric") if entry.details.get("default")]
    for entry in usual:
        try:
            if entry.name in asked or switches.get(entry.name, True):
                metrics.append(entry.create(device))
                continue
        except InpaintError as error:
            if entry.name in _each(added):
                raise
            logger.warning("%s is left out: %s The other scores follow.", entry.name, error)
        absent += entry.load().scores
    return Scorer([*metrics, *(each for each in asked if each not in [entry.name for entry in usual])], device), absent
