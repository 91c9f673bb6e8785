"""Draw the README's picture with the default model: python benchmarks/showcase.py docs/before-after.jpg"""

import sys

import cv2
import numpy as np
from PIL import Image
from skimage import data

import inpaintkit
from inpaintkit.files import channels
from inpaintkit_plugins.datasets import drawing
from inpaintkit_plugins.holes.shapes import Rectangles, Strokes

SIDE = 256


def square(image):
    side = min(image.shape[:2])
    top, left = ((extent - side) // 2 for extent in image.shape[:2])
    pixels = cv2.resize(image[top : top + side, left : left + side], (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return channels.rgb(pixels)


def drawn(draw, seed):
    return np.rint(255 * draw(np.random.default_rng(seed)).clip(0, 1)).astype(np.uint8)


def main(output):
    rng = np.random.default_rng(3)
    rows, columns = np.mgrid[:SIDE, :SIDE]
    cases = [
        ("grass", square(data.grass()[:256, :256]), Rectangles().draw(SIDE, SIDE, rng, None)),
        ("gravel", square(data.gravel()), Strokes().draw(SIDE, SIDE, rng, (0.2, 0.3))),
        ("scratches", square(data.coffee()), (abs(rows - 0.8 * columns - 20) < 4) | (abs(rows + columns - 290) < 3)),
        ("synthetic wood", drawn(drawing.wood, 2), np.hypot((rows - 128) / 1.3, columns - 128) < 48),
        ("synthetic borehole", drawn(drawing.borehole, 2), (columns + rows // 12) % 64 > 45),
    ]
    panels = []
    for title, image, hole in cases:
        caption = np.full((24, SIDE, 3), 255, np.uint8)
        cv2.putText(caption, title, (2, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (60, 60, 60), lineType=cv2.LINE_AA)
        before = np.where(hole[..., None], np.uint8(255), image)
        parts = [
            np.pad(part, ((0, 4), (0, 4), (0, 0)), constant_values=255)
            for part in (caption, before, inpaintkit.inpaint(before, hole))
        ]
        panels.append(np.vstack(parts))
    Image.fromarray(np.hstack(panels)[:-4, :-4]).save(output, quality=90)


if __name__ == "__main__":
    main(sys.argv[1])
