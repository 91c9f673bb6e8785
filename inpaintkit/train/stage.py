"""One stage's networks, losses and optimisers, and the step that trains any generator against any discriminator."""

from collections.abc import Callable
from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit import registry
from inpaintkit.errors import InpaintError, suggestion
from inpaintkit.interfaces import Discriminator, Generator, Loss, Pair
from inpaintkit.train.batches import Batch
from inpaintkit.train.muon import Muon
from inpaintkit.train.recipe import Optimiser, Stage, Term

Side = Literal["generator", "discriminator"]
WARM_UP = 0.03  # share of a stage over which the "decay" schedule rises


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
        self.optimisers: dict[Side, torch.optim.Optimizer] = {}
        if weights := list(nn.ModuleList(self.trained).parameters()):
            self.optimisers["generator"] = _optimiser(stage.optimiser, weights)
        if discriminator is not None:
            self.optimisers["discriminator"] = _optimiser(
                stage.discriminator_optimiser, list(discriminator.parameters())
            )
        if not self.optimisers:
            raise InpaintError(f"The stage for '{stage.output}' has no weights to train.")

    def step(self, batch: Batch, number: int, progress: float) -> dict[str, float]:
        """Update the discriminator, then the generator. `progress` runs from 0 to 1 over the stage."""
        self.generator.eval().requires_grad_(False)
        for module in self.trained:
            module.train().requires_grad_(True)
        hidden = batch.hole + batch.gaps
        with self.autocast:
            outputs = self.generator.compute(self.stage.output, batch.truth * (1 - hidden), hidden, batch.draft)
        terms: dict[str, float] = {}
        if self.discriminator is not None:
            self.discriminator.requires_grad_(True)
            detached = {name: output.detach() for name, output in outputs.items()}
            for _ in range(self.stage.discriminator_steps):
                terms |= self._update("discriminator", detached, batch, number, progress)
            self.discriminator.requires_grad_(False)
        if "generator" in self.optimisers:
            terms |= self._update("generator", outputs, batch, number, progress)
        return terms

    def _update(
        self, side: Side, outputs: dict[str, Tensor], batch: Batch, number: int, progress: float
    ) -> dict[str, float]:
        terms, weighted = dict[str, float](), []
        for term, loss in zip(self.stage.losses, self.losses, strict=True):
            if number % term.every or (side == "discriminator" and not loss.adversarial):
                continue
            value = getattr(loss, side)(self._pair(term, outputs, batch), self.discriminator)
            if value is not None:
                own_weight = term.discriminator_weight if side == "discriminator" else None
                weighted.append(value * term.every * (term.weight if own_weight is None else own_weight))
                terms[f"{side[0]}_{term.name}"] = terms.get(f"{side[0]}_{term.name}", 0.0) + value.item()
        if weighted:
            self._descend(side, torch.stack(weighted).sum(), progress)
        return terms

    def _descend(self, side: Side, total: Tensor, progress: float) -> None:
        optimiser = self.optimisers[side]
        settings = self.stage.optimiser if side == "generator" else self.stage.discriminator_optimiser
        if not total.requires_grad:
            raise InpaintError(
                f"No loss of the stage for '{self.stage.output}' depends on the {side} weights in training."
            )
        optimiser.zero_grad()
        total.backward()
        weights = [weight for weight in optimiser.param_groups[0]["params"] if weight.grad is not None]
        if self.average:
            flat = self.average(torch.cat([total.detach()[None], *(weight.grad.flatten() for weight in weights)]))
            total, *gradients = flat.split([1, *(weight.numel() for weight in weights)])
            for weight, gradient in zip(weights, gradients, strict=True):
                weight.grad.copy_(gradient.view(weight.shape))
        norm = nn.utils.clip_grad_norm_(weights, settings.clip or torch.inf)
        if not (total + norm).isfinite().all():
            raise InpaintError(
                f"The {side}'s loss is no longer finite, so training stopped; what was saved before is intact."
                " Lower the learning rate or the loss weights."
            )
        shape = min(0.1 + progress / WARM_UP, 1, 2 * (1 - progress)) if settings.schedule == "decay" else 1
        optimiser.param_groups[0]["lr"] = settings.rate * max(shape, 0)
        optimiser.step()

    def _pair(self, term: Term, outputs: dict[str, Tensor], batch: Batch) -> Pair:
        name = term.output or self.stage.output
        if name not in outputs:
            raise InpaintError(f"The generator has no output '{name}'. {suggestion(name, outputs)}")
        raw = outputs[name].float()
        size = (raw.shape[-2], raw.shape[-1])
        hole, gaps = (m if m.shape[-2:] == size else F.adaptive_max_pool2d(m, size) for m in (batch.hole, batch.gaps))
        hole = hole * (1 - gaps)
        # In a gap, truth and fake are the same constant, so that no loss or discriminator can learn from it.
        truth = torch.lerp(self.generator.target(name, batch.truth, size), raw.detach(), gaps)
        raw = torch.lerp(raw, truth, gaps)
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


def _optimiser(settings: Optimiser, weights: list[nn.Parameter]) -> torch.optim.Optimizer:
    if settings.name == "adadelta":
        return torch.optim.Adadelta(weights, settings.rate, weight_decay=settings.weight_decay)
    if settings.name == "muon":
        return Muon(weights, settings.rate, settings.betas, settings.weight_decay)
    kind = torch.optim.AdamW if settings.name == "adamw" else torch.optim.Adam
    return kind(weights, settings.rate, settings.betas, weight_decay=settings.weight_decay, fused=True)
