"""The result of a run, as one object that JSON can hold."""

import platform
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import numpy as np
import torch

from inpaintkit import __version__, registry
from inpaintkit.bench import statistics
from inpaintkit.bench.contenders import Contender, Runner
from inpaintkit.bench.cost import cost
from inpaintkit.bench.measure import Measured, failure
from inpaintkit.files.journal import digest
from inpaintkit.interfaces import Score

FORMAT = 2
LIBRARIES = ("torch", "timm", "numpy", "scipy", "opencv-python-headless", "pillow")
Report = dict[str, Any]


def scores_of(report: Report) -> list[Score]:
    if report["format"] == 1:  # it did not describe its scores
        return [score for entry in registry.entries("metric") for score in entry.load().scores]
    return [Score(**each) for each in report["scores"]]


def summarise(runs: list[Measured], contenders: list[Contender], scores: list[Score], device: torch.device) -> Report:
    models, failures = [], [each for run in runs for each in run.failures]
    for contender in contenders:
        facts, name = dict(contender.facts), contender.name
        seconds = [each["seconds"] for run in runs for (_, who), each in run.columns.items() if who == name]
        if seconds and isinstance(contender, Runner):
            facts["latency_ms"] = round(1000 * float(np.median(np.concatenate(seconds))), 1)
            try:
                facts |= cost(contender.model, device)
            except Exception as error:  # its scores still stand
                failures.append(failure(error, model=name, step="measuring its cost"))
        models.append(facts)
    return {
        "format": FORMAT,
        "results": [row for run in runs for row in statistics.results(run, scores)],
        "comparisons": [row for run in runs for row in statistics.comparisons(run, scores)],
        "failures": failures,
        "models": models,
        "datasets": [_dataset(run) for run in runs],
        "scores": [asdict(score) for score in scores],
        "environment": _environment(device),
    }


def _dataset(run: Measured) -> Report:
    return run.suite.describe() | {
        "pictures": len(run.records),
        "sources": len(set(run.sources)),
        "resampled": statistics.units(run.sources)[0],
        "fingerprint": digest(*(record.fingerprint for record in run.records)),
    }


def _environment(device: torch.device) -> Report:
    hardware = f"{platform.machine()} CPU ({torch.backends.cpu.get_cpu_capability()})"
    return {
        "inpaintkit": __version__,
        "python": platform.python_version(),
        "libraries": {name: version(name) for name in LIBRARIES},
        "system": platform.system(),
        "device": str(device),
        "hardware": torch.cuda.get_device_name(device) if device.type == "cuda" else hardware,
        "threads": torch.get_num_threads(),
        "processes": torch.distributed.get_world_size() if torch.distributed.is_initialized() else 1,
    }
