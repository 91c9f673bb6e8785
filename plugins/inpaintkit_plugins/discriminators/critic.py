"""What the papers' discriminators share."""

import cv2
import numpy as np
import torch
from torch import Tensor

from inpaintkit.interfaces import Discriminator
from inpaintkit_plugins.layers.ops import fine_detail, known_statistics


class Critic(Discriminator):
    """Sees the picture in [-1, 1], as in the papers.

    `detail` is our departure: it sees only the fine detail, relative to that of the known pixels, so that faint grain
    counts as much as bold. It learns to spot a blur several times sooner, and leaves colour to the other losses.
    """

    def __init__(self, detail: bool) -> None:
        super().__init__()
        self.detail = detail

    def judge(self, picture: Tensor, hole: Tensor) -> list[Tensor]:
        raise NotImplementedError

    def forward(self, image: Tensor, hole: Tensor) -> list[Tensor]:
        if self.detail:
            fine = fine_detail(image, 5)
            picture = torch.asinh(4 * fine / known_statistics(fine.detach(), hole)[1])
        else:
            picture = 2 * image - 1
        return self.judge(picture.contiguous(memory_format=torch.channels_last), hole)


def local_crop(picture: Tensor, hole: Tensor) -> Tensor:
    """Half the height and width of each picture, centred on its largest hole as far as the borders allow."""
    height, width = picture.shape[-2:]
    tall, wide = height // 2, width // 2
    crops = []
    for one, missing in zip(picture, (hole[:, 0] > 0).byte().cpu().numpy(), strict=True):
        boxes = cv2.connectedComponentsWithStats(missing)[2][1:]
        x, y, across, down, _ = max(boxes, key=lambda box: box[cv2.CC_STAT_AREA], default=(0, 0, width, height, 0))
        top, left = (
            np.clip(y + (down - tall) // 2, 0, height - tall),
            np.clip(x + (across - wide) // 2, 0, width - wide),
        )
        crops.append(one[:, top : top + tall, left : left + wide])
    return torch.stack(crops).contiguous(memory_format=torch.channels_last)
