"""Every score of the fills of one picture."""

import numpy as np
import torch
from torch import Tensor, nn

from inpaintkit import metrics
from inpaintkit.bench.suite import Picture

SCORES = ("psnr", "psnr_hole", "ssim", "mse", "mae", "lpips", "mps", "grain", "rim")
COLUMNS = ("hole", *SCORES, "seconds")
"""A row of float32 holds these and then, for FID and KID, the fill's Inception features."""
BATCH_PIXELS = 256 * 256


class Scorer:
    def __init__(
        self, device: torch.device, lpips: metrics.Lpips | None, inception: nn.Module | None, batch_size: int
    ) -> None:
        self.device, self.lpips, self.inception, self.batch_size = device, lpips, inception, batch_size

    @torch.no_grad()
    def __call__(self, picture: Picture, fills: list[tuple[str, np.ndarray, float]]) -> np.ndarray:
        """A row for each (bin, fill, seconds). The truth goes through LPIPS's network once for all of them."""
        truth = self._images(picture, [picture.truth])
        region = self._masks([~picture.gaps]) if picture.gaps.any() else None
        lpips = self.lpips if min(picture.gaps.shape) >= metrics.Lpips.smallest else None
        features = lpips.features(truth) if lpips else []
        step, rows = max(1, self.batch_size * BATCH_PIXELS // max(picture.gaps.size, BATCH_PIXELS)), []
        for start in range(0, len(fills), step):
            bins, pixels, seconds = zip(*fills[start : start + step], strict=True)
            fill, hole = self._images(picture, list(pixels)), self._masks([picture.holes[bin] for bin in bins])
            distance = lpips.distance(fill, features, region) if lpips else fill.new_full((len(fill),), torch.nan)
            columns = {
                "hole": hole.sum((1, 2, 3)) / int(np.count_nonzero(~picture.gaps)),
                "psnr": metrics.psnr(fill, truth, region),
                "psnr_hole": metrics.psnr(fill, truth, hole),
                "ssim": metrics.ssim(fill, truth, region),
                "mse": metrics.mse(fill, truth, region),
                "mae": metrics.mae(fill, truth, region),
                "lpips": distance,
                "mps": 100 * (1 - distance),
                "grain": metrics.grain(fill, truth, hole),
                "rim": metrics.rim(fill, truth, hole, region),
                "seconds": fill.new_tensor(seconds),
            }
            rows.append(torch.cat([torch.stack([columns[name] for name in COLUMNS], 1), self._embed(fill)], 1))
        return torch.cat(rows).cpu().numpy()

    @torch.no_grad()
    def embed_truth(self, picture: Picture) -> np.ndarray:
        return self._embed(self._images(picture, [picture.truth]))[0].cpu().numpy()

    def _embed(self, images: Tensor) -> Tensor:
        if self.inception is None:
            return images.new_empty(len(images), 0)
        return self.inception((images * 255).round().byte()).float()

    def _images(self, picture: Picture, pixels: list[np.ndarray]) -> Tensor:
        stacked = np.stack(pixels)
        if picture.gaps.any():  # black gaps would put strong, perfectly matched edges into SSIM and LPIPS
            stacked[:, picture.gaps] = picture.truth[~picture.gaps].mean(0)
        return torch.from_numpy(stacked).to(self.device).permute(0, 3, 1, 2).contiguous() / 255

    def _masks(self, masks: list[np.ndarray]) -> Tensor:
        return torch.from_numpy(np.stack(masks))[:, None].to(self.device, torch.float32)
