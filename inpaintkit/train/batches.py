"""The batches of one stage, for one of the processes that share the work."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from inpaintkit.errors import InpaintError
from inpaintkit.interfaces import Generator
from inpaintkit.train.examples import Examples

READERS = 4  # threads that keep a GPU fed; a CPU has no core to spare for more than one


@dataclass(frozen=True)
class Batch:
    truth: Tensor
    hole: Tensor
    gaps: Tensor
    draft: Tensor | None

    def split(self, count: int) -> list[Batch]:
        drafts = [None] * count if self.draft is None else self.draft.chunk(count)
        truths, holes, gaps = (each.chunk(count) for each in (self.truth, self.hole, self.gaps))
        return list(map(Batch, truths, holes, gaps, drafts, strict=True))


class Batches:
    """Fresh examples, read a step ahead; or, if the stage sets `examples`, a fixed pool whose drafts are kept."""

    def __init__(
        self, examples: Examples, index: int, generator: Generator, device: torch.device, rank: int, ranks: int
    ) -> None:
        self.examples, self.index, self.generator, self.device = examples, index, generator, device
        self.stage = examples.recipe.stages[index]
        if self.stage.batch % ranks:
            raise InpaintError(
                f"stages.{index}.batch is {self.stage.batch}, which {ranks} processes cannot share evenly."
            )
        self.slots = range(rank, self.stage.batch * self.stage.accumulate, ranks)
        self.pool: dict[int, Tensor] = {}
        self.reader = ThreadPoolExecutor(1 if device.type == "cpu" else READERS)
        self.ahead: dict[int, list[Future[Tensor]]] = {}

    def at(self, step: int) -> Batch:
        rngs = [np.random.default_rng([self.examples.recipe.seed, self.index, step, slot, 1]) for slot in self.slots]
        if self.stage.examples:
            stacks = [self._pooled(int(rng.integers(self.stage.examples))) for rng in rngs]
        else:
            current = self.ahead.get(step) or self._order(step)
            self.ahead = {step + 1: self._order(step + 1)}
            stacks = [self._drafted(stack.result()) for stack in current]
        if self.stage.crop:
            stacks = [self._cropped(stack, self.stage.crop, rng) for stack, rng in zip(stacks, rngs, strict=True)]
        planes = torch.stack(stacks).to(self.device, torch.float32)
        return Batch(planes[:, 2:5], planes[:, :1], planes[:, 1:2], planes[:, 5:] if planes.shape[1] > 5 else None)

    def _order(self, step: int) -> list[Future[Tensor]]:
        return [self.reader.submit(self._read, step, slot) for slot in self.slots]

    def _read(self, *number: int) -> Tensor:
        """Hole, gaps and truth as one tensor, so that they are cropped and kept together."""
        example = self.examples.training(self.stage.size, self.index, *number)
        stack = torch.cat([example.hole, example.gaps, example.truth])
        return stack.pin_memory() if self.device.type == "cuda" else stack

    def _pooled(self, number: int) -> Tensor:
        if number not in self.pool:
            self.pool[number] = self._drafted(self._read(number)).to("cpu", torch.float16)
        return self.pool[number]

    @torch.no_grad()
    def _drafted(self, stack: Tensor) -> Tensor:
        stack = stack.to(self.device, non_blocking=self.device.type == "cuda")
        hidden = (stack[0] + stack[1])[None, None]
        draft = self.generator.draft(self.stage.output, stack[2:] * (1 - hidden), hidden)
        return stack if draft is None else torch.cat([stack, draft[0]])

    def _cropped(self, stack: Tensor, side: int, rng: np.random.Generator) -> Tensor:
        """A square that holds a random pixel of the hole, flipped and turned afresh if the recipe allows."""
        inside = np.flatnonzero(stack[0].cpu().numpy() > 0)
        centre = np.divmod(rng.choice(inside), stack.shape[-1]) + rng.integers(-side // 4, side // 4 + 1, 2)
        corner = np.clip(centre - side // 2, 0, max(0, stack.shape[-1] - side))
        top, left = corner - corner % self.generator.multiple
        stack, augment = stack[:, top : top + side, left : left + side], self.examples.recipe.augment
        stack = stack.flip([axis for axis in (1, 2) if augment.flip and rng.random() < 0.5])
        return stack.mT if augment.turn and rng.random() < 0.5 else stack
