"""A recipe: one TOML file that says everything about a training run."""

import tomllib
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
)

from inpaintkit import registry
from inpaintkit.errors import InpaintError, suggestion
from inpaintkit.hub.config import check_format

FORMAT = 1
Fraction = Annotated[float, Field(ge=0, lt=1)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Part(Table):
    """A registered name. Other keys go to its constructor, which rejects those it does not know."""

    model_config = ConfigDict(extra="allow")
    name: str

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Term(Part):
    weight: NonNegativeFloat = 1.0
    discriminator_weight: NonNegativeFloat | None = None
    output: str | None = None
    on: Literal["raw", "composite"] = "raw"
    region: Literal["all", "hole", "known"] = "all"
    every: PositiveInt = 1


class Source(Table):
    name: str
    weight: PositiveFloat = 1.0
    include: str = "*"
    scale: PositiveFloat = 1.0


class Holes(Part):
    weight: PositiveFloat = 1.0
    share: tuple[Fraction, Fraction] | None = None


class Augment(Table):
    flip: bool = True
    turn: bool = False
    colour: bool = False
    scale: tuple[PositiveFloat, PositiveFloat] = (1.0, 1.0)


def validating() -> list[str]:
    """The metrics that score every run. inpaintkit's own come first, so that no plugin changes a recipe's meaning."""
    entries = sorted(registry.entries("metric"), key=lambda entry: entry.package != "inpaintkit")
    return [entry.name for entry in entries if entry.details.get("validates")]


class Validation(Table):
    images: PositiveInt = 16
    size: PositiveInt = 256
    every: PositiveInt = 500
    best: str = Field(default_factory=lambda: validating()[0])


class Optimiser(Part):
    name: str = "adam"
    rate: PositiveFloat = 1e-4
    betas: tuple[Fraction, Fraction] = (0.9, 0.999)
    weight_decay: NonNegativeFloat = 0.0
    schedule: str | Part = "constant"
    clip: PositiveFloat | None = None


class Stage(Table):
    output: str = "image"
    train: list[str] | None = None
    steps: NonNegativeInt
    warm_up: bool = False
    size: PositiveInt = 256
    batch: PositiveInt = 8
    accumulate: PositiveInt = 1
    examples: PositiveInt | None = None
    crop: PositiveInt | None = None
    optimiser: Optimiser = Optimiser()
    discriminator: Part | None = None
    discriminator_optimiser: Optimiser = Optimiser()
    discriminator_steps: PositiveInt = 1
    losses: list[Term] = Field(min_length=1)


class Recipe(Table):
    format: int = FORMAT
    summary: str = ""
    seed: NonNegativeInt = 0
    minutes: PositiveFloat | None = None
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    ema: Fraction | None = None
    generator: Part
    data: list[Source] = []
    holes: list[Holes] = Field(default_factory=lambda: [Holes(name=registry.default("holes").name)], min_length=1)
    augment: Augment = Augment()
    validation: Validation = Field(default_factory=Validation)
    stages: list[Stage] = Field(min_length=1)

    @field_validator("stages")
    @classmethod
    def _has_steps(cls, stages: list[Stage]) -> list[Stage]:
        if not any(stage.steps for stage in stages):
            raise ValueError("no stage has any steps, or with `init` none but the warm-ups")
        return stages

    @property
    def steps(self) -> int:
        return sum(stage.steps for stage in self.stages)

    def stage_after(self, index: int) -> int | None:
        """The next stage that has steps. After -1, that is the first."""
        return next((later for later, stage in enumerate(self.stages) if later > index and stage.steps), None)

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(mode="json", exclude_none=True))

    def changed(
        self,
        overrides: Sequence[str] = (),
        data: str | Path | None = None,
        steps: int | None = None,
        minutes: float | None = None,
        warm: bool = False,
    ) -> Self:
        """A copy with what the command line asks for. A `warm` start skips the warm-ups, which would undo it."""
        if steps is not None and minutes is not None:
            raise InpaintError("Give `steps` or `minutes`, not both.")
        table = self.model_dump(mode="json", exclude_none=True)
        for override in overrides:
            _apply(table, override)
        for stage in table["stages"] if warm else ():
            if stage.get("warm_up") is True:
                stage["steps"] = 0
        if data is not None:
            table["data"] = [{"name": str(data)}]
        if minutes is not None:
            table["minutes"] = minutes
        recipe = self.parse(table, "The changed recipe")
        return recipe if steps is None else recipe._scaled(steps)

    def _scaled(self, steps: int) -> Self:
        """Each stage keeps its share, and at least one step; with fewer steps than stages, the last ones run."""
        if steps < 1:
            raise InpaintError(f"`steps` must be at least 1, not {steps}.")
        running = [index for index, stage in enumerate(self.stages) if stage.steps][-steps:]
        marks, ends = list(accumulate(self.stages[index].steps for index in running)), [0]
        for count, mark in enumerate(marks, 1):
            ends.append(min(max(round(mark * steps / marks[-1]), ends[-1] + 1), steps - len(running) + count))
        lengths = {index: stop - start for index, (start, stop) in zip(running, pairwise(ends), strict=True)}
        scaled = [stage.model_copy(update={"steps": lengths.get(n, 0)}) for n, stage in enumerate(self.stages)]
        return self.model_copy(update={"stages": scaled, "minutes": None})

    @classmethod
    def parse(cls, table: dict[str, Any], origin: str) -> Self:
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            faults = [
                f"{'.'.join(map(str, fault['loc']))}: "
                + ("there is no such key" if fault["type"] == "extra_forbidden" else fault["msg"])
                for fault in error.errors()
            ]
            raise InpaintError(f"{origin} is not valid. {'; '.join(faults)}") from error


def load_recipe(name: str | Path | Recipe) -> Recipe:
    """A name that `list` shows, or a TOML file."""
    if isinstance(name, Recipe):
        return name
    names = registry.names("recipe")
    path = Path(registry.find("recipe", name).target if isinstance(name, str) and name in names else name)
    if not path.is_file():
        raise InpaintError(f"No recipe named '{name}', and no file {path.absolute()}. {suggestion(str(name), names)}")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InpaintError(f"{path} is not valid UTF-8 TOML: {error}") from error
    check_format(table.get("format", FORMAT), FORMAT, path)
    return Recipe.parse(table, str(path))


def _apply(table: dict[str, Any], override: str) -> None:
    key, equals, text = override.partition("=")
    if not equals:
        raise InpaintError(f"`overrides` takes KEY=VALUE, such as stages.0.batch=4, not '{override}'.")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text.strip()  # a bare word, since shells strip quotes
    try:
        _assign(table, key.strip().split("."), value)
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise InpaintError(
            f"`overrides` {key}: the recipe has no such place. Lists take a number from 0, or *."
        ) from error


def _assign(node: Any, path: list[str], value: Any) -> None:
    places: Sequence[int | str] = [path[0]]
    if isinstance(node, list):
        places = range(len(node)) if path[0] == "*" else [int(path[0])]
    for place in places:
        if path[1:]:
            _assign(node[place], path[1:], value)
        else:
            node[place] = value
