"""An optimiser with its schedule, from a recipe's table. Either may be any of torch's, by name."""

import warnings
from collections.abc import Iterable
from inspect import isclass
from types import ModuleType
from typing import Any

from torch import nn, optim

from inpaintkit import registry
from inpaintkit.errors import InpaintError, one_line, suggestion
from inpaintkit.registry import signature
from inpaintkit.train.recipe import Optimiser, Part

WARM_UP = 0.03  # share of a stage over which the "decay" schedule rises
OWN_SCHEDULES = ("constant", "decay")


class Descent:
    def __init__(self, settings: Optimiser, weights: list[nn.Parameter], steps: int) -> None:
        self.settings, self.steps, self.scheduler = settings, steps, None
        usual = {"lr": settings.rate, "betas": settings.betas, "weight_decay": settings.weight_decay}
        if settings.name in (plugins := registry.names("optimiser")):
            kind = registry.find("optimiser", settings.name).load()
        else:
            kind = _of_torch(optim, optim.Optimizer, settings.name, plugins)
        fused = {"fused": True} if kind in (optim.Adam, optim.AdamW) else {}
        self.optimiser: optim.Optimizer = _built(kind, weights, usual | fused, settings.options)
        if settings.schedule not in OWN_SCHEDULES:
            part = Part(name=settings.schedule) if isinstance(settings.schedule, str) else settings.schedule
            kind = _of_torch(optim.lr_scheduler, optim.lr_scheduler.LRScheduler, part.name, OWN_SCHEDULES)
            usual = dict.fromkeys(("T_max", "total_steps", "total_iters"), steps) | {"max_lr": settings.rate}
            self.scheduler = _built(kind, self.optimiser, usual, part.options)

    def step(self, progress: float) -> None:
        """The rate depends on `progress` through the stage alone, so a schedule has no state to save."""
        if self.settings.schedule == "decay":
            shape = min(0.1 + progress / WARM_UP, 1, 2 * (1 - progress))
            self.optimiser.param_groups[0]["lr"] = self.settings.rate * max(shape, 0)
        while self.scheduler and self.scheduler.last_epoch < min(round(progress * self.steps), self.steps - 1):
            with warnings.catch_warnings(action="ignore"):  # that a resumed schedule runs ahead of its optimiser
                self.scheduler.step()
        self.optimiser.step()


def _of_torch(module: ModuleType, base: type, name: str, others: Iterable[str]) -> type:
    kinds: dict[str, Any] = {key.lower(): each for key, each in vars(module).items() if isclass(each)}
    kinds = {key: each for key, each in kinds.items() if base in each.__mro__[1:]}
    if (kind := kinds.get(name.lower())) is None:
        raise InpaintError(f"There is no '{name}' in {module.__name__}. {suggestion(name, [*kinds, *others])}")
    if needs := [each.name for each in signature(kind.step).parameters.values() if each.default is each.empty][1:]:
        raise InpaintError(f"{kind.__name__} needs its {needs[0]} at every step, which a recipe cannot give.")
    return kind


def _built(kind: type, first: Any, usual: dict[str, Any], options: dict[str, Any]) -> Any:
    """Of the `usual` settings, it gets those that it takes."""
    try:
        return kind(first, **{key: usual[key] for key in signature(kind).parameters if key in usual} | options)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InpaintError(f"{kind.__name__} does not take the recipe's settings: {one_line(error)}") from error
