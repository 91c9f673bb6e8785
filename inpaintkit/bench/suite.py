"""A dataset under a protocol: which pictures are scored, and with which holes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from inpaintkit import datasets, registry
from inpaintkit.bench.masks import Masks
from inpaintkit.datasets import crops
from inpaintkit.errors import InpaintError, suggestion
from inpaintkit.files.journal import digest
from inpaintkit.fill.options import Options
from inpaintkit.fill.pipeline import claimant
from inpaintkit.interfaces import Item, Protocol, Raster, Request

OWN = "own"
LARGEST_WHOLE = 2048 * 2048


@dataclass(frozen=True)
class Picture:
    name: str
    source: str
    truth: np.ndarray
    """8-bit height x width x 3."""
    missing: np.ndarray
    """Pixels that never had a value. They are neither source nor hole, and are not scored."""
    holes: dict[str, np.ndarray]
    """By the name of the bin."""
    raster: Raster
    """In the file's own type and units. Models fill this, as they would for a user."""
    domain: str | None
    shown: Callable[[np.ndarray], np.ndarray]
    """Turns the raster's values into those of `truth`."""

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.name, self.truth, self.missing, *self.holes.values())

    def masked(self, bin: str) -> np.ndarray:
        return self.truth * ~self.holes[bin][..., None]

    def file_stem(self, bin: str) -> str:
        """It ends in the fingerprint, so that a fill made for other holes is never mistaken for this one."""
        return re.sub(r"[^\w-]+", "_", f"{self.name[-60:]}_{bin}_", flags=re.ASCII).lstrip("_-") + self.fingerprint[:10]


@dataclass(frozen=True)
class Selection:
    """The options that decide pictures and holes, for all the datasets of a run."""

    data_root: str | Path | None = None
    protocol: str | None = None
    masks: str | Path | None = None
    size: int | None = None
    limit: int | None = None
    seed: int = 0
    channel: str | None = None
    nodata: float | tuple[float, ...] | str | None = None
    domain: str | None = None

    def __post_init__(self) -> None:
        if self.masks and self.protocol:
            raise InpaintError("Give `masks` or `protocol`, not both.")
        for name, least in (("size", 16), ("limit", 1)):
            if getattr(self, name) is not None and getattr(self, name) < least:
                raise InpaintError(f"`{name}` must be at least {least}.")


class Suite:
    def __init__(self, name: str | Path, selection: Selection, output: Path | None = None) -> None:
        options = Options(channel=selection.channel, nodata=selection.nodata).reading
        dataset = datasets.find(name, selection.data_root)
        found = datasets.items(name, "test", selection.data_root, options)
        if isinstance(dataset, datasets.Folder):
            if output:
                dataset.keep_out(output)
            if selection.masks and (masks := Path(selection.masks).resolve()) != dataset.root.resolve():
                found = [item for item in found if not (dataset.root.resolve() / item.name).is_relative_to(masks)]
        self.name, self.selection = str(name), selection
        self.protocol = _protocol(selection.protocol, (*dataset.protocols, *general_protocols()), self.name)
        shape = self.protocol.holes or registry.default("holes").name
        self.protocol = replace(self.protocol, holes=shape, size=selection.size or self.protocol.size)
        self.holes = registry.find("holes", shape).create()
        self.masks = Masks(Path(selection.masks), found, dataset.root) if selection.masks else None
        shares = {"-".join(dict.fromkeys(f"{100 * end:g}" for end in ends)) + "%": ends for ends in self.protocol.bins}
        self.bins: dict[str, Any] = {OWN: None} if self.masks else shares
        # A fixed shuffle: a limit then samples all classes, and a larger limit keeps the smaller one's images.
        self.items = sorted(found, key=lambda item: digest(item.name))[: selection.limit]
        self.subset = dataset.subset("test")
        if len(self.items) < len(found):
            self.subset += f"; {len(self.items)} of its {len(found)} files"
        elif selection.limit:
            self.subset += f"; limited to {selection.limit}"

    def describe(self) -> dict[str, Any]:
        protocol = self.protocol
        framing = f"{protocol.size} px, {'resized' if protocol.resize else 'at their own scale'}"
        if self.masks is None:
            name, holes_from = f"{protocol.name}-v{protocol.version}", protocol.holes
        elif self.masks.paired:
            name, holes_from, framing = OWN, "masks paired by name", "whole images"
        else:
            name, holes_from = OWN, f"dealt from {len(self.masks.names)} masks"
        summary = f"{name} ({holes_from}; {framing}), seed {self.selection.seed}"
        definition = None if self.masks else asdict(protocol) | {"bins": [list(share) for share in protocol.bins]}
        return {"name": self.name, "subset": self.subset, "protocol": summary, "definition": definition}

    def pictures(self, index: int) -> Iterator[Picture]:
        """Those of `items[index]`. They depend on nothing but that image, the protocol and the seed."""
        item, limit = self.items[index], self.selection.limit
        raster, count = item.load(), 0
        most = None if limit is None else limit // len(self.items) + (index < limit % len(self.items))
        if self.masks and self.masks.paired:
            height, width = raster.values.shape[:2]
            if height * width > LARGEST_WHOLE:
                raise InpaintError(f"At {width}x{height} it is too large to score whole. Crop it to 2048x2048 or less.")
            cut, domain = {"": raster}, self.selection.domain or item.domain
        else:
            resize, size = self.protocol.resize, self.protocol.size
            cut = crops.squares(crops.shrunk(raster, size) if resize else raster, size, not resize, most)
            domain = self.selection.domain or item.domain or claimant(Request(raster))
        shown = crops.eight_bits(raster, domain)
        for suffix, crop in cut.items():
            missing = crops.missing_in(crop)
            drawn = {bin: self._hole(item, suffix, bin, missing.shape) & ~missing for bin in self.bins}
            if all(hole.any() and not (hole | missing).all() for hole in drawn.values()):
                count += 1
                truth = shown(crop.values) * ~missing[..., None]
                yield Picture(item.name + suffix, item.source, truth, missing, drawn, crop, domain, shown)
        if not count:
            raise InpaintError("Nothing in it can be scored: it is mostly gaps, or its hole is empty or covers it all.")

    def _hole(self, item: Item, suffix: str, bin: str, shape: Any) -> np.ndarray:
        rng = np.random.default_rng(int(digest(self.selection.seed, item.name + suffix, bin), 16))
        if self.masks:
            return self.masks.hole(item.name, shape, rng)
        return self.holes.draw(*shape, rng, self.bins[bin])


def general_protocols() -> Iterator[Protocol]:
    """Those that suit any dataset, the default first."""
    for entry in sorted(registry.entries("holes"), key=lambda entry: not entry.details.get("default")):
        if (holes := entry.load()).share:
            yield Protocol(entry.name, holes.version, entry.name, (holes.share,))


def _protocol(wanted: str | None, offered: tuple[Protocol, ...], dataset: str) -> Protocol:
    for protocol in offered:
        if wanted in (None, protocol.name, f"{protocol.name}-v{protocol.version}"):
            return protocol
    names = [f"{protocol.name}-v{protocol.version}" for protocol in offered]
    raise InpaintError(f"'{dataset}' has no protocol '{wanted}'. {suggestion(str(wanted), names)}")
