"""The settings of a fill, which are the command's options under the same names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from inpaintkit.errors import InpaintError
from inpaintkit.interfaces import ReadOptions, Wrap
from inpaintkit.jobs import logs

Names = str | int | Sequence[str | int] | None


@dataclass(frozen=True, kw_only=True)
class Options:
    invert_mask: bool = False
    grow: int = 0
    """Widen the hole by this many pixels."""
    classes: Names = None
    """Which labels are the hole, by name or number. By default all."""
    nodata: float | Sequence[float] | str | None = None
    """A value, or a colour such as (255, 255, 255) or "white", that marks missing pixels."""
    wrap: Wrap | None = None
    """By default, what the format implies."""
    channel: Names = None
    depth: tuple[float, float] | str | None = None
    min_measured: float = logs.MIN_MEASURED
    scale: logs.Scale = "auto"
    check: bool = False
    quality: int | None = None
    max_megapixels: float = ReadOptions.max_megapixels
    overwrite: bool = False

    def __post_init__(self) -> None:
        if self.grow < 0:
            raise InpaintError(f"--grow is a number of pixels from 0 up, not {self.grow}.")
        if self.quality is not None and not 1 <= self.quality <= 100:
            raise InpaintError(f"--quality is from 1 to 100, not {self.quality}.")
        _ = self.reading, self.interval  # a mistake shows once, and not for each file of a batch

    @cached_property
    def reading(self) -> ReadOptions:
        return ReadOptions(split(self.channel), _nodata(self.nodata), self.max_megapixels)

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        return logs.parse_depth(self.depth) if isinstance(self.depth, str) else self.depth


def split(names: Names) -> tuple[str, ...]:
    listed = () if names is None else [names] if isinstance(names, str | int) else names
    return tuple(part.strip() for name in listed for part in str(name).split(",") if part.strip())


def _nodata(given: float | Sequence[float] | str | None) -> float | tuple[float, ...] | None:
    if given is None:
        return None
    parts = given.strip("()[] ").split(",") if isinstance(given, str) else given
    try:
        numbers = tuple(map(float, parts)) if isinstance(parts, Iterable) else (float(parts),)
    except ValueError:
        numbers = _colour(str(given))
    if len(numbers) not in (1, 3, 4):
        raise InpaintError(f"--nodata takes a number such as -999.25, or a colour such as 223,239,239, not '{given}'.")
    return numbers[0] if len(numbers) == 1 else numbers


def _colour(name: str) -> tuple[float, ...]:
    from PIL import ImageColor

    try:
        return ImageColor.getrgb(name)
    except ValueError:
        return ()
