"""Read pictures and their labels as the finder would see them."""

import re
from pathlib import Path

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import MaskFolder, file_names, read, read_labels
from inpaintkit_plugins.wood.conveyor import beside, find_edges
from inpaintkit_plugins.wood.finder.looks import tone_on_belt
from inpaintkit_plugins.wood.finder.network import KINDS
from inpaintkit_plugins.wood.halo import union
from inpaintkit_plugins.wood.tone import grain_direction, resize, resize_mask, rgb_of, scaled, working_scale
from inpaintkit_plugins.wood.training.examples import Board

WORDS = {
    "knot": "knot",
    "crack": "crack|split|check|shake",
    "resin": "resin|pitch|gum",
    "pith": "pith|marrow",
    "wormhole": "worm|insect|pinhole",
    "stain": "stain|quartz|mineral|discolo",
}
"""What a class's name may hold, for each kind. The first that fits counts."""


def kind_number(name: str) -> int:
    return 1 + next((KINDS.index(kind) for kind, words in WORDS.items() if re.search(words, name, re.I)), len(KINDS))


def read_boards(folder: Path, labels: Path | None = None) -> list[Board]:
    """Without `labels`, the pictures show clear wood."""
    pictures = [folder / name for name in file_names(folder)]
    if labels is not None and labels.is_dir():
        masks = MaskFolder(labels)
        claimed = masks.claimed_by(pictures)
        pairs: dict[Path, Path | None] = {
            path: masks.mask_for(path) for path in pictures if path.resolve() not in claimed
        }
    else:
        pairs = dict.fromkeys(pictures, labels)
    if not pairs:
        raise InpaintError(f"{folder} holds no pictures.")
    return [_board(picture, mask) for picture, mask in pairs.items()]


def _board(picture: Path, labels: Path | None) -> Board:
    rgb = rgb_of(read(picture).rasters[0].values)
    whole = rgb.shape[0], rgb.shape[1]
    shape = scaled(whole, working_scale(whole))
    kinds = np.zeros(shape, np.uint8)
    if labels is not None:
        marks = read_labels(labels, picture, whole)
        kinds[resize_mask(marks.hole, shape, 0.2)] = 1 + len(KINDS)
        for name in sorted({region.label for region in marks.regions}):
            named = union([region for region in marks.regions if region.label == name], whole)
            kinds[resize_mask(named, shape, 0.2)] = kind_number(name)
    edges = find_edges(rgb, np.zeros(whole, bool))
    wood = resize_mask(~beside(edges, whole), shape)
    tone, contrast = tone_on_belt(resize(rgb, shape), wood, edges)
    across, down = np.abs(grain_direction(tone, wood))
    if across > down:
        tone, kinds = tone.swapaxes(0, 1), kinds.T
    return Board(tone.astype(np.float16, order="C"), contrast, np.ascontiguousarray(kinds))
