"""Find each patch a better source.

Candidates come from the patch's own shift, from its neighbours' (as in PatchMatch, but all at once), and from one
matrix product against a pool of sources nearby. One cost then chooses among them.
"""

from collections.abc import Iterator
from functools import cached_property

import torch
from torch import Tensor

from inpaintkit_plugins.weave.patches import TONE, PatchGrid

FORGIVEN = 0.8  # share of a squared colour offset that costs nothing, since copying corrects it
COST_FLOOR = 0.02  # among exact matches, the nearer and cleaner source still wins
NEARNESS = 0.8 / 256  # extra cost per pixel of distance, at full size
MISSING_COST = 15.0
MISSING_SLACK = 0.25  # a source may be this much less known than the cleanest tenth
POOL, GROUP = 768, 16
TILE = 256  # patches within a square of this side, at full size, share a pool
SOFTNESS = 0.2  # sources within this share of the best cost count towards the expected patch
CHUNK = 1 << 19  # candidate values compared at once: enough to stay in the cache

NEIGHBOURS = ((0, 1, 0, -1, 2, -2), (1, 0, -1, 0, 2, -2))  # rows and columns on the grid: four adjacent, two further


class Search:
    def __init__(self, grid: PatchGrid, scale: int, colours: int, *, rim_only: bool = True) -> None:
        """One pixel of `grid` is `scale` at full size. The first `colours` channels may differ in tone.

        With `rim_only`, patches that see no known pixel get no pool, and follow their neighbours.
        """
        self.grid, self.scale, self.colours, self.rim_only = grid, scale, colours, rim_only
        steps = torch.tensor(NEIGHBOURS, device=grid.device)
        self.neighbours, self.nudges = grid.neighbours(steps), steps[0, :4] * grid.width + steps[1, :4]
        sample = grid.unflatten(grid.missing)[0].flatten()[:: 1 + 2 * (grid.missing.numel() // 2000)]
        self.cleanest = float(sample.kthvalue(1 + len(sample) // 10).values)

    @cached_property
    def pools(self) -> list[tuple[Tensor, Tensor]]:
        return list(self._pools())

    def refine(self, guess: Tensor) -> None:
        """Try a pixel's move, and the shifts of neighbours near and far."""
        self._choose(guess, self._borrowed(), self.grid.source[:, None] + self.nudges)

    def explore(self, guess: Tensor, *, expect: bool = False) -> Tensor | None:
        """Try the best of each patch's pool. With `expect`, return each patch's mean over its likely sources."""
        grid = self.grid
        proposals = self._borrowed()
        expected = grid.read(guess[: self.colours], grid.source) if expect else None
        for members, pool in self.pools:
            targets, sources = (self._centred(grid.read(guess, places)) for places in (grid.at[members], pool))
            distances = self._distances(members, targets, pool, sources)
            # Two steps, because a minimum is many times faster to take than its position.
            grouped = distances.view(len(members), GROUP, -1)
            least, groups = grouped.amin(1).topk(2, largest=False)
            places = grouped.gather(2, groups[:, None].expand(-1, GROUP, -1)).argmin(1) * grouped.shape[2] + groups
            proposals[members, 4:] = pool[places]
            if expected is not None:
                temperature = SOFTNESS * grid.cost[members, None]
                weights = distances.sub_(least[:, :1]).div_(-temperature).clamp_min_(-20).exp_()
                mean = weights @ grid.read(guess[: self.colours], pool).flatten(1) / weights.sum(1, keepdim=True)
                expected[members] = mean.view(len(members), self.colours, -1)
        self._choose(guess, proposals)
        return None if expected is None else expected + grid.tones_for(guess[: self.colours], expected)[..., None]

    def _borrowed(self) -> Tensor:
        return self.grid.at[:, None] + (self.grid.source - self.grid.at).take(self.neighbours)

    def _choose(self, guess: Tensor, *candidates: Tensor) -> None:
        grid = self.grid
        places = torch.cat([grid.source[:, None], *candidates], 1)
        places.clamp_(0, grid.last_place)
        rows = max(1, CHUNK // (places.shape[1] * len(guess) * grid.side**2))
        parts = zip(places.split(rows), grid.at.split(rows), grid.trust.split(rows), strict=True)
        mismatch, offsets = map(torch.cat, zip(*(self._compare(guess, *part) for part in parts), strict=True))
        down, across = grid.offsets(places)
        distance, missing = torch.hypot(down.float(), across.float()), grid.missing.take(places)
        cost = (mismatch + COST_FLOOR) * (1 + NEARNESS * self.scale * distance) * (1 + MISSING_COST * missing) + missing
        # A patch matches the guess in its own place perfectly, and would keep it smooth for ever.
        barred = (missing - self.cleanest - MISSING_SLACK).clamp_min_(0) + (distance == 0)
        grid.cost, best = (cost * (1 + 1000 * barred)).min(1)
        chosen = torch.arange(grid.count, device=grid.device), best
        grid.source, grid.tones = places[chosen], offsets[chosen] * -TONE

    def _compare(self, guess: Tensor, places: Tensor, at: Tensor, trust: Tensor) -> tuple[Tensor, Tensor]:
        """Each candidate's weighted squared difference from its target, and its mean difference in each colour."""
        gap = self.grid.read(guess, places).sub_(self.grid.read(guess, at)[:, None])
        rows, shape = gap.flatten(1, 2).mT, gap.shape[:3]
        offset = torch.bmm(trust[:, None], rows).view(shape)[..., : self.colours]
        squares = torch.bmm(trust[:, None], rows.square_()).view(shape).sum(2)
        return squares.sub_(offset.square().sum(2), alpha=FORGIVEN).clamp_min_(0), offset

    def _pools(self) -> Iterator[tuple[Tensor, Tensor]]:
        """Groups of patches, each with the clean sources nearest to it. Their number keeps the work linear."""
        grid, tile = self.grid, max(TILE // self.scale, 48)
        clean = (grid.missing[: grid.last_place] <= min(self.cleanest + 1e-4, 1 - 1e-4)).nonzero()[:, 0]
        members = (grid.missing.take(grid.at) < (1 if self.rim_only else 2)).nonzero()[:, 0]
        if not len(clean) or not len(members):
            return
        tiles = [max(1, round(side / tile)) for side in grid.shape]
        clean = _evenly(clean, POOL * tiles[0] * tiles[1])
        position = torch.stack([clean // grid.width, clean % grid.width]).float()
        corner = grid.corners[:, members]
        keys = corner[0] * tiles[0] // grid.height * tiles[1] + corner[1] * tiles[1] // grid.width
        for group in members[keys.argsort(stable=True)].split(keys.bincount().tolist()):
            if len(group) and len(clean) > POOL:
                centre = grid.corners[:, group].float().mean(1, keepdim=True)
                yield group, clean[(position - centre).square_().sum(0).topk(POOL, largest=False, sorted=False).indices]
            elif len(group):
                yield group, clean

    def _centred(self, patches: Tensor) -> Tensor:
        colours = patches[:, : self.colours]
        colours -= colours.mean(2, keepdim=True) * (1 - (1 - FORGIVEN) ** 0.5)
        return patches

    def _distances(self, members: Tensor, targets: Tensor, pool: Tensor, sources: Tensor) -> Tensor:
        """Nearly the cost of every pair, less a constant for each target, as one matrix product."""
        grid = self.grid
        trust, cost = grid.trust[members], grid.cost[members, None].clamp_max(10)
        here = grid.corners[:, members].T.float()
        there = torch.stack([pool // grid.width, pool % grid.width], 1) - here[0]
        pull = cost * NEARNESS * self.scale**2 / 160  # distance counts squared here; the two agree at 160 pixels
        queries = [(targets * (-2 * trust[:, None])).flatten(1), trust, -2 * pull * (here - here[0]), pull, cost]
        keys = [
            sources.flatten(1),
            sources.square().sum(1),
            there,
            there.square().sum(1, keepdim=True),
            MISSING_COST * grid.missing[pool, None],
        ]
        return torch.cat(queries, 1) @ torch.cat(keys, 1).T


def _evenly(places: Tensor, most: int) -> Tensor:
    """At most `most` of `places`, spread evenly; repeated where too few, so that they fill whole groups."""
    count = max(2, -(-min(len(places), most) // GROUP)) * GROUP
    return places[torch.arange(count, device=places.device) * len(places) // count]
