"""Where a run's scores go besides scores.csv: accelerate's trackers."""

from collections.abc import Sequence
from pathlib import Path

from accelerate import Accelerator
from accelerate.tracking import GeneralTracker, get_available_trackers

from inpaintkit.errors import InpaintError


def check_installed(names: Sequence[str]) -> None:
    """accelerate passes over a tracker that is not installed in silence."""
    installed = [each.value for each in get_available_trackers()]
    if absent := [name for name in names if name not in installed]:
        raise InpaintError(f"The tracker '{absent[0]}' is not installed. These are: {', '.join(installed) or 'none'}.")


def trackers(names: Sequence[str], folder: Path, cpu: bool) -> list[GeneralTracker]:
    if not names:
        return []
    accelerator = Accelerator(cpu=cpu, log_with=list(names), project_dir=folder / "trackers")
    accelerator.init_trackers(folder.resolve().name)
    return accelerator.trackers
