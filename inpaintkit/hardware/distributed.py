"""The processes that `accelerate launch` started, or this one alone."""

import atexit
import time

import torch
from accelerate import PartialState

from inpaintkit.hardware.device import pick_device


def join(device: str | None) -> tuple[PartialState, torch.device]:
    """The group of processes, and the device of this one."""
    chosen = pick_device(device)
    processes = PartialState(cpu=chosen.type == "cpu")
    return processes, processes.device if processes.num_processes > 1 else chosen


@atexit.register
def _leave() -> None:
    """A worker thread of the group that outlives the interpreter aborts the process."""
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        time.sleep(0.2)  # lets that thread free its last tensor: it could wait for the GIL for ever
        torch.distributed.destroy_process_group()
