"""Grow a picture to a larger size, with itself in the middle."""

import re
from dataclasses import dataclass

import numpy as np

from inpaintkit import InpaintError
from inpaintkit.interfaces import Fill, FillStep, Plan, ReadOptions, Request
from inpaintkit_plugins.pictures.domain import Picture
from inpaintkit_plugins.textures.canvas import CanvasPlan, known_in, placed


@dataclass(frozen=True)
class ExtendPlan(CanvasPlan):
    def fill(self, values: np.ndarray, step: FillStep) -> Fill:
        # Copies of copies would repeat the same few pieces, so all come from the picture itself.
        return step(self.canvas(values), self.hole, None, ~self.hole)


class Extend(Picture):
    def __init__(self, size: str | tuple[int, int] | None = None) -> None:
        text = size if isinstance(size, str) else "x".join(map(str, size or ()))
        if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[xX]\s*(\d{1,9})\s*", text)):
            raise InpaintError(f"`size` is a width and a height in pixels, such as 2048x1024, not '{size}'.")
        self.shape = int(match[2]), int(match[1])
        if self.shape[0] * self.shape[1] > ReadOptions.max_megapixels * 1e6:
            raise InpaintError(f"`size` {text} is over the limit of {ReadOptions.max_megapixels:g} megapixels.")

    def plan(self, request: Request) -> Plan:
        known = known_in(request)
        (height, width), (tall, wide) = known.shape, self.shape
        if tall < height or wide < width:
            raise InpaintError(f"It is {width}x{height} pixels, and `size` {wide}x{tall} would cut it. Ask for more.")
        corner = (tall - height) // 2, (wide - width) // 2
        return ExtendPlan(~placed(known, corner, self.shape), corner=corner)
