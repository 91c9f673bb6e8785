"""All that a run needs in order to go on, in one file that is replaced whole. It holds no pickle."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from torch import as_tensor, nn

from inpaintkit.errors import InpaintError
from inpaintkit.hub import checkpoint
from inpaintkit.hub import config as configs
from inpaintkit.hub.checkpoint import Tensors
from inpaintkit.train.stage import StageTrainer

FORMAT = 2  # 1 had no averaged weights, and none of losses
FILE, UNSAVED = "state.safetensors", ".unsaved"


@dataclass
class State:
    recipe: dict[str, Any]
    data_root: str | None = None
    init: dict[str, Any] | None = None
    """The name and training record of the model that the run started from."""
    stage: int = 0
    stage_step: int = 0
    stage_seconds: float = 0.0
    step: int = 0
    seconds: float = 0.0
    finished: bool = False
    best: float | None = None
    scores: list[dict[str, Any]] = field(default_factory=list)
    loss_sums: dict[str, list[float]] = field(default_factory=dict)
    """Each loss's total and count since the last validation."""


def save(folder: Path, state: State, trainer: StageTrainer, averaged: nn.Module) -> None:
    tensors = {
        f"{side}/{name}": tensor
        for side, network in _networks(trainer, averaged).items()
        for name, tensor in network.state_dict().items()
    }
    for side, descent in trainer.optimisers.items():
        for index, moments in descent.optimiser.state_dict()["state"].items():
            tensors |= {f"{side}_optimiser/{index}.{name}": as_tensor(each) for name, each in moments.items()}
    checkpoint.write_tensors(folder / FILE, tensors, {"format": FORMAT, "state": asdict(state)})
    (folder / UNSAVED).unlink(missing_ok=True)


def read(folder: Path) -> tuple[State, Tensors]:
    if not (folder / FILE).is_file():
        raise InpaintError(f"There is no training run in {folder}: it has no {FILE}. Check the path.")
    tensors, notes = checkpoint.read_tensors(folder / FILE)
    configs.check_format(notes.get("format"), FORMAT, folder / FILE)
    return State(**notes["state"]), tensors


def part(tensors: Tensors, name: str) -> Tensors:
    """The tensors of "generator", "discriminator" or either's "_optimiser"."""
    return {key.removeprefix(f"{name}/"): tensor for key, tensor in tensors.items() if key.startswith(f"{name}/")}


def restore(trainer: StageTrainer, averaged: nn.Module, tensors: Tensors) -> None:
    for name, network in _networks(trainer, averaged).items():
        network.load_state_dict(part(tensors, name), strict=name != "losses")
    for side, descent in trainer.optimisers.items():
        optimiser, moments = descent.optimiser, dict[int, Tensors]()
        for key, tensor in part(tensors, f"{side}_optimiser").items():
            index, name = key.split(".")
            # The fused optimiser needs each moment laid out in memory like its weight.
            weight = optimiser.param_groups[0]["params"][int(index)]
            like_weight = weight.detach().clone().copy_(tensor) if tensor.shape == weight.shape else tensor.clone()
            moments.setdefault(int(index), {})[name] = like_weight
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})


def _networks(trainer: StageTrainer, averaged: nn.Module) -> dict[str, nn.Module]:
    networks = {
        "generator": trainer.generator,
        "averaged": None if averaged is trainer.generator else averaged,
        "discriminator": trainer.discriminator,
        "losses": trainer.learning,
    }
    return {name: network for name, network in networks.items() if network is not None}
