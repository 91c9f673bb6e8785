"""Bound what the finish may do to the copy, since its losses reward a bland fill."""

import torch
import torch.nn.functional as F
from torch import Tensor

from inpaintkit_plugins.patches.weave.planes import double, halve
from inpaintkit_plugins.patches.weave.synthesis import Drafts

RIM_SHARE, DEEP_SHARE, REACH = 0.85, 0.3, 14  # the finish muddies the copy, so past this depth it fades
DETAIL = 0.24  # it trades fine detail for a lower error; this much is given back
THIN = 4  # in a hole that is nowhere this deep, interpolation errs less and no eye misses the grain


def restrained(finished: Tensor, image: Tensor, hole: Tensor, drafts: Drafts) -> Tensor:
    share = DEEP_SHARE + (RIM_SHARE - DEEP_SHARE) / (1 + (drafts.depth / REACH).square())
    limit = double(drafts.leeway)
    fill = torch.addcmul(image, drafts.sharp + ((finished - drafts.sharp) * share).clamp(-limit, limit), hole)
    fill = fill.addcmul(fill - double(halve(fill)), double(drafts.inexact), value=DETAIL)
    deepest = F.max_pool2d(F.max_pool2d(drafts.depth, 4), 3, 1, 1)
    thinness = double(((THIN - deepest) / (THIN - 0.5)).clamp(0, 0.85)) * drafts.inexact
    return fill.lerp(drafts.bridged, double(thinness))
