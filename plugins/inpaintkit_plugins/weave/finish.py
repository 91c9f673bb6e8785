"""The learned part: a small U-Net that weighs the drafts against each other and mends the join at the rim.

Away from the rim it sets only smooth gains on the drafts' own detail, so it has no way to draw a grid or noise. It sees
one mean channel, divided by the local contrast, so it serves any number of channels in any units.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from inpaintkit_plugins.weave.synthesis import RING, Drafts, halve

RIM_REACH = 10  # pixels into the hole within which it may draw freely
BRIDGE_REACH = 24  # further in, straight lines would show as streaks
GUIDE_REACH = 40  # further in, the guide would wash out the structure of a large hole
TINY = 2e-3  # half an 8-bit step: contrast below this counts as none
FULL_SIZE_INPUTS, HALF_SIZE_INPUTS, GAINS = 6, 12, 10


def _double(planes: Tensor, times: int = 1) -> Tensor:
    return F.interpolate(planes, scale_factor=2.0**times, mode="bilinear")


def _grey(planes: Tensor) -> Tensor:
    return planes.mean(1, keepdim=True)


def _conv(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation)


def _silent(conv: nn.Conv2d) -> nn.Conv2d:
    for weight in conv.parameters():
        nn.init.zeros_(weight)
    return conv


class Block(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.first, self.second = _conv(width, width, dilation=dilation), _silent(_conv(width, width))

    def forward(self, maps: Tensor) -> Tensor:
        return self.second(F.relu_(self.first(maps))).add_(maps)


class UNet(nn.Module):
    """From half size down to a sixteenth. It starts as the zero function, so untrained it changes nothing."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        widths = (width, 2 * width, 3 * width, 4 * width)
        self.stem = _conv(inputs, width)
        self.down = nn.ModuleList(
            nn.Sequential(_conv(narrow, wide, stride=2), Block(wide))
            for narrow, wide in zip(widths, widths[1:], strict=False)
        )
        self.narrow = nn.ModuleList(nn.Conv2d(n, m, 1) for m, n in zip(widths, widths[1:], strict=False))
        self.up = nn.ModuleList(Block(narrow) for narrow in widths[:-1])
        self.rim = _silent(_conv(width, 4))
        self.gains = _silent(_conv(widths[1], GAINS + 2))

    def forward(self, maps: Tensor) -> tuple[Tensor, Tensor]:
        """One plane at twice the input's size, and the gains, tone and error at half of it."""
        levels = [self.stem(maps.contiguous(memory_format=torch.channels_last))]
        for down in self.down:
            levels.append(down(levels[-1]))
        for level in reversed(range(len(self.up))):
            levels[level] = self.up[level](levels[level] + _double(self.narrow[level](levels[level + 1])))
        return F.pixel_shuffle(self.rim(levels[0]).contiguous(), 2).float(), self.gains(levels[1]).contiguous().float()


class Finish(nn.Module):
    multiple = 16

    def __init__(self, width: int) -> None:
        super().__init__()
        self.network = UNet(4 * FULL_SIZE_INPUTS + HALF_SIZE_INPUTS, width).to(memory_format=torch.channels_last)

    def forward(self, image: Tensor, hole: Tensor, drafts: Drafts) -> tuple[Tensor, Tensor]:
        """The fill, and its expected absolute error."""
        with torch.autocast(image.device.type, enabled=False):
            copy = torch.addcmul(image, drafts.sharp, hole)
            ring = (F.max_pool2d(halve(hole), RING + 1, 1, RING // 2) > 0) * (1 - halve(hole))
            # Smaller and smaller copies of the picture, which split it into bands.
            half = halve(copy)
            quarter = halve(half)
            blurred = _double(quarter)
            smoother = _double(_double(halve(quarter)))
            bridging = (1 - drafts.depth / BRIDGE_REACH).clamp_min_(0) * hole
            depth = halve(drafts.depth)
            detail = copy - _double(half)
            others = [
                (drafts.sharp - drafts.soft).mul_(hole),
                (drafts.bridged - copy).mul_(bridging),
                drafts.mend * bridging,
            ]
            miss = copy - drafts.sharp
            near_miss = halve(halve(torch.cat([halve(miss), ring], 1)))
            seam = _double(near_miss, 2)
            changes = [
                half - blurred,
                blurred - smoother,
                drafts.expected - half,
                drafts.expected_coarse - blurred,
                (drafts.smooth - smoother) / (1 + (depth / GUIDE_REACH).square()),
                seam[:, :-1] / (seam[:, -1:] + 0.03),
            ]
            fine, bands = _grey(detail), torch.cat([_grey(change) for change in changes], 1)
            energy = halve(fine.abs())
            local = _double(halve(halve(energy + bands[:, :1].abs() + 0.5 * bands[:, 1:2].abs())), 2) + TINY
            amplitude = _double(local)
            nearness = (1 - drafts.depth / RIM_REACH).clamp_min_(0) * hole
            full_size = torch.cat([fine, *map(_grey, (miss, *others))], 1).div_(amplitude).clamp_(-6, 6)
            sizes = torch.cat([energy, drafts.evidence], 1)
            seen = [
                F.pixel_unshuffle(torch.cat([full_size, 2 * nearness], 1), 2),
                (bands / local).clamp_(-6, 6) / 2,
                ((sizes + TINY / 4) / local).log_() / 2,
                (local / 0.03).log_() / 2,
                depth.clamp_max(GUIDE_REACH).log1p_() / 2,
            ]
        rim, coarse = self.network(torch.cat(seen, 1))
        with torch.autocast(image.device.type, enabled=False):
            mismatch, licence = drafts.evidence[:, :1], drafts.inexact
            outputs = _double(coarse)
            gains, tone = (outputs[:, :GAINS] * licence).split(1, 1), outputs[:, -2:-1] * licence * local
            colour = _main_colour(changes[0], bands[:, :1])
            low = colour * tone
            for gain, change in zip(gains[4:], changes, strict=True):
                low = torch.addcmul(low, gain, change)
            upper = _double(torch.cat([*gains[:4], licence * local], 1))
            fill = _double(low).add_(copy).addcmul_(colour, rim * nearness * upper[:, 4:])
            for gain, change in zip(upper[:, :4].split(1, 1), [detail, *others], strict=True):
                fill.addcmul_(gain, change)
            return fill, _double(outputs[:, -1:].clamp(-5, 5).exp() * (local + mismatch) * (0.1 + licence))


def _main_colour(band: Tensor, grey: Tensor) -> Tensor:
    """How each channel moves when their mean does, as (B, C, 1, 1)."""
    return ((band * grey).mean((2, 3), keepdim=True) + 1e-8) / (grey.square().mean((2, 3), keepdim=True) + 1e-8)
