"""A grid of overlapping patches over the hole at one scale, each with the place that it copies from.

Pictures are padded and flattened to (C, pixels), so a place is one integer and a shift is an addition. Only setting
up looks at the whole picture; matching and voting touch the hole alone.
"""

import math
from functools import cache, lru_cache

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

GUESS_TRUST = 0.1  # weight of a guessed pixel at the rim, against a known one
TRUST_DECAY = 1.3  # it falls by this factor with each pixel of depth
TONE = 0.9  # share of a source's colour offset that is corrected when it is copied


class PatchGrid:
    def __init__(self, known: np.ndarray, side: int, stride: int, ring: int, device: torch.device) -> None:
        """Patches of `side` pixels, every `stride`, over the hole and `ring` known pixels around it."""
        self.side, self.stride, self.device, self.shape = side, stride, device, known.shape
        self.padding = (side, side + -known.shape[1] % stride, side, side + -known.shape[0] % stride)
        hole, known = (
            cv2.copyMakeBorder(mask.view(np.uint8), *self.padding[2:], *self.padding[:2], cv2.BORDER_CONSTANT)
            for mask in (~known, known)
        )
        self.hole, (self.height, self.width) = hole.view(bool), known.shape
        self.last_place = (self.height - side) * self.width - side

        painted = cv2.dilate(hole, np.ones((2 * ring + 1,) * 2, np.uint8))
        self.occupied = cv2.dilate(painted, np.ones((side, side), np.uint8), anchor=(0, 0))[::stride, ::stride].copy()
        rows, columns = np.nonzero(self.occupied)
        self.count, self.cells = len(rows), self.tensor(np.stack([rows, columns]))
        self.corners = self.cells * stride
        self.at = self.corners[0] * self.width + self.corners[1]
        self.number = torch.full(self.occupied.shape, -1, device=device)
        self.number[self.cells[0], self.cells[1]] = torch.arange(self.count, device=device)
        self._find_voters(painted)

        self.known = self.tensor(known).float().view(1, -1)
        self.depth = self.tensor(cv2.distanceTransform(1 - known, cv2.DIST_L2, 3)).view(1, -1)
        self.missing = 1 - self.tensor(
            cv2.boxFilter(known, cv2.CV_32F, (side, side), anchor=(0, 0), borderType=cv2.BORDER_CONSTANT)
        ).view(-1)
        """For each place, the share of the patch there that is not known."""
        guessed = (
            (1 - self.depth).clamp_min_(-24).mul_(math.log(TRUST_DECAY)).exp_().mul_(self.tensor(hole).view(1, -1))
        )
        trust = self.read(self.known.add(guessed, alpha=GUESS_TRUST), self.at)[:, 0].add_(1e-12)
        self.authority = trust.mean(1)
        self.trust = trust / trust.sum(1, keepdim=True)

        self.source = self.at.clone()
        self.cost = torch.full((self.count,), 0.3, device=device)
        self.tones = torch.zeros(self.count, 0, device=device)
        """For each patch and colour, what to add to its source so that it joins what it replaces."""

    def _find_voters(self, painted: np.ndarray) -> None:
        """For each pixel to paint, the patches over it (`voters`) and its place within each (`within`)."""
        places = np.flatnonzero(painted.view(bool))
        rows, columns = np.divmod(places.astype(np.int32), np.int32(self.width))
        (down, dy), (across, dx) = (np.divmod(line, np.int32(self.stride)) for line in (rows, columns))
        up, back = np.indices((self.side // self.stride,) * 2).reshape(2, -1, 1)
        cells = down * self.number.shape[1] + across - (up * self.number.shape[1] + back)
        self.painted = self.tensor(places)
        self.voters = self.number.take(self.tensor(cells))
        self.within = self.tensor(dy * self.side + dx + (up * self.side + back) * self.stride)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def flatten(self, image: Tensor) -> Tensor:
        return F.pad(image, self.padding, "replicate").flatten(1)

    def unflatten(self, flat: Tensor) -> Tensor:
        image = flat.view(-1, self.height, self.width)
        return image[:, self.side : self.side + self.shape[0], self.side : self.side + self.shape[1]]

    def read(self, flat: Tensor, places: Tensor) -> Tensor:
        """The patches at `places`, as (*places.shape, C, side * side)."""
        starts = places[..., None] + _row_starts(*flat.shape, self.side, self.width, self.device)
        rows = flat.view(-1).unfold(0, self.side, 1).index_select(0, starts.view(-1))
        return rows.view(*places.shape, len(flat), -1)

    def neighbours(self, steps: Tensor) -> Tensor:
        """The patches that lie (2, n) `steps` away on the grid; a patch stands in for a neighbour that it lacks."""
        across = self.number.shape[1]
        cells = (self.cells[0] * across + self.cells[1])[:, None] + (steps[0] * across + steps[1])
        found = self.number.take(cells.clamp_(0, self.number.numel() - 1))
        return torch.where(found < 0, torch.arange(self.count, device=self.device)[:, None], found)

    def inherit(self, coarse: "PatchGrid") -> None:
        """Take twice the shift of the nearest patch of the grid at half this scale."""
        _, labels = cv2.distanceTransformWithLabels(1 - coarse.occupied, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
        cells = (((self.corners - self.side / 2) / 2 + coarse.side / 2) / coarse.stride).round().long()
        parent = self.tensor(labels)[cells[0].clamp(0, len(labels) - 1), cells[1].clamp(0, labels.shape[1] - 1)] - 1
        down, across = coarse.offsets(coarse.source[:, None])
        self.source = (self.at + 2 * (down * self.width + across)[parent, 0]).clamp(0, self.last_place)
        self.cost = coarse.cost[parent]

    def offsets(self, places: Tensor) -> tuple[Tensor, Tensor]:
        """How many rows and columns each patch lies from its (patches, n) `places`."""
        rows = places.div(self.width, rounding_mode="trunc")
        return rows - self.corners[0, :, None], places - rows * self.width - self.corners[1, :, None]

    def retone(self, flat: Tensor) -> None:
        self.tones = self.tones_for(flat, self.read(flat, self.source))

    def tones_for(self, flat: Tensor, patches: Tensor) -> Tensor:
        return TONE * torch.bmm(self.trust[:, None], self.read(flat, self.at).sub_(patches).mT)[:, 0]

    def votes(self, flat: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """For the patches over each painted pixel: what they copy, (C, voters, pixels); their tone; their weight."""
        places = (self.source - self.at).take(self.voters).add_(self.painted)
        weights = (self.authority / self.cost).take(self.voters) * (self.known.take(places) + 0.01)
        return pick(flat, places), pick(self.tones.T.contiguous(), self.voters), weights

    def spread(self, patches: Tensor, window: float) -> Tensor:
        """Blend (patches, C, pixels) into (C, painted pixels)."""
        values = pick(patches.transpose(0, 1).flatten(1), self.voters * self.side**2 + self.within)
        return self.blend(values, self.authority.take(self.voters), window)

    def blend(self, values: Tensor, weights: Tensor, window: float) -> Tensor:
        """A narrow `window` leaves each pixel to the patch in whose middle it lies; a wide one averages them all."""
        weights = weights * _bell(self.side, window, self.device).take(self.within)
        return (values * weights).sum(1) / weights.sum(0).clamp_min_(1e-36)

    def paint(self, flat: Tensor, values: Tensor) -> Tensor:
        return flat.scatter_(1, self.painted.expand(len(flat), -1), values)


def pick(flat: Tensor, places: Tensor) -> Tensor:
    return flat.gather(1, places.view(1, -1).expand(len(flat), -1)).view(len(flat), *places.shape)


@lru_cache(16)
def _row_starts(channels: int, pixels: int, side: int, width: int, device: torch.device) -> Tensor:
    return (torch.arange(channels, device=device)[:, None] * pixels + torch.arange(side, device=device) * width).view(
        -1
    )


@cache
def _bell(side: int, window: float, device: torch.device) -> Tensor:
    line = torch.exp(-(((torch.arange(side, device=device) - (side - 1) / 2) / (window * side)) ** 2) / 2)
    return (line[:, None] * line).view(-1)
