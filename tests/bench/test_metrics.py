import subprocess
import sys

import numpy as np
import pytest
import torch
from skimage import data
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from inpaintkit import metrics

HOLE = torch.nn.functional.pad(torch.ones(1, 1, 32, 32), [16] * 4)


def tensor(pixels):
    return torch.from_numpy(pixels).permute(2, 0, 1)[None].float()


@pytest.mark.parametrize("top", [0, 20])  # at the border, torchmetrics' own mean would differ
def test_psnr_and_ssim_agree_with_scikit_image(top):
    truth = data.astronaut()[100:164, 200:290] / 255
    fill = truth.copy()
    fill[top : top + 30, :40] = 0.4
    wanted = structural_similarity(
        fill, truth, channel_axis=2, data_range=1, gaussian_weights=True, use_sample_covariance=False
    )
    assert metrics.ssim(tensor(fill), tensor(truth)).item() == pytest.approx(wanted, abs=1e-4)
    assert metrics.psnr(tensor(fill), tensor(truth)).item() == pytest.approx(peak_signal_noise_ratio(truth, fill))


def test_psnr_of_the_hole_and_of_an_exact_fill():
    truth = torch.full((1, 3, 64, 64), 0.5)
    assert metrics.psnr(truth + 0.1 * HOLE, truth, HOLE).item() == pytest.approx(20)
    assert metrics.psnr(truth + 0.1 * HOLE, truth).item() == pytest.approx(20 - 10 * np.log10(0.25))
    assert metrics.psnr(truth, truth).item() == 60


def test_grain_and_rim_tell_a_blur_from_a_colour_shift():
    truth, other = 0.5 + 0.05 * torch.randn(2, 1, 3, 64, 64, generator=torch.Generator().manual_seed(0))
    flat, regrown, shifted = (truth.lerp(inside, HOLE) for inside in (torch.tensor(0.5), other, truth + 20 / 255))
    assert metrics.grain(flat, truth, HOLE) < 0.05
    assert metrics.grain(regrown, truth, HOLE).item() == pytest.approx(1, abs=0.1)
    assert metrics.rim(regrown, truth, HOLE) < 4
    assert metrics.rim(shifted, truth, HOLE).item() == pytest.approx(20, abs=0.01)


def test_lpips_has_the_reference_values(lpips):
    ramp = (torch.arange(64) / 63).expand(1, 3, 64, 64)
    fills = torch.cat([ramp, ramp.mT, ramp.lerp(torch.tensor(0.5), HOLE)])
    assert lpips(fills, ramp).tolist() == pytest.approx([0, 0.5170, 0.2897], abs=1e-4)


def test_importing_the_metrics_stays_cheap():
    code = "import sys, inpaintkit.metrics; sys.exit(any(name in sys.modules for name in ('torchmetrics', 'scipy')))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
