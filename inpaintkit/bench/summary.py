"""The result of a run, as one object that JSON can hold."""

import platform
from importlib.metadata import version
from typing import Any

import numpy as np
import torch

from inpaintkit import __version__, metrics
from inpaintkit.bench import fid, statistics
from inpaintkit.bench.contenders import Contender, Runner
from inpaintkit.bench.cost import cost
from inpaintkit.bench.measure import Measured, failure
from inpaintkit.bench.scorer import COLUMNS, Scorer
from inpaintkit.files.journal import digest

FORMAT = 1
LIBRARIES = ("torch", "torchmetrics", "numpy", "scipy", "opencv-python-headless", "pillow")
Report = dict[str, Any]


def summarise(
    runs: list[Measured], contenders: list[Contender], scorer: Scorer, settings: dict[str, Any], failures: list[Report]
) -> Report:
    results, models, failures = [], [], failures + [each for run in runs for each in run.failures]
    for run in runs:
        for row in statistics.results(run):
            results.append(row | (fid.distances(run, row["model"], row["bin"]) if scorer.inception else {}))
    for contender in contenders:
        finished = [run for run in runs if contender.name in run.finishers()]
        facts = dict(contender.facts)
        if finished and isinstance(contender, Runner):
            seconds = [run.table(contender.name)[..., COLUMNS.index("seconds")].ravel() for run in finished]
            facts["latency_ms"] = round(1000 * float(np.median(np.concatenate(seconds))), 1)
            try:
                facts |= cost(contender.model, scorer.device)
            except Exception as error:  # its scores still stand
                failures.append(failure(error, model=contender.name, step="measuring its cost"))
        models.append(facts)
    return {
        "format": FORMAT,
        "results": results,
        "comparisons": [row for run in runs for row in statistics.comparisons(run)],
        "failures": failures,
        "models": models,
        "datasets": [_dataset(run) for run in runs],
        "settings": settings,
        "scoring": {
            "psnr_cap": metrics.PSNR_CAP,
            "lpips": metrics.LPIPS_BACKBONE if scorer.lpips else None,
            "fid_features": type(scorer.inception).__name__ if scorer.inception else None,
        },
        "environment": _environment(scorer.device),
    }


def _dataset(run: Measured) -> Report:
    sources = [record.source for record in run.records]
    return run.suite.describe() | {
        "pictures": len(run.records),
        "sources": len(set(sources)),
        "resampled": statistics.units(sources)[0],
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
