"""Find each patch a better place to copy from.

Candidates come from the patch's own shift, from its neighbours' (as in PatchMatch, but all at once), and from one
matrix product against a pool of sources nearby. One cost then chooses among them.
"""

from functools import cached_property

import numpy as np

from inpaintkit_plugins.compiled import compiled
from inpaintkit_plugins.patches.layout.changes import Changes
from inpaintkit_plugins.patches.layout.grid import TONE, PatchGrid
from inpaintkit_plugins.patches.layout.pyramid import COLOURS

FORGIVEN = 0.8  # share of a squared colour offset that costs nothing, since copying corrects it
COST_FLOOR = 0.02  # among exact matches, the nearer and cleaner source still wins
NEARNESS = 0.8 / 256  # extra cost per pixel of distance, at full size
BARRED_COST = 15.0
BARRED_SLACK = 0.25  # a source may be this much more barred than the cleanest tenth
POOL = 768
TILE = 256  # patches within a square of this side, at full size, share a pool
SOFTNESS = 0.2  # sources within this share of the best cost count towards the expected patch

NEIGHBOURS = np.array([(0, 1, 0, -1, 2, -2), (1, 0, -1, 0, 2, -2)])  # on the grid: four adjacent, two further


class Search:
    def __init__(self, grid: PatchGrid, scale: int, changes: Changes | None = None, *, rim_only: bool = True) -> None:
        """One pixel of `grid` is `scale` at full size.

        With `rim_only`, patches that see no known pixel get no pool, and follow their neighbours.
        """
        self.grid, self.scale, self.changes, self.rim_only = grid, scale, changes, rim_only
        self.neighbours, self.nudges = grid.neighbours(NEIGHBOURS), NEIGHBOURS[0, :4] * grid.width + NEIGHBOURS[1, :4]
        cleanest = np.sort(grid.unflatten(grid.barred).ravel()[:: grid.barred.size // 1000 | 1])
        # Sources may be few, as where a picture is extended.
        self.cleanest = float(cleanest[np.count_nonzero(cleanest < 1) // 10])

    def refine(self, guess: np.ndarray) -> None:
        """Try a pixel's move, and the shifts of neighbours near and far."""
        self._choose(guess, self._borrowed(), self.grid.origin[:, None] + self.nudges)

    def explore(self, guess: np.ndarray, *, expect: bool = False) -> np.ndarray | None:
        """Try the best of each patch's pool. With `expect`, return each patch's mean over its likely sources."""
        grid, colours = self.grid, guess[:COLOURS]
        proposals = self._borrowed()
        expected = grid.read(colours, grid.origin) if expect else None
        for members, pool in self.pools:
            distances = self._distances(guess, members, pool)
            if expected is not None:
                excess = distances - distances.min(1, keepdims=True)
                weights = np.exp(np.maximum(excess / (-SOFTNESS * grid.cost[members, None]), -20))
                mean = weights @ grid.read(colours, pool).reshape(len(pool), -1) / weights.sum(1, keepdims=True)
                expected[members] = mean.reshape(len(members), COLOURS, -1)
            for column in 4, 5:
                best = distances.argmin(1)
                proposals[members, column], distances[np.arange(len(best)), best] = pool[best], np.inf
        self._choose(guess, proposals)
        return None if expected is None else expected + grid.tones_for(colours, expected)[..., None]

    def _borrowed(self) -> np.ndarray:
        return self.grid.at[:, None] + (self.grid.origin - self.grid.at)[self.neighbours]

    def _choose(self, guess: np.ndarray, *candidates: np.ndarray) -> None:
        grid = self.grid
        places = np.clip(np.hstack([grid.origin[:, None], *candidates]), 0, grid.last_place)
        mismatch = np.zeros(places.shape, np.float32)
        offsets = np.zeros((*places.shape, min(len(guess), COLOURS)), np.float32)
        _compare(guess, grid.at, places, grid.within, grid.trust, mismatch, offsets)
        down, across = (np.divmod(places, grid.width) - grid.corners[..., None]).astype(np.float32)
        distance, barred = np.sqrt(down * down + across * across), grid.barred[places]
        cost = (mismatch + COST_FLOOR) * (1 + NEARNESS * self.scale * distance) * (1 + BARRED_COST * barred) + barred
        # A patch matches the guess in its own place perfectly, and would keep it smooth for ever.
        cost *= 1 + 1000 * (np.maximum(barred - self.cleanest - BARRED_SLACK, 0) + (distance == 0))
        steered = cost * self.changes.under(down, across, self.scale) if self.changes else cost
        chosen = np.arange(grid.count), steered.argmin(1)
        grid.origin, grid.cost, grid.tones = places[chosen], cost[chosen], offsets[chosen] * -TONE

    @cached_property
    def pools(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Groups of patches, each with the clean sources nearest to it. Their number keeps the work linear."""
        grid, tile = self.grid, max(TILE // self.scale, 48)
        clean = np.flatnonzero(grid.barred[: grid.last_place] <= min(self.cleanest + 1e-4, 1 - 1e-4))
        members = np.flatnonzero(grid.authority > 1 / grid.side**2) if self.rim_only else np.arange(grid.count)
        if not len(clean) or not len(members):
            return []
        tiles = [max(1, round(side / tile)) for side in grid.shape]
        count = min(len(clean), POOL * tiles[0] * tiles[1])
        clean = clean[np.arange(count) * len(clean) // count]
        position, corner = np.array(np.divmod(clean, grid.width), np.float32), grid.corners[:, members]
        keys = corner[0] * tiles[0] // grid.height * tiles[1] + corner[1] * tiles[1] // grid.width
        pools = []
        for group in (members[keys == key] for key in np.flatnonzero(np.bincount(keys))):
            apart = np.square(position - grid.corners[:, group].mean(1, keepdims=True, dtype=np.float32)).sum(0)
            pools.append((group, clean[apart.argpartition(POOL)[:POOL]] if count > POOL else clean))
        return pools

    def _distances(self, guess: np.ndarray, members: np.ndarray, pool: np.ndarray) -> np.ndarray:
        """Nearly the cost of every pair, less a constant for each target, as one matrix product."""
        grid = self.grid
        targets, sources = (_centred(grid.read(guess, places)) for places in (grid.at[members], pool))
        trust, cost = grid.trust[members], np.minimum(grid.cost[members, None], 10)
        here = (grid.corners[:, members].T - grid.corners[:, members[0]]).astype(np.float32)
        there = (np.transpose(np.divmod(pool, grid.width)) - grid.corners[:, members[0]]).astype(np.float32)
        pull = cost * (NEARNESS * self.scale**2 / 160)  # distance counts squared here; the two agree at 160 pixels
        queries = [(targets * (-2 * trust[:, None])).reshape(len(members), -1), trust, -2 * pull * here, pull, cost]
        keys = [
            sources.reshape(len(pool), -1),
            np.einsum("ncp,ncp->np", sources, sources),
            there,
            np.square(there).sum(1, keepdims=True),
            BARRED_COST * grid.barred[pool, None],
        ]
        return np.hstack(queries) @ np.hstack(keys).T


def _centred(patches: np.ndarray) -> np.ndarray:
    share = np.full((patches.shape[2], 1), (1 - (1 - FORGIVEN) ** 0.5) / patches.shape[2], np.float32)
    means = (patches.reshape(-1, len(share)) @ share).reshape(len(patches), -1, 1)
    means[:, COLOURS:] = 0
    patches -= means
    return patches


@compiled
def _compare(
    guess: np.ndarray,
    at: np.ndarray,
    places: np.ndarray,
    within: np.ndarray,
    trust: np.ndarray,
    mismatch: np.ndarray,
    offsets: np.ndarray,
) -> None:
    """Each candidate's weighted squared difference from its target, and its mean difference in each colour."""
    for patch in range(len(at)):
        for option in range(places.shape[1]):
            twin = 0
            while places[patch, twin] != places[patch, option]:
                twin += 1
            if twin < option:
                mismatch[patch, option] = 1e6
                continue
            total = np.float32(0)
            for channel in range(len(guess)):
                ours, theirs = guess[channel, at[patch] :], guess[channel, places[patch, option] :]
                offset = squares = np.float32(0)
                for pixel in range(len(within)):
                    gap = theirs[np.uint64(within[pixel])] - ours[np.uint64(within[pixel])]
                    offset += trust[patch, pixel] * gap
                    squares += trust[patch, pixel] * gap * gap
                total += squares
                if channel < offsets.shape[2]:
                    offsets[patch, option, channel] = offset
                    total -= np.float32(FORGIVEN) * offset * offset
            mismatch[patch, option] = max(total, 0)
