"""weave: copy the picture's own texture into the hole, and learn only what copying cannot do."""

from collections.abc import Iterator

import torch
import torch.nn.functional as F
from torch import Tensor

from inpaintkit.interfaces import Generator
from inpaintkit_plugins.patches.weave.finish import Finish
from inpaintkit_plugins.patches.weave.planes import halve
from inpaintkit_plugins.patches.weave.restraint import restrained
from inpaintkit_plugins.patches.weave.synthesis import Drafts, synthesise

FULL_SIZE_DRAFTS = 5
FINISH_MARGIN = 8  # known pixels that the finish sees around the hole
FINISH_PIXELS, BAND_OVERLAP = 1 << 20, 64  # it works in bands, to bound its memory


class Weave(Generator):
    """Outputs: "image", "uncertainty", and for training "interval" (the first two)."""

    multiple = Finish.multiple
    context = 40
    window = 2048
    channels = None

    def __init__(self, width: int = 16) -> None:
        super().__init__()
        self.finish = Finish(width)

    def forward(self, image: Tensor, hole: Tensor) -> dict[str, Tensor]:
        fill, uncertainty = image.clone(), torch.zeros_like(hole)
        for one in (slice(index, index + 1) for index in range(len(image))):
            if not hole[one].any() or hole[one].all():
                continue
            drafts = _drafts(image[one], hole[one])
            rows, columns = (self._extent(hole[one][0, 0].amax(axis)) for axis in (1, 0))
            for seen, kept in self._bands(rows, columns):
                near = Drafts(*(_crop(maps, seen, columns, n >= FULL_SIZE_DRAFTS) for n, maps in enumerate(drafts)))
                finished, error = self._finished(image[one, :, seen, columns], hole[one, :, seen, columns], near)
                inner = slice(kept.start - seen.start, kept.stop - seen.start)
                fill[one, :, kept, columns] = finished[:, :, inner]
                uncertainty[one, :, kept, columns] = error[:, :, inner]
        return {"image": fill, "uncertainty": uncertainty}

    def _finished(self, image: Tensor, hole: Tensor, drafts: Drafts) -> tuple[Tensor, Tensor]:
        fill, uncertainty = self.finish(image, hole, drafts)
        return restrained(fill, image, hole, drafts), uncertainty

    def _extent(self, has_hole: Tensor) -> slice:
        first, last = has_hole.nonzero()[[0, -1], 0].tolist()
        start, stop = max(first - FINISH_MARGIN, 0), min(last + 1 + FINISH_MARGIN, len(has_hole))
        return slice(start - start % self.multiple, stop + -stop % self.multiple)

    def _bands(self, rows: slice, columns: slice) -> Iterator[tuple[slice, slice]]:
        """The rows that the finish sees at once, and those of them that are kept."""
        step = self.multiple * max(1, FINISH_PIXELS // (columns.stop - columns.start) // self.multiple)
        for top in range(rows.start, rows.stop, step):
            seen = slice(max(top - BAND_OVERLAP, rows.start), min(top + step + BAND_OVERLAP, rows.stop))
            yield seen, slice(top, min(top + step, rows.stop))

    def draft(self, output: str, image: Tensor, hole: Tensor) -> Tensor:
        stacks = [
            torch.cat([F.interpolate(maps, image.shape[-2:]) for maps in _drafts(*pair)], 1)
            for pair in zip(image.split(1), hole.split(1), strict=True)
        ]
        return torch.cat(stacks)

    def compute(self, output: str, image: Tensor, hole: Tensor, draft: Tensor | None = None) -> dict[str, Tensor]:
        channels = image.shape[1]
        draft = self.draft(output, image, hole) if draft is None else draft
        parts = draft.split([*[channels] * 4, 1, *[channels] * 3, 3, 1, 1], 1)
        drafts = Drafts(*parts[:FULL_SIZE_DRAFTS], *map(halve, parts[FULL_SIZE_DRAFTS:]))
        fill, uncertainty = self._finished(image, hole, drafts)
        return {"image": fill, "interval": torch.cat([fill.detach(), uncertainty], 1)}

    def target(self, output: str, truth: Tensor, size: tuple[int, int]) -> Tensor:
        return F.pad(truth, (0, 0, 0, 0, 0, 1)) if output == "interval" else truth


def _drafts(image: Tensor, hole: Tensor) -> Drafts:
    drafts = synthesise(image[0].detach().float().cpu().numpy(), hole[0, 0].cpu().numpy() > 0)
    return Drafts(*(maps[None].to(image.device) for maps in drafts))


def _crop(maps: Tensor, rows: slice, columns: slice, half_size: bool) -> Tensor:
    step = 1 + half_size
    return maps[..., rows.start // step : rows.stop // step, columns.start // step : columns.stop // step]
