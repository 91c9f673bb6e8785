"""A method or a trained generator that is ready to use, and how one is loaded."""

from __future__ import annotations  # else `inspect` fails on the names that only a type checker imports

import sys
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inpaintkit import registry
from inpaintkit.errors import InpaintError
from inpaintkit.files import atomic
from inpaintkit.files.journal import digest
from inpaintkit.hub import config as configs
from inpaintkit.hub.locate import locate
from inpaintkit.interfaces import Method, NoData, Wrap

if TYPE_CHECKING:
    from collections.abc import Callable

    import torch

    from inpaintkit.interfaces import Generator


@dataclass(eq=False)
class Model:
    name: str
    method: Method = field(repr=False)
    config: dict[str, Any] = field(repr=False)
    folder: Path | None = field(default=None, repr=False)
    """The checkpoint that it was loaded from, if any."""

    @property
    def generator(self) -> Generator | None:
        """Its network, if it is one."""
        return getattr(self.method, "generator", None)

    @property
    def weights(self) -> dict[str, torch.Tensor]:
        return {} if self.generator is None else self.generator.state_dict()

    def fingerprint(self) -> str:
        """It changes with the options and the weights."""
        spec = self.config["generator"]
        if self.runs_a_file:
            return digest(str(spec), Path(spec["path"]))
        if self.generator is None:
            return digest(str(spec))
        from inpaintkit.hub.checkpoint import checksum

        return digest(str(spec), checksum(self.weights))

    @property
    def runs_a_file(self) -> bool:
        return "suffixes" in registry.find_filler(self.config["generator"]["name"]).details

    def inpaint(
        self,
        image: Any,
        mask: Any = None,
        *,
        domain: str | None = None,
        find: str | Path | None = None,
        sensitivity: float | None = None,
        invert_mask: bool = False,
        grow: int | None = None,
        classes: Any = None,
        nodata: NoData | str = None,
        wrap: Wrap | None = None,
        ignore: Any = None,
        source: Any = None,
        guide: ModelName | None = None,
        seed: int = 0,
        samples: int | None = None,
        together: bool = False,
        channel: str | None = None,
        return_uncertainty: bool = False,
        progress: Callable[[int, int], None] | None = None,
        **domain_options: Any,
    ) -> Any:
        """Fill a hole with this model. The arguments are those of `inpaintkit.inpaint`.

        >>> filled = inpaintkit.from_pretrained("saad").inpaint(image, mask, seed=1)
        """
        arguments = {name: value for name, value in locals().items() if name not in ("self", "domain_options")}
        from inpaintkit.fill.api import inpaint  # which loads models, so it imports this module

        return inpaint(model=self, **arguments, **domain_options)

    def save_pretrained(self, folder: str | Path, *, half: bool = False) -> None:
        """Write a checkpoint into `folder` that `from_pretrained` loads; with `half`, in float16 at half the size.

        >>> model.save_pretrained("my-saad", half=True)
        """
        from inpaintkit.hub import checkpoint

        if self.runs_a_file:
            raise InpaintError(f"{self.name} is already a file and has no checkpoint. Copy the file instead.")
        checkpoint.write(Path(folder), self.weights, self.config, half=half)
        for name in (configs.CARD, configs.RECIPE):
            if self.folder and (self.folder / name).is_file():
                atomic.write_text(Path(folder) / name, (self.folder / name).read_text(encoding="utf-8"))


ModelName = str | Path | Model


def from_pretrained(
    model: ModelName | None = None,
    *,
    revision: str | None = None,
    device: str | torch.device | None = None,
    **options: Any,
) -> Model:
    """Load a model.

    Args:
        model: A registered name, else a folder or file that exists, else "org/repo" on the Hub. None is the default.
        revision: A tag, branch or commit of a Hub repository.
        device: Where a network runs, such as "cpu" or "cuda:1". By default, the best available.
        options: The model's own, in place of those that it was saved with, such as a sampler's `steps`.

    >>> model = inpaintkit.from_pretrained("saad", device="cpu")
    """
    if isinstance(model, Model):
        if options:
            raise InpaintError(f"{model.name} is already loaded. Give its name or folder to load it with options.")
        return model
    name = registry.default("model").name if model is None else str(model)
    found = locate(name, revision, may_be_name=not isinstance(model, Path))
    # Building a network must not move the caller's random numbers.
    with sys.modules["torch"].random.fork_rng(devices=[]) if "torch" in sys.modules else nullcontext():
        if isinstance(found, Path):
            from inpaintkit.hub import checkpoint

            filler, config = checkpoint.read(found, options)
        else:
            filler, spec = configs.create(found | options)
            config = {"format": configs.FORMAT, "generator": spec}
    name += "".join(f", {key}={value}" for key, value in options.items())
    return Model(name, as_method(filler, device), config, found if isinstance(found, Path) else None)


def as_method(filler: Method | Generator, device: str | torch.device | None) -> Method:
    if isinstance(filler, Method) and device in (None, "cpu"):
        return filler
    from inpaintkit.fill.network import NetworkMethod
    from inpaintkit.hardware.device import pick_device

    chosen = pick_device(device)
    return filler if isinstance(filler, Method) else NetworkMethod(filler.to(chosen).eval(), chosen)


_registered = lru_cache(maxsize=4)(from_pretrained)


def kept(model: ModelName | None, device: str | torch.device | None) -> Model:
    """A registered model is kept between calls. A folder may have been trained further since, so it loads anew."""
    return (_registered if model is None or model in registry.names("model") else from_pretrained)(model, device=device)
