"""Score a generator on the held-out examples, and draw what it does."""

import csv
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from inpaintkit.files import atomic
from inpaintkit.fill.array import fill_array
from inpaintkit.fill.network import NetworkMethod
from inpaintkit.interfaces import Generator, Needs
from inpaintkit.scores import Scorer, cases_of, mean, merit
from inpaintkit.train.examples import Examples
from inpaintkit.train.recipe import validating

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
        outputs = self.generator.compute(self.output, image, hole, draft)
        # An output that only the training pass has, such as a velocity, is no picture.
        output = outputs[self.output if self.output in outputs else "image"][:, : image.shape[1]]
        return {"image": torch.nn.functional.interpolate(output, image.shape[-2:], mode="bilinear")}


class Validator:
    def __init__(self, examples: Examples, device: torch.device) -> None:
        self.examples, self.device, best = examples.validation(), device, examples.recipe.validation.best
        self.scorer = Scorer(dict.fromkeys([best, *validating()]), str(device))
        self.scores = [metric.scores[0] for metric in self.scorer.metrics]

    def merit(self, scores: dict[str, float]) -> float:
        """Higher is better."""
        return float(merit(self.scores[0], np.array(scores.get(self.scores[0].key, np.nan))))

    def run(self, generator: Generator, output: str, picture: Path) -> dict[str, float]:
        method = NetworkMethod((generator if output == "image" else _OneOutput(generator, output)).eval(), self.device)
        cases = []
        for example in self.examples:
            truth = (example.truth * 255).round().byte().permute(1, 2, 0).numpy()
            hole, gaps = example.hole[0].bool().numpy(), example.gaps[0].bool().numpy()
            cases += cases_of(truth, gaps, [(fill_array(method, truth, hole, ignore=gaps).image, hole)])
        shown = cases[:: max(1, len(cases) // PICTURED)][:PICTURED]
        sheet = np.hstack([np.vstack([case.truth * ~case.hole[..., None], case.fill, case.truth]) for case in shown])
        with atomic.replacing(picture) as scratch:
            Image.fromarray(sheet).save(scratch, compress_level=1)
        columns = self.scorer(cases)
        means = {score.key: mean(score, columns[score.key]) for score in self.scores}
        return {key: value for key, value in means.items() if np.isfinite(value)}


def write_scores(path: Path, rows: list[dict[str, Any]]) -> None:
    with atomic.replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({column: None for row in rows for column in row}))
        writer.writeheader()
        writer.writerows(rows)
