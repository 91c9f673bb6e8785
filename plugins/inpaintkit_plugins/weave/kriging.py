"""Predict a hole from the picture's own autocorrelation, so that streaks, bands and checks carry on across it.

This is simple kriging on a ring of known pixels, as in Galerne and Leclaire (2017). It gives the mean of what the hole
may hold, with no texture, and so serves as the guide that patches are first matched against.
"""

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.fft import irfft2, rfft2

MOST_POINTS = 900  # the solve is cubic in the ring's length
REACH = 24.0  # correlations further than this rest on few pairs, and are faded out
SMOOTHNESS, SMOOTH_REACH = 0.3, 15.0  # a smooth field is mixed in, for lighting that no autocorrelation shows
NOISE = 0.03


def ring_of(known: np.ndarray) -> np.ndarray:
    """The (2, n) known pixels that the prediction rests on."""
    return np.stack(np.nonzero(known & cv2.dilate((~known).view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)))


def krige(planes: Tensor, known: np.ndarray) -> Tensor:
    """A prediction for every pixel of (C, H, W) `planes`. All channels share one correlation."""
    height, width = known.shape
    size = (cv2.getOptimalDFTSize(height + min(height, 64)), cv2.getOptimalDFTSize(width + min(width, 64)))
    weight, (rows, columns) = (torch.from_numpy(array).to(planes.device) for array in (known, ring_of(known)))
    mean = (planes * weight).sum((1, 2), keepdim=True) / weight.sum()
    centred = (planes - mean) * weight

    spectra = rfft2(torch.cat([centred, centred.square().sum(0, keepdim=True), weight[None].float()]), size)
    power = torch.view_as_real(spectra[:-2]).square().sum((0, 3))
    # Each lag is scaled by the energy of just the pairs that it has, so the hole's shape does not show in it.
    products, energy = irfft2(torch.stack([power + 0j, (spectra[-2] * spectra[-1].conj()).real + 0j]), size)
    down, across = (torch.fft.fftfreq(side, 1 / side, device=planes.device) for side in size)
    lag = torch.hypot(down[:, None], across)
    fade = (-(lag / REACH).square() / 2).clamp_min(-20).exp()
    correlation = products / energy.clamp_min(0.02 * float(energy[0, 0]) + 1e-12) * fade
    spectrum = rfft2(correlation + SMOOTHNESS * (-lag / SMOOTH_REACH).clamp_min(-20).exp()).real.clamp_min(0)

    # Tiled, so that the lag between two pixels is a plain difference of flat indices.
    table = irfft2(spectrum + 0j, size).repeat(2, 2)
    table[size] += NOISE
    places = rows * table.shape[1] + columns
    covariance = table.take((places + size[0] * table.shape[1] + size[1])[:, None] - places)
    sources = planes.new_zeros(len(planes), *size)
    sources[:, rows, columns] = torch.cholesky_solve(centred[:, rows, columns].T, torch.linalg.cholesky(covariance)).T
    return irfft2(rfft2(sources) * spectrum, size)[:, :height, :width] + mean
