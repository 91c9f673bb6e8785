"""Draw what goes on inside a model: its stages, what a loss compares, and where its discriminator sees a fake.

Several models are drawn side by side, with their fills alone.
"""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from torch import Tensor

from inpaintkit import registry
from inpaintkit.bench.contenders import Runner
from inpaintkit.bench.measure import Measured, walk
from inpaintkit.bench.run import find_suites
from inpaintkit.bench.suite import Picture, Selection
from inpaintkit.errors import InpaintError
from inpaintkit.files import atomic
from inpaintkit.fill import Model, from_pretrained
from inpaintkit.hardware.device import pick_device
from inpaintkit.interfaces import Discriminator, Loss
from inpaintkit.train import Recipe, state

INCHES, TITLE_LETTERS = 2.0, 26


def draw(
    models: str | Path | Model | Sequence[str | Path | Model],
    output: str | Path,
    *,
    dataset: str | Path | None = None,
    losses: Sequence[str] = (),
    limit: int = 4,
    overwrite: bool = False,
    device: str | None = None,
    **selection: Any,
) -> Path:
    """One row for each of `limit` benchmark pictures. `selection` is as for `bench`."""
    path, given = Path(output), [models] if isinstance(models, str | Path | Model) else dict.fromkeys(models)
    place = pick_device(device)
    loaded = [from_pretrained(model, device=place) for model in given]
    if not loaded:
        raise InpaintError("Name at least one model to draw.")
    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise InpaintError(f"{path} should end in .png, .pdf or .svg.")
    if path.exists() and not overwrite:
        raise InpaintError(f"{path} exists. Choose another name, or add `overwrite=True`.")
    (suite,) = find_suites(dataset or (), Selection(limit=limit, **selection))
    shown = {name: registry.find("loss", name).create().to(place) for name in losses}
    runners = dict(zip(_titles(loaded), map(Runner, loaded), strict=True))
    discriminator = _discriminator(loaded[0], place) if len(loaded) == 1 else None
    pictures = [picture for _, picture in islice(walk(Measured(suite)), limit)]
    if not pictures:
        raise InpaintError("There is nothing to draw, for the reasons above.")
    with torch.no_grad():
        rows = [dict(_panels(runners, picture, shown, discriminator, place)) for picture in pictures]

    titles = max((list(row) for row in rows), key=len)
    figure = Figure(figsize=(INCHES * len(titles), INCHES * len(rows) + 0.3), dpi=128, layout="constrained")
    for line, row in zip(figure.subplots(len(rows), len(titles), squeeze=False), rows, strict=True):
        for axes, title in zip(line, titles, strict=True):
            axes.set_axis_off()
            if row is rows[0]:
                axes.set_title(textwrap.fill(title, TITLE_LETTERS), fontsize=10, parse_math=False)
            if title in row:
                pixels = row[title][0].float().clamp(0, 1).permute(1, 2, 0).cpu().numpy()
                axes.imshow(pixels if pixels.shape[2] == 3 else pixels.mean(2), "gray", vmin=0, vmax=1)
    with atomic.replacing(path) as scratch:
        figure.savefig(scratch)
    return path


def _titles(models: list[Model]) -> list[str]:
    """Runs of one comparison have long paths, so only the parts that tell them apart are kept."""
    if len(models) == 1:
        return ["fill"]
    paths = [Path(model.name).parts for model in models]
    long = [set(parts) for parts in paths if len(parts) > 1]
    shared = set.intersection(*long) if len(long) > 1 else set()
    short = ["/".join(part for part in parts if part not in shared or len(parts) == 1) for parts in paths]
    if all(short) and len({*short, "original", "input"}) == len(short) + 2:
        return short
    return [f"{number}: {model.name}" for number, model in enumerate(models, 1)]


def _panels(
    runners: dict[str, Runner],
    picture: Picture,
    losses: dict[str, Loss],
    discriminator: Discriminator | None,
    device: torch.device,
) -> Iterator[tuple[str, Tensor]]:
    first, *others = (runner.model for runner in runners.values())

    def tensor(pixels: np.ndarray) -> Tensor:
        return torch.from_numpy(np.atleast_3d(pixels)).permute(2, 0, 1)[None].to(device, torch.float32)

    bin = list(picture.holes)[len(picture.holes) // 2]
    truth, hole = tensor(picture.truth) / 255, tensor(picture.holes[bin] | picture.missing)
    fills = {title: tensor(runner.fill(picture, bin)[0]) / 255 for title, runner in runners.items()}
    images = {"original": truth} | fills
    yield "original", truth
    yield "input", truth.maximum(hole)
    generator, (height, width) = first.generator, picture.missing.shape
    tall, wide = first.method.padded(height), first.method.padded(width)
    if generator and not others and tall >= height and wide >= width and generator.channels in (3, None):
        padded = (F.pad(each, (0, wide - width, 0, tall - height), "replicate") for each in (truth * (1 - hole), hole))
        for name, output in generator(*padded).items():
            if name != "image" and output.ndim == 4:
                yield name, F.interpolate(output, (tall, wide))[..., :height, :width]
    yield from fills.items()
    for name, loss in losses.items():
        for title, image in images.items():
            if (shown := loss.show(image)) is None:
                raise InpaintError(f"The loss '{name}' has no map to show.")
            yield f"{name} of {title}", shown
    for title, image in images.items() if discriminator else ():
        assert discriminator
        for number, logits in enumerate(discriminator(image, hole)):
            if logits.ndim == 4 and logits[0].numel() > 1:
                critic = f", critic {number + 1}" if number else ""
                yield f"looks fake in {title}{critic}", F.interpolate(logits.sigmoid(), (height, width))


def _discriminator(model: Model, device: torch.device) -> Discriminator | None:
    """That of a training folder or its last/, as it was when the run last saved."""
    folder = model.folder.parent if model.folder and model.folder.name == "last" else model.folder
    if folder is None or not (folder / state.FILE).is_file():
        return None
    saved, tensors = state.read(folder)
    if (part := Recipe.model_validate(saved.recipe).stages[saved.stage].discriminator) is None:
        return None
    discriminator = registry.find("discriminator", part.name).create(**part.options)
    discriminator.load_state_dict(state.part(tensors, "discriminator"))
    return discriminator.to(device).eval()
