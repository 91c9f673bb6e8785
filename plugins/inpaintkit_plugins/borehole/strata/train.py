"""Train strata's network on synthetic walls.

python -m inpaintkit_plugins.borehole.strata.train TEXTURE... -o weights.safetensors

Half of the walls borrow some detail from one of the TEXTURE pictures.
"""

from pathlib import Path

import click
import cv2
import numpy as np
import torch
from numpy.random import Generator
from safetensors.numpy import save_file

from inpaintkit_plugins.borehole import walls
from inpaintkit_plugins.borehole.sinusoids import find_planes
from inpaintkit_plugins.borehole.strata import network
from inpaintkit_plugins.borehole.strata.log import Log
from inpaintkit_plugins.borehole.strata.stretch import Stretch

HEIGHT, CELLS = 224, 256


def gapped_wall(rng: Generator, textures: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray, bool]:
    """A wall, its gaps, and whether it is a whole circle."""
    width = int(rng.choice([16, 32, 56, 56, 144, 180, 256, 256, 360, 360, 360, 360, 720]))
    drawn = max(width, int(rng.choice([64, 128, 256])))
    if width >= 256 and rng.random() < 0.12:
        wall = walls.fractured_wall(rng, (HEIGHT, drawn)).values
    else:
        wall = walls.varied_wall(rng, (HEIGHT, drawn), textures)
    wall = cv2.resize(wall, (width, HEIGHT), interpolation=cv2.INTER_AREA)
    pads, start = int(rng.choice([2, 4, 4, 4, 6, 8] if width > 32 else [1, 2, 4])), rng.uniform(0, width)
    drift = rng.choice([0, 0, 0.03, 0.2]) * rng.normal() * width / 360
    gaps = walls.pad_gaps((HEIGHT, width), pads, rng.uniform(0.1, 0.58), start, drift)
    if rng.random() < 0.35:
        gaps |= walls.pad_gaps((HEIGHT, width), pads, rng.uniform(0.03, 0.2), start - 0.3 * width / pads, drift)
    if rng.random() < 0.3:  # pads that differ in gain
        pad = ((np.arange(width) - start - drift * np.arange(HEIGHT)[:, None]) * pads // width).astype(int) % pads
        wall = np.asarray(wall + rng.uniform(0, 0.3) * wall.std() * rng.normal(size=pads)[pad], np.float32)
    kept = width if rng.random() < 0.8 else int(width * rng.uniform(0.6, 1))
    return wall[:, :kept], gaps[:, :kept], kept == width


def examples(rng: Generator, textures: list[np.ndarray]) -> list[np.ndarray] | None:
    """Some cells of one wall, with errors in units of linear interpolation's on it. Hard cells are drawn more often."""
    wall, gaps, wraps = gapped_wall(rng, textures)
    if not 0 < gaps.mean() < 0.8:
        return None
    log = Log(wall[..., None], ~gaps, wraps)
    values, known = log.rows(slice(None))
    period = log.width * (1 if wraps else rng.uniform(1, 1.6))
    stretch = Stretch(values, known, wraps, find_planes(values[..., 0], known, period))
    truth, bands = (wall.T - log.mean) / log.unit, stretch.survey.bands[:, :, 0]
    miss = np.abs(truth - bands.sum(axis=2))[~known]
    unit, odds = np.sqrt(np.mean(miss**2)) + 0.02, miss + miss.mean() + 1e-6
    drawn = np.sort(rng.choice(len(odds), CELLS, p=odds / odds.sum()))
    columns, rows = (axis[drawn] for axis in np.nonzero(~known))
    _, (clues, cell_clues, taps, wide_taps) = next(stretch.evidence(columns, rows))
    target, scale = truth[columns, rows] - bands[columns, rows, -1], stretch.survey.scale[columns, rows]
    sized = [part / unit for part in (taps[:, :, 0].swapaxes(0, 1), wide_taps[:, 0], target, scale)]
    return [
        np.asarray(part, np.float16) for part in (clues.swapaxes(0, 1), cell_clues, *sized, odds.mean() / odds[drawn])
    ]


class Soap:
    """Adam along the principal axes of a weight's gradients (Vyas et al., 2024). It needs far fewer steps here."""

    def __init__(self, weights: torch.Tensor) -> None:
        self.weights, self.steps = weights, 0
        self.axes = [torch.eye(side) for side in weights.shape[-2:]]
        self.spreads = [torch.zeros_like(axes) for axes in self.axes]
        self.mean, self.power = torch.zeros_like(weights), torch.zeros_like(weights)

    @torch.no_grad()
    def step(self, gradient: torch.Tensor, rate: float) -> None:
        if self.steps % 4 == 0:
            for spread, rows in zip(self.spreads, (gradient.mT.flatten(0, -2), gradient.flatten(0, -2)), strict=True):
                spread.lerp_(rows.T @ rows, 0.03)
        if self.steps % 40 == 0:
            self.axes = [torch.linalg.eigh(spread.double())[1].float() for spread in self.spreads]
        self.steps += 1
        left, right = self.axes
        self.mean.lerp_(gradient, 0.05)
        self.power.lerp_((left.T @ gradient @ right) ** 2, max(0.02, 1 / self.steps))
        move = (left.T @ self.mean @ right / (self.power.sqrt() + 1e-8)).clip(-1, 1)
        self.weights.mul_(1 - 0.01 * rate).sub_(left @ move @ right.T, alpha=rate)


def fit(data: list[torch.Tensor], steps: int) -> dict[str, np.ndarray]:
    net = {name: torch.randn(shape) / shape[-2] ** 0.5 for name, shape in network.SHAPES.items()}
    net["slot"][1:] = net["slot"][0]
    for name in ("rivals", "share", "gain", "outputs"):
        net[name] *= 0.2
    optimisers = [Soap(weights.requires_grad_()) for weights in net.values()]
    squared = 0.0
    for step in range(1, steps + 1):
        batch = torch.randint(len(data[0]), (512,))
        clues, cell_clues, taps, wide_taps, target, scale, weight = (
            part.index_select(0, batch).float() for part in data
        )
        shares, gains, wide_gains, log_error = network.weigh(net, clues.transpose(0, 1), cell_clues, torch)
        miss = (shares * (gains * taps.transpose(0, 1)).sum(2)).sum(0) + (wide_gains * wide_taps).sum(1) - target
        laplace = log_error + miss.detach().abs() / scale * torch.exp(-log_error.clip(-6, 6))
        loss = (weight * (8 * torch.sqrt(1 + miss**2 / 4) + 0.06 * laplace)).mean()
        for optimiser, gradient in zip(optimisers, torch.autograd.grad(loss, list(net.values())), strict=True):
            optimiser.step(gradient, 6e-3 * min(step / 100, 1 - step / steps))
        squared += (weight * miss.detach() ** 2).mean().item() / 2000
        if step % 2000 == 0:
            click.echo(f"step {step}: squared error {squared:.3f} of linear interpolation's")
            squared = 0.0
    return {name: weights.detach().numpy() for name, weights in net.items()}


@click.command(help=__doc__)
@click.argument("textures", nargs=-1, type=click.Path(exists=True, dir_okay=False))
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True)
@click.option("--walls", "count", default=6000, show_default=True)
@click.option("--steps", default=30_000, show_default=True)
def main(textures: tuple[str, ...], output: Path, count: int, steps: int) -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    pictures = [np.asarray(cv2.imread(path, cv2.IMREAD_GRAYSCALE)) for path in sorted(textures)]
    drawn = (examples(np.random.default_rng([1, number]), pictures) for number in range(count))
    data = [torch.from_numpy(np.concatenate(part)) for part in zip(*filter(None, drawn), strict=True)]
    save_file(fit(data, steps), output, {"version": "1"})


if __name__ == "__main__":
    main()
