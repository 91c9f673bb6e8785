"""One stage's networks, losses and optimisers, and the step that trains any generator against any discriminator."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit import registry
from inpaintkit.errors import InpaintError, one_line, suggestion
from inpaintkit.interfaces import Discriminator, Generator, Loss, Pair
from inpaintkit.interfaces.networks import Outputs
from inpaintkit.train.batches import Batch
from inpaintkit.train.optimisers import Descent
from inpaintkit.train.recipe import Stage, Term

Side = Literal["generator", "discriminator"]
Passes = Iterable[tuple[Batch, Outputs]]


class StageTrainer:
    def __init__(
        self,
        stage: Stage,
        generator: Generator,
        discriminator: Discriminator | None,
        device: torch.device,
        *,
        bfloat16: bool = False,
        average: Callable[[Tensor], Tensor] | None = None,
    ) -> None:
        """`average` takes the mean of a tensor over all processes, where there are several."""
        self.stage, self.generator, self.discriminator, self.average = stage, generator, discriminator, average
        self.autocast = torch.autocast(device.type, torch.bfloat16, enabled=bfloat16)
        self.losses: list[Loss] = [registry.find("loss", t.name).create(**t.options).to(device) for t in stage.losses]
        for term, loss in zip(stage.losses, self.losses, strict=True):
            if loss.adversarial and discriminator is None:
                raise InpaintError(f"The loss '{term.name}' needs a discriminator, and its stage names none.")
        self.trained = _trained_modules(generator, stage.train)
        self.learning = nn.ModuleList(loss for loss in self.losses if any(p.requires_grad for p in loss.parameters()))
        own = [weight for weight in self.learning.parameters() if weight.requires_grad]
        self.optimisers: dict[Side, Descent] = {}
        if weights := list(nn.ModuleList(self.trained).parameters()):
            self.optimisers["generator"] = Descent(stage.optimiser, weights + own, stage.steps)
        if discriminator is not None:
            weights = [*discriminator.parameters(), *own]
            self.optimisers["discriminator"] = Descent(stage.discriminator_optimiser, weights, stage.steps)
        if not self.optimisers:
            raise InpaintError(f"The stage for '{stage.output}' has no weights to train.")

    def step(self, batch: Batch, number: int, progress: float) -> dict[str, float]:
        """Update the discriminator, then the generator. `progress` runs from 0 to 1 over the stage."""
        self.generator.eval().requires_grad_(False)
        for module in self.trained:
            module.train().requires_grad_(True)
        # Accumulating saves memory only if each part's graph is made when it is needed, and dropped before the next.
        parts, terms = batch.split(self.stage.accumulate), dict[str, float]()
        kept = [self._pass(batch)] if len(parts) == 1 else None
        if self.discriminator is not None:
            self.discriminator.requires_grad_(True)
            with torch.no_grad():
                fakes = kept or [self._pass(part) for part in parts]
            for _ in range(self.stage.discriminator_steps):
                terms |= self._update("discriminator", fakes, number, progress)
            self.discriminator.requires_grad_(False)
        if "generator" in self.optimisers:
            terms |= self._update("generator", kept or map(self._pass, parts), number, progress)
        return terms

    def _pass(self, batch: Batch) -> tuple[Batch, Outputs]:
        hidden = batch.hole + batch.gaps
        with self.autocast:
            return batch, self.generator.training_pass(self.stage.output, batch.truth, hidden, batch.draft)

    def _update(self, side: Side, passes: Passes, number: int, progress: float) -> dict[str, float]:
        terms, totals = defaultdict[str, list[Tensor]](list), []
        self.optimisers[side].optimiser.zero_grad()
        for batch, outputs in passes:
            weighted = []
            for term, loss in zip(self.stage.losses, self.losses, strict=True):
                if number % term.every or (side == "discriminator" and not loss.adversarial):
                    continue
                with torch.set_grad_enabled(side == "generator"):
                    pair = self._pair(term, outputs, batch)
                if (value := getattr(loss, side)(pair, self.discriminator)) is not None:
                    own_weight = term.discriminator_weight if side == "discriminator" else None
                    weighted.append(value * term.every * (term.weight if own_weight is None else own_weight))
                    terms[f"{side[0]}_{term.name}"].append(value.detach())
            if weighted:
                total = torch.stack(weighted).sum() / self.stage.accumulate
                if not total.requires_grad:
                    raise InpaintError(
                        f"No loss of the stage for '{self.stage.output}' depends on the {side} weights in training."
                    )
                total.backward()
                totals.append(total.detach())
        if not totals:
            return {}
        self._settle_gradients(side, torch.stack(totals).sum())
        # Reading a number makes a GPU finish its queue, which is empty just here.
        means = {name: sum(map(float, values)) / self.stage.accumulate for name, values in terms.items()}
        self.optimisers[side].step(progress)
        return means

    def _settle_gradients(self, side: Side, total: Tensor) -> None:
        """Average them over the processes, clip them and check them."""
        optimiser, settings = self.optimisers[side].optimiser, self.optimisers[side].settings
        weights = [weight for weight in optimiser.param_groups[0]["params"] if weight.grad is not None]
        if self.average:
            flat = self.average(torch.cat([total[None], *(weight.grad.flatten() for weight in weights)]))
            total, *gradients = flat.split([1, *(weight.numel() for weight in weights)])
            for weight, gradient in zip(weights, gradients, strict=True):
                weight.grad.copy_(gradient.view(weight.shape))
        norm = nn.utils.clip_grad_norm_(weights, settings.clip or torch.inf)
        if not (total + norm).isfinite().all():
            raise InpaintError(
                f"The {side}'s loss is no longer finite, so training stopped; what was saved before is intact."
                " Lower the learning rate or the loss weights."
            )

    def _pair(self, term: Term, outputs: Outputs, batch: Batch) -> Pair:
        name = term.output or self.stage.output
        if name not in outputs:
            raise InpaintError(f"The generator has no output '{name}'. {suggestion(name, outputs)}")
        raw, target = given if isinstance(given := outputs[name], tuple) else (given, None)
        size = (raw.shape[-2], raw.shape[-1])
        hole, gaps = (m if m.shape[-2:] == size else F.adaptive_max_pool2d(m, size) for m in (batch.hole, batch.gaps))
        hole = hole * (1 - gaps)
        target = self.generator.target(name, batch.truth, size) if target is None else target
        # In a gap, truth and fake are the same constant, so that no loss or discriminator can learn from it.
        truth = torch.lerp(target.float(), raw.detach().float(), gaps)
        raw = torch.lerp(raw.float(), truth, gaps)
        composite = torch.lerp(truth, raw, hole)
        region = {"all": 1 - gaps, "hole": hole, "known": 1 - gaps - hole}[term.region]
        return Pair(raw, composite, truth, hole, raw if term.on == "raw" else composite, region)


def _trained_modules(generator: Generator, names: list[str] | None) -> list[nn.Module]:
    modules = dict(generator.named_modules())
    for name in names or ():
        if name not in modules:
            children = dict(generator.named_children())
            raise InpaintError(f"The generator has no module '{name}' to train. {suggestion(name, children)}")
    return [generator] if names is None else [modules[name] for name in names]


@torch.no_grad()
def bfloat16_fault(generator: Generator, output: str, truth: Tensor, hole: Tensor) -> str | None:
    """Why it cannot train in bfloat16, as with FFTs and complex numbers. The trial changes no statistic."""
    draft = generator.eval().draft(output, truth * (1 - hole), hole)
    try:
        with torch.autocast(truth.device.type, torch.bfloat16):
            generator.training_pass(output, truth, hole, draft)
    except (RuntimeError, TypeError) as error:
        return one_line(error)
    return None
