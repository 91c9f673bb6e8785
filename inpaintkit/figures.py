"""Draw what goes on inside a model: its stages, what a loss compares, and where its discriminator sees a fake."""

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

from inpaintkit import atomic, registry
from inpaintkit.bench.entrants import Runner
from inpaintkit.bench.measure import Measured, walk
from inpaintkit.bench.run import find_suites
from inpaintkit.bench.suite import Picture, Selection
from inpaintkit.errors import InpaintError
from inpaintkit.hub import Model, from_pretrained
from inpaintkit.interfaces import Discriminator, Loss
from inpaintkit.train import Recipe, state

INCHES = 2.0


def draw(
    model: str | Path | Model,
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
    path, loaded = Path(output), from_pretrained(model, device=device)
    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise InpaintError(f"{path} should end in .png, .pdf or .svg.")
    if path.exists() and not overwrite:
        raise InpaintError(f"{path} exists. Choose another name, or add --overwrite.")
    (suite,) = find_suites(dataset or (), Selection(limit=limit, **selection))
    shown = {name: registry.find("loss", name).create().to(loaded.device) for name in losses}
    runner, discriminator = Runner(loaded), _discriminator(loaded)
    pictures = [picture for _, picture in islice(walk(Measured(suite)), limit)]
    if not pictures:
        raise InpaintError("There is nothing to draw, for the reasons above.")
    with torch.no_grad():
        rows = [dict(_panels(runner, picture, shown, discriminator)) for picture in pictures]

    titles = max((list(row) for row in rows), key=len)
    figure = Figure(figsize=(INCHES * len(titles), INCHES * len(rows) + 0.3), dpi=128, layout="constrained")
    for line, row in zip(figure.subplots(len(rows), len(titles), squeeze=False), rows, strict=True):
        for axes, title in zip(line, titles, strict=True):
            axes.set_axis_off()
            if row is rows[0]:
                axes.set_title(title, fontsize=10, parse_math=False)
            if title in row:
                pixels = row[title][0].float().clamp(0, 1).permute(1, 2, 0).cpu().numpy()
                axes.imshow(pixels if pixels.shape[2] == 3 else pixels.mean(2), "gray", vmin=0, vmax=1)
    with atomic.replacing(path) as scratch:
        figure.savefig(scratch)
    return path


def _panels(
    runner: Runner, picture: Picture, losses: dict[str, Loss], discriminator: Discriminator | None
) -> Iterator[tuple[str, Tensor]]:
    def tensor(pixels: np.ndarray) -> Tensor:
        return torch.from_numpy(np.atleast_3d(pixels)).permute(2, 0, 1)[None].to(runner.model.device, torch.float32)

    bin = list(picture.holes)[len(picture.holes) // 2]
    truth, fill = tensor(picture.truth) / 255, tensor(runner.fill(picture, bin)[0]) / 255
    hole = tensor(picture.holes[bin] | picture.gaps)
    yield "original", truth
    yield "input", truth.maximum(hole)
    generator, (height, width) = runner.model.generator, picture.gaps.shape
    tall, wide = generator.padded(height), generator.padded(width)
    if tall >= height and wide >= width and generator.channels in (3, None):
        padded = (F.pad(each, (0, wide - width, 0, tall - height), "replicate") for each in (truth * (1 - hole), hole))
        for name, output in generator(*padded).items():
            if name != "image" and output.ndim == 4:
                yield name, F.interpolate(output, (tall, wide))[..., :height, :width]
    yield "fill", fill
    for name, loss in losses.items():
        for title, image in (("original", truth), ("fill", fill)):
            if (shown := loss.show(image)) is None:
                raise InpaintError(f"The loss '{name}' has no map to show.")
            yield f"{name} of {title}", shown
    for title, image in (("original", truth), ("fill", fill)) if discriminator else ():
        assert discriminator
        for number, logits in enumerate(discriminator(image, hole)):
            if logits.ndim == 4 and logits[0].numel() > 1:
                critic = f", critic {number + 1}" if number else ""
                yield f"looks fake in {title}{critic}", F.interpolate(logits.sigmoid(), (height, width))


def _discriminator(model: Model) -> Discriminator | None:
    """That of a training folder, as it was when the run last saved."""
    if model.folder is None or not (model.folder / state.FILE).is_file():
        return None
    saved, tensors = state.read(model.folder)
    if (part := Recipe.model_validate(saved.recipe).stages[saved.stage].discriminator) is None:
        return None
    discriminator = registry.find("discriminator", part.name).create(**part.options)
    discriminator.load_state_dict(state.part(tensors, "discriminator"))
    return discriminator.to(model.device).eval()
