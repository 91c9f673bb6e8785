"""The settings of a fill, which are the command's options under the same names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self, get_args

from inpaintkit import registry
from inpaintkit.errors import InpaintError, suggestion
from inpaintkit.fill.model import ModelName
from inpaintkit.interfaces import NoData, ReadOptions, Wrap

Names = str | int | Sequence[str | int] | None
LIMITS = {"grow": (0, 2**15), "quality": (1, 100), "sensitivity": (0, 1), "seed": (0, 2**32 - 1), "samples": (1, 1000)}


@dataclass(frozen=True, kw_only=True)
class Options:
    """`inpaintkit.inpaint` and `fill_file` describe them."""

    model: ModelName | None = None
    device: Any = None
    domain: str | None = None
    find: str | Path | None = None
    sensitivity: float | None = None
    invert_mask: bool = False
    grow: int | None = None
    classes: Names = None
    nodata: NoData | Sequence[float] | str = None
    wrap: Wrap | None = None
    ignore: Any = None
    source: Any = None
    guide: ModelName | None = None
    seed: int = 0
    samples: int | None = None
    channel: Names = None
    check: bool = False
    quality: int | None = None
    max_megapixels: float = ReadOptions.max_megapixels
    overwrite: bool = False
    domain_options: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def among(cls, arguments: dict[str, Any]) -> Self:
        """Those of a function's arguments that are options."""
        return cls(**{each.name: arguments[each.name] for each in fields(cls) if each.name in arguments})

    def __post_init__(self) -> None:
        """A mistake shows once, and not for each file of a batch."""
        for name, (least, most) in LIMITS.items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise InpaintError(f"`{name}` is from {least} to {most}, not {value}.")
        if self.wrap not in (None, *get_args(Wrap)):
            raise InpaintError(f"There is no wrap '{self.wrap}'. {suggestion(str(self.wrap), get_args(Wrap))}")
        if self.sensitivity is not None and self.find is None:
            raise InpaintError("`sensitivity` is for `find`. Add that, or leave it out.")
        _ = self.reading, self.asked_domain

    @cached_property
    def reading(self) -> ReadOptions:
        return ReadOptions(split(self.channel), parse_nodata(self.nodata), self.max_megapixels)

    @cached_property
    def asked_domain(self) -> str | None:
        """The domain that is named, or whose own options are given."""
        owners = {
            each.name: entry.name for entry in registry.entries("domain") for each in entry.details.get("options", ())
        }
        asked = self.domain and registry.find("domain", self.domain).name
        for name, value in self.domain_options.items():
            if name not in owners:
                known = [*owners, *(each.name for each in fields(self))]
                raise InpaintError(f"There is no option '{name}'. {suggestion(name, known)}")
            if value is not None and asked not in (None, owners[name]):
                raise InpaintError(f"`{name}` is for the {owners[name]} domain, not the {asked} domain. Leave it out.")
            asked = asked if value is None else owners[name]
        return asked

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + (self.samples or 1))


def split(names: Names) -> tuple[str, ...]:
    listed = () if names is None else [names] if isinstance(names, str | int) else names
    return tuple(part.strip() for name in listed for part in str(name).split(",") if part.strip())


def parse_nodata(given: NoData | Sequence[float] | str) -> NoData:
    if given is None:
        return None
    parts = given.strip("()[] ").split(",") if isinstance(given, str) else given
    try:
        numbers = tuple(map(float, parts)) if isinstance(parts, Iterable) else (float(parts),)
    except ValueError:
        numbers = _colour(str(given))
    if len(numbers) not in (1, 3, 4):
        raise InpaintError(f"`nodata` takes a number such as -999.25, or a colour such as 223,239,239, not '{given}'.")
    return numbers[0] if len(numbers) == 1 else numbers


def _colour(name: str) -> tuple[float, ...]:
    from PIL import ImageColor

    try:
        return ImageColor.getrgb(name)
    except ValueError:
        return ()
