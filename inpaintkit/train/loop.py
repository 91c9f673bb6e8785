"""The one training loop. It knows no model by name."""

import logging
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import PartialState
from accelerate.utils import reduce
from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

from inpaintkit import registry
from inpaintkit.errors import InpaintError
from inpaintkit.files import atomic
from inpaintkit.hardware.device import has_bfloat16
from inpaintkit.hub import checkpoint
from inpaintkit.hub import config as configs
from inpaintkit.hub.checkpoint import Tensors
from inpaintkit.interfaces import Discriminator, Generator
from inpaintkit.train import state as states
from inpaintkit.train.batches import Batches
from inpaintkit.train.card import model_card
from inpaintkit.train.examples import Examples
from inpaintkit.train.recipe import Recipe, Stage
from inpaintkit.train.stage import StageTrainer, bfloat16_fault
from inpaintkit.train.validation import Validator, write_scores

SAVE_SECONDS = 60  # the most work that a kill can lose
logger = logging.getLogger(__name__)


class Run:
    def __init__(
        self, state: states.State, generator: Generator, folder: Path, processes: PartialState, device: torch.device
    ) -> None:
        self.state, self.folder, self.processes, self.device = state, folder, processes, device
        self.recipe, self.generator = Recipe.model_validate(state.recipe), generator.to(device)
        self.examples = Examples(self.recipe, Path(state.data_root) if state.data_root else None)
        self.validator = Validator(self.examples, device)
        self.trainers = self._trainers()
        self.averaged = deepcopy(self.generator).requires_grad_(False) if self.recipe.ema else self.generator
        """The weights that are validated and kept."""
        self.trackers: list[Any] = []
        self.interrupted = False

    def train(self, saved: Tensors | None, stop_after: int | None) -> None:
        """Go on until the plan ends, `stop_after` more steps are done, or a signal arrives."""
        state = self.state
        if saved:
            states.restore(self.trainers[state.stage], self.averaged, saved)
        last_step = None if stop_after is None else state.step + stop_after
        console = Console(stderr=True)
        hidden = not (console.is_terminal and self.processes.is_main_process)
        bar = Progress(*Progress.get_default_columns(), TimeElapsedColumn(), console=console, disable=hidden)
        with self._deferring_signals(), bar:
            task, saved_at, batches = bar.add_task("Training", total=1), time.monotonic(), None
            while not (state.finished or self.interrupted or state.step == last_step):
                if batches is None or batches.index != state.stage:
                    ranks = self.processes.process_index, self.processes.num_processes
                    batches = Batches(self.examples, state.stage, self.generator, self.device, *ranks)
                self._step(batches)
                shares = [stage.steps / self.recipe.steps for stage in self.recipe.stages]
                done = sum(shares[: state.stage]) + shares[state.stage] * min(self._progress(), 1)
                bar.update(task, completed=done, description=f"Stage {state.stage + 1}, step {state.step}")
                validated = self._progress() >= 1 or state.step % self.recipe.validation.every == 0
                if validated:
                    self._validate()
                if self._progress() >= 1:
                    self._end_stage()
                if (
                    validated
                    or self.interrupted
                    or state.step == last_step
                    or time.monotonic() - saved_at > SAVE_SECONDS
                ):
                    self._save()
                    saved_at = time.monotonic()
        self.processes.wait_for_everyone()
        if self.interrupted and not state.finished:
            logger.warning("Stopped after step %d. Add `resume=True` to go on.", state.step)
            raise KeyboardInterrupt

    def _trainers(self) -> dict[int, StageTrainer]:
        """All stages are built first, so that a mistake in the last one shows before hours are spent."""
        average = self._average if self.processes.num_processes > 1 else None
        trainers, before = dict[int, StageTrainer](), None
        for index, stage in ((index, stage) for index, stage in enumerate(self.recipe.stages) if stage.steps):
            bfloat16 = self._in_bfloat16(stage)
            self._seed(index)
            discriminator: Discriminator | None = None
            if before and (before.stage.output, before.stage.discriminator) == (stage.output, stage.discriminator):
                discriminator = before.discriminator
            elif stage.discriminator:
                entry = registry.find("discriminator", stage.discriminator.name)
                discriminator = entry.create(**stage.discriminator.options).to(self.device)
            before = StageTrainer(stage, self.generator, discriminator, self.device, bfloat16=bfloat16, average=average)
            trainers[index] = before
        return trainers

    def _in_bfloat16(self, stage: Stage) -> bool:
        precision = self.recipe.precision
        if precision == "float32" or (precision == "auto" and not has_bfloat16(self.device)):
            return False
        example = self.examples.training(stage.size, 0)
        truth, hole = (each[None].to(self.device) for each in (example.truth, example.hole + example.gaps))
        if (fault := bfloat16_fault(self.generator, stage.output, truth, hole)) and precision == "bfloat16":
            raise InpaintError(f'The generator fails in bfloat16 ({fault}). Set precision = "auto".')
        if fault:
            logger.info("Training in float32, since the generator fails in bfloat16 (%s).", fault)
        return not fault

    def _step(self, batches: Batches) -> None:
        state, started = self.state, time.monotonic()
        batch = batches.at(state.stage_step)
        self._seed(state.stage, state.stage_step, self.processes.process_index)
        for name, value in self.trainers[state.stage].step(batch, state.stage_step, self._progress()).items():
            total, count = state.loss_sums.get(name, (0.0, 0))
            state.loss_sums[name] = [total + value, count + 1]
        if self.recipe.ema:
            # Early on it remembers less, or the untrained weights would linger.
            _follow(self.averaged, self.generator, min(self.recipe.ema, (1 + state.step) / (10 + state.step)))
        seconds = time.monotonic() - started
        if self.processes.num_processes > 1:  # all must agree on when to stop
            seconds, signalled = self._average(torch.tensor([seconds, self.signalled], device=self.device)).tolist()
            self.interrupted = signalled > 0
        else:
            self.interrupted = self.signalled
        state.step, state.stage_step = state.step + 1, state.stage_step + 1
        state.seconds, state.stage_seconds = state.seconds + seconds, state.stage_seconds + seconds

    def _progress(self) -> float:
        steps = self.recipe.stages[self.state.stage].steps
        if self.recipe.minutes is None:
            return self.state.stage_step / steps
        return self.state.stage_seconds / (60 * self.recipe.minutes * steps / self.recipe.steps)

    def _end_stage(self) -> None:
        state = self.state
        if (following := self.recipe.stage_after(state.stage)) is None:
            state.finished = True
        else:
            state.stage, state.stage_step, state.stage_seconds, state.best = following, 0, 0.0, None

    def _validate(self) -> None:
        state, output = self.state, self.recipe.stages[self.state.stage].output
        losses = {name: total / count for name, (total, count) in state.loss_sums.items()}
        state.loss_sums = {}
        if not self.processes.is_main_process:
            return
        scores = self.validator.run(self.averaged, output, self.folder / "samples" / f"{state.step:07}.png")
        row = {"step": state.step, "stage": state.stage + 1, "minutes": round(state.seconds / 60, 2)}
        state.scores.append(row | {name: round(value, 5) for name, value in (scores | losses).items()})
        logger.info("step %d  %s", state.step, "  ".join(f"{name} {value:.4g}" for name, value in scores.items()))
        write_scores(self.folder / "scores.csv", state.scores)
        for tracker in self.trackers:
            tracker.log(scores | losses, step=state.step)
        # Stages train different things, so scores compete within a stage only.
        if state.best is None or not self.validator.merit(scores) <= state.best:
            state.best = self.validator.merit(scores)
            self._write_checkpoint(self.folder, scores)

    def _save(self) -> None:
        if self.processes.is_main_process:
            self._write_checkpoint(self.folder / "last", {})
            if not self.state.scores:  # so that the folder works as a model before its first validation
                self._write_checkpoint(self.folder, {})
            states.save(self.folder, self.state, self.trainers[self.state.stage], self.averaged)

    def _write_checkpoint(self, folder: Path, scores: dict[str, float]) -> None:
        shared = Recipe.model_validate(configs.without_local_paths(self.state.recipe))
        training: dict[str, Any] = {
            "data": [source.name for source in shared.data],
            "steps": self.state.step,
            "minutes": round(self.state.seconds / 60, 1),
            "device": self.device.type,
        }
        training |= {key: value for key, value in (("init", self.state.init), ("validation", scores)) if value}
        config = {"format": configs.FORMAT, "generator": self.state.recipe["generator"], "training": training}
        checkpoint.write(folder, self.averaged.state_dict(), config)
        atomic.write_text(folder / configs.RECIPE, shared.to_toml())
        atomic.write_text(folder / configs.CARD, model_card(config))

    def _seed(self, *place: int) -> None:
        torch.manual_seed(int(np.random.SeedSequence([self.recipe.seed, len(place), *place]).generate_state(1)[0]))

    def _average(self, tensor: torch.Tensor) -> torch.Tensor:
        return reduce(tensor, "sum") / self.processes.num_processes

    @contextmanager
    def _deferring_signals(self) -> Iterator[None]:
        """Let Ctrl-C or a scheduler's SIGTERM finish the step and save. A second one stops at once."""
        self.signalled = False

        def note(*_: Any) -> None:
            if self.signalled and self.processes.num_processes == 1:
                raise KeyboardInterrupt
            self.signalled = True

        numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        previous = {number: signal.signal(number, note) for number in numbers}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)


@torch.no_grad()
def _follow(averaged: Generator, generator: Generator, decay: float) -> None:
    if weights := list[torch.Tensor](generator.parameters()):
        torch._foreach_lerp_(list[torch.Tensor](averaged.parameters()), weights, 1 - decay)
    for kept, statistic in zip(averaged.buffers(), generator.buffers(), strict=True):
        kept.copy_(statistic)
