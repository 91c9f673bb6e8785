"""Fill a hole with small patches of the same picture, coarse to fine, after Wexler, Shechtman and Irani (2007)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inpaintkit_plugins.patches.layout.changes import Changes
from inpaintkit_plugins.patches.layout.grid import PatchGrid
from inpaintkit_plugins.patches.layout.pyramid import COLOURS, Level
from inpaintkit_plugins.patches.layout.search import Search
from inpaintkit_plugins.patches.planes import enlarge

FINE_PATCHES, COARSE_PATCHES = (8, 4), (6, 2)  # side and stride; fine is full and half size
GUIDE_PULL = 0.3  # the top levels' searches start this share of the way from the guess back to the first guess
WINDOW, EXPECTED_WINDOW = 0.35, 0.5


class Layout(NamedTuple):
    scale: int
    grid: PatchGrid
    features: np.ndarray
    expected: np.ndarray | None
    """The colours, as the mean of each patch's likely sources."""


def lay_out(
    levels: list[Level], changes: Changes | None = None, *, expect: bool = False, guided: bool = False, rounds: int = 3
) -> Iterator[Layout]:
    """The layout at each of a pyramid's `levels`, from the coarsest, which gets the most `rounds`.

    With `changes`, it copies along the picture's run. If the first guess is `guided`, its colours stay. `expect`
    applies from quarter size on.
    """
    above: Layout | None = None
    for rank, level in enumerate(reversed(levels)):
        scale = level.scale
        grid = PatchGrid(*level.masks(), *(FINE_PATCHES if scale == 2 else COARSE_PATCHES))
        # The top levels lay the hole out. Below them, the first guess would only wash out what they found.
        laying_out = rank == 0 or (rank == 1 and scale > 4)
        search, first = Search(grid, scale, changes, rim_only=not laying_out), grid.flatten(level.features)
        guess = first.copy()
        held = COLOURS if guided else 0
        if above:
            grid.inherit(above.grid)
            start = grid.flatten(enlarge(above.features, grid.shape))
            guess += (start - first) * (grid.hole.ravel() * np.float32(1 - GUIDE_PULL * (rank == 1)))
            grid.retone(guess[:COLOURS])
            vote(grid, guess)[:held] = first[:held]
        for _ in range(rounds if rank == 0 else laying_out):
            search.explore(guess)
            vote(grid, guess)[:held] = first[:held]
            guess += GUIDE_PULL * (first - guess)
        expected = search.explore(guess, expect=expect and scale <= 4)
        vote(grid, guess)[:held] = first[:held]
        if scale <= 4 or not laying_out:
            search.refine(guess)
            vote(grid, guess)[:held] = first[:held]
        if expected is not None:
            expected = grid.unflatten(
                grid.paint(guess[:COLOURS].copy(), expected, grid.authority[:, None], EXPECTED_WINDOW)
            )
        yield (above := Layout(scale, grid, grid.unflatten(guess), expected))


def vote(grid: PatchGrid, guess: np.ndarray) -> np.ndarray:
    """Replace the guess, in place, with what its patches copy."""
    patches, weights = grid.copies(guess)
    patches[:, : grid.tones.shape[1]] += grid.tones[..., None]
    return grid.paint(guess, patches, weights, WINDOW)
