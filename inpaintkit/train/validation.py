"""Score a generator on the held-out examples, and draw what it does."""

import csv
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from inpaintkit import metrics
from inpaintkit.files import atomic
from inpaintkit.fill.array import fill_array
from inpaintkit.fill.network import NetworkMethod
from inpaintkit.interfaces import Generator, Needs
from inpaintkit.train.examples import Examples

PICTURED = 8


class _OneOutput(Generator):
    """Shows a stage's output as the image, since the final output means nothing until the last stage."""

    def __init__(self, generator: Generator, output: str) -> None:
        super().__init__()
        self.generator, self.output = generator, output
        for need in Needs.__annotations__:
            setattr(self, need, getattr(generator, need))

    def forward(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        draft = self.generator.draft(self.output, image, hole)
        output = self.generator.compute(self.output, image, hole, draft)[self.output][:, : image.shape[1]]
        return {"image": torch.nn.functional.interpolate(output, image.shape[-2:], mode="bilinear")}


class Validator:
    def __init__(self, examples: Examples, device: torch.device) -> None:
        self.examples, self.device, self.metric = examples.validation(), device, examples.recipe.validation.best
        self.lpips = metrics.Lpips(device) if self.metric == "lpips" else None

    def merit(self, scores: dict[str, float]) -> float:
        """Higher is better."""
        return -scores["lpips"] if self.lpips else scores[self.metric]

    @torch.no_grad()
    def run(self, generator: Generator, output: str, picture: Path) -> dict[str, float]:
        filler = (generator if output == "image" else _OneOutput(generator, output)).eval()
        scores, columns = [], []
        for example in self.examples:
            pixels = (example.truth * 255).round().byte().permute(1, 2, 0).numpy()
            hole, gaps = example.hole[0].bool().numpy(), example.gaps[0].bool().numpy()
            filled = fill_array(NetworkMethod(filler, self.device), pixels, hole, ignore=gaps).image
            fill, truth = (torch.from_numpy(a).permute(2, 0, 1)[None].to(self.device) / 255 for a in (filled, pixels))
            hidden = example.hole[None].to(self.device)
            row = {"psnr": metrics.psnr(fill, truth), "ssim": metrics.ssim(fill, truth)}
            row["grain"] = metrics.grain(fill, truth, hidden)
            scores.append(row | ({"lpips": self.lpips(fill, truth)} if self.lpips else {}))
            columns.append(torch.cat([truth * (1 - hidden), fill, truth], 2)[0])
        sheet = torch.cat(columns[:: max(1, len(columns) // PICTURED)][:PICTURED], 2)
        with atomic.replacing(picture) as scratch:
            Image.fromarray((sheet * 255).round().byte().permute(1, 2, 0).cpu().numpy()).save(scratch, compress_level=1)
        values = {name: torch.cat([row[name].flatten() for row in scores]) for name in scores[0]}
        return {name: float(v.median() if name == "grain" else v.mean()) for name, v in values.items()}


def write_scores(path: Path, rows: list[dict[str, Any]]) -> None:
    with atomic.replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({column: None for row in rows for column in row}))
        writer.writeheader()
        writer.writerows(rows)
