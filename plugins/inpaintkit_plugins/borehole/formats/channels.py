"""Find the images among a log's curves, and pick those that `--channel` asks for."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_low

from inpaintkit import InpaintError

FEWEST_SECTORS = 8
FEWEST_NAMED_SECTORS = 4
"""A shorter series, such as the laterologs RLA0 to RLA5, is an image only if the user says so."""


@dataclass(frozen=True)
class Image:
    name: str
    curves: tuple[int, ...]
    """Where its curves stand in their frame or table, in order of azimuth."""
    unit: str = ""
    frame: int = 0
    tag: str = ""
    """Added to the name where that alone is not unique."""
    fault: str = ""
    """Why it cannot be used; said only if it is chosen."""


def sector_images(curves: Sequence[tuple[str, str] | None], wanted: Sequence[str]) -> list[Image]:
    """Series of (name, unit) whose names differ only in an evenly rising number, such as ABDC1M to ABDC16M."""
    families: dict[tuple[str, str], list[tuple[float, int, str]]] = defaultdict(list)
    for position, (name, unit) in enumerate(curve or ("", "") for curve in curves):
        for number in re.finditer(r"(?:^-)?\d+(?:[.,]\d+)?", name):
            key = name[: number.start()].upper(), name[number.end() :].upper()
            families[key].append((float(number[0].replace(",", ".")), position, unit))
    images = []
    for (prefix, suffix), members in families.items():
        name = prefix.rstrip(" _-.[(#") or "IMAGE"
        fewest = FEWEST_NAMED_SECTORS if name in map(str.upper, wanted) else FEWEST_SECTORS
        units = Counter(unit.lower() for *_, unit in members if unit)
        members = sorted(
            member for member in members if not member[2] or units[member[2].lower()] > 1 or len(units) < 2
        )
        if len(members) >= fewest and len(series := _longest_series(members)) >= fewest:
            numbers, positions, spellings = zip(*series, strict=True)
            fault = _fault(numbers, f"{prefix}#{suffix}")
            images.append(Image(name, positions, max(spellings), tag=f"#{suffix}", fault=fault))
    return images


def _usual_step(numbers: Sequence[float]) -> float:
    return median_low([after - before for before, after in pairwise(numbers) if after > before] or [1])


def _longest_series(members: list[tuple[float, int, str]]) -> list[tuple[float, int, str]]:
    """Leave out a look-alike whose number lies far from the rest, such as ABDC400M."""
    step, runs = _usual_step([member[0] for member in members]), [members[:1]]
    for before, member in pairwise(members):
        if member[0] - before[0] > 4 * step:
            runs.append([])
        runs[-1].append(member)
    return max(runs, key=len)


def _fault(numbers: Sequence[float], pattern: str) -> str:
    step = _usual_step(numbers)
    for before, after in pairwise(numbers):
        if after == before:
            return f"The sector curves {pattern} have the number {after:g} twice. Rename one of the two."
        if after - before > 1.5 * step:
            return f"The sector curves {pattern} jump from {before:g} to {after:g}. Add what is missing, as nulls."
    return ""


def choose(images: Sequence[Image], wanted: Sequence[str]) -> list[Image]:
    """Those that are named, in any letter case; every one for "all"; with no name, the only one."""
    if not images:
        raise InpaintError(
            f"It holds no image: no array channel, and no {FEWEST_SECTORS} or more numbered sector curves. "
            "For fewer sectors, give their shared prefix with `channel`."
        )
    counts = Counter(image.name.upper() for image in images)
    unique = [replace(each, name=each.name + each.tag) if counts[each.name.upper()] > 1 else each for each in images]

    def named(name: str) -> list[Image]:
        matches = [
            image
            for image, plain in zip(unique, images, strict=True)
            if not name or name.upper() in (image.name.upper(), plain.name.upper(), "ALL")
        ]
        if len(matches) == 1 or name.upper() == "ALL":
            return matches
        problem = "several images" if matches else "no image"
        choices = ", ".join(image.name for image in matches or unique)
        called = f" named '{name}'" if name else ""
        raise InpaintError(f"It holds {problem}{called}. Choose with `channel` from: {choices}, or all.")

    chosen = list(dict.fromkeys(image for name in wanted or [""] for image in named(name)))
    for image in chosen:
        if image.fault:
            raise InpaintError(image.fault)
    used = [(image.frame, curve) for image in chosen for curve in image.curves]
    if len(set(used)) < len(used):
        raise InpaintError("These images share curves. Choose fewer with `channel`.")
    return chosen
