"""Start a training run, or take one up again."""

import json
import logging
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch

from inpaintkit import registry
from inpaintkit.errors import InpaintError
from inpaintkit.fill import Model, from_pretrained
from inpaintkit.hardware.distributed import join
from inpaintkit.hub import checkpoint
from inpaintkit.hub import config as configs
from inpaintkit.interfaces import Generator
from inpaintkit.train import state as states
from inpaintkit.train.folder import alone_in, last_save, never_saved
from inpaintkit.train.loop import Run
from inpaintkit.train.recipe import Recipe, load_recipe
from inpaintkit.train.tracking import check_installed, trackers

logger = logging.getLogger(__name__)


def train(
    recipe: str | Path | Recipe,
    out: str | Path,
    *,
    data: str | Path | None = None,
    data_root: str | Path | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    init: str | Path | Model | None = None,
    overrides: Sequence[str] = (),
    resume: bool = False,
    stop_after: int | None = None,
    track: Sequence[str] = (),
    device: str | None = None,
) -> Path:
    """Train by a recipe into the folder `out`, which then loads as a model. The options are the command's."""
    folder, asked = Path(out), load_recipe(recipe)
    if data is not None and (isinstance(data, Path) or data not in registry.names("dataset")) and Path(data).exists():
        data = Path(data).resolve()  # a run may be resumed from another working directory
    check_installed(track)
    seen, afresh = last_save(folder), never_saved(folder)
    if resume := resume and not afresh:
        state, saved = states.read(folder)
        planned = Recipe.model_validate(state.recipe)
        same_generator = asked.generator.name == planned.generator.name
        if not same_generator or planned.changed(overrides, data, steps, minutes) != planned.changed():
            length = f"{planned.minutes} minutes" if planned.minutes else f"{planned.steps} steps"
            raise InpaintError(
                f"`resume` keeps the plan in {folder / configs.RECIPE} ({length}), and this asks for another."
                f" Drop the changes, or start a new run with `init` {folder}."
            )
        if asked.summary != planned.summary:  # as when a release has renewed a recipe of the zoo
            logger.warning("Going on by the plan in %s, which is not that of '%s'.", folder / configs.RECIPE, recipe)
        if state.finished:
            logger.info("The run in %s has already finished.", folder)
            return folder
    else:
        if not afresh and any((folder / name).exists() for name in (states.FILE, *configs.FILES)):
            raise InpaintError(
                f"{folder} holds files that training would replace. Add `resume=True`, or choose another `out`."
            )
        planned, saved = asked.changed(overrides, data, steps, minutes, warm=init is not None), None
        state = states.State(planned.model_dump(mode="json"), stage=planned.stage_after(-1) or 0)

    processes, place = join(device)
    torch.manual_seed(planned.seed)
    generator, state.recipe["generator"] = configs.create(planned.generator.model_dump())
    if not isinstance(generator, Generator):
        raise InpaintError(f"'{planned.generator.name}' is a method, which has no weights to train.")
    if init is not None and not resume:
        start = from_pretrained(init, device="cpu")
        _start_from(start, generator, state.recipe["generator"])
        name = Path(start.name).name if Path(start.name).exists() else start.name
        state.init = {"name": name, "training": start.config.get("training")}
    if data_root is not None:
        state.data_root = str(Path(data_root).resolve())
    run = Run(state, generator, folder, processes, place)
    processes.wait_for_everyone()  # no process may write before all have found the folder free
    with ExitStack() as held:
        if processes.is_main_process:
            held.enter_context(alone_in(folder, seen))
            run.trackers = trackers(track, folder, place.type == "cpu")
            for tracker in run.trackers:
                held.callback(tracker.finish)
        run.train(saved, stop_after)
    return folder


def _start_from(start: Model, generator: Generator, spec: dict[str, Any]) -> None:
    try:
        checkpoint.load_weights(generator, start.weights, f"`init` {start.name}")
    except InpaintError as error:
        theirs = start.config["generator"]
        if theirs["name"] != spec["name"]:
            raise InpaintError(
                f"`init` {start.name} has the generator '{theirs['name']}', and the recipe '{spec['name']}'."
            ) from error
        cures = [
            f"--set generator.{key}={json.dumps(value)}" for key, value in theirs.items() if spec.get(key) != value
        ]
        raise InpaintError(f"{error} To match it, add {' '.join(cures)}") from error
