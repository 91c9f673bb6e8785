"""What one fill costs: parameters, multiply-adds and memory, on 256 x 256 pixels with the central quarter missing."""

import ctypes
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

import numpy as np
import psutil
import torch
from torch.utils.flop_counter import FlopCounterMode

from inpaintkit.fill import Model


def cost(model: Model, device: torch.device) -> dict[str, float | None]:
    hole = np.pad(np.ones((128, 128), bool), 64)
    fill = partial(model.inpaint, np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8), hole)
    with FlopCounterMode(display=False) as counter:
        fill()
    weights = sum(tensor.nbytes for tensor in model.weights.values())
    peak = _peak_on_gpu(fill, device) if device.type == "cuda" else _peak_resident(fill)
    return {
        "parameters": sum(parameter.numel() for parameter in (model.generator.parameters() if model.generator else ())),
        "gmacs": round(counter.get_total_flops() / 2e9, 3) or None,  # work outside torch cannot be counted
        "peak_mb": round((weights + peak) / 1e6, 1),
    }


def _peak_on_gpu(work: Callable[[], object], device: torch.device) -> int:
    torch.cuda.reset_peak_memory_stats(device)
    before = torch.cuda.memory_allocated(device)
    work()
    return torch.cuda.max_memory_allocated(device) - before


def _peak_resident(work: Callable[[], object]) -> int:
    """How far the process grows, sampled each millisecond. Unlike torch's counters, this sees C++ methods too."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)  # or memory that was freed earlier would be reused unseen
    process, finished = psutil.Process(), Event()
    before = process.memory_info().rss

    def watch() -> int:
        peak = before
        while not finished.wait(0.001):
            peak = max(peak, process.memory_info().rss)
        return max(peak, process.memory_info().rss)

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        try:
            work()
        finally:
            finished.set()
        return watching.result() - before
