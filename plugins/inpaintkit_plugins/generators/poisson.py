"""Poisson blending (Pérez et al., "Poisson Image Editing", SIGGRAPH 2003), GLCIC's last step."""

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.linalg import splu
from torch import Tensor


def blend(image: Tensor, fill: Tensor, hole: Tensor) -> Tensor:
    """Keep the fill's gradients inside the hole, and shift its colours smoothly to meet the known pixels.

    The wanted gradient across the rim is zero, since no loss says what the network should paint outside the hole.
    """
    composite = torch.where(hole > 0, fill, image).detach().cpu().numpy()
    for picture, missing in zip(composite, hole[:, 0].cpu().numpy() > 0, strict=True):
        if missing.any() and not missing.all():
            picture[:, missing] += _shift(picture.reshape(len(picture), -1).T, missing).T
    return torch.from_numpy(composite).to(fill)


def _shift(pixels: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """The least-squares correction for each pixel of the hole, from (H * W, C) pixels."""
    height, width = missing.shape
    inside = missing.ravel()

    def steps(side: int) -> sparse.sparray:
        return sparse.eye_array(side - 1, side, k=1) - sparse.eye_array(side - 1, side)

    down, across = (
        sparse.kron(steps(height), sparse.eye_array(width)),
        sparse.kron(sparse.eye_array(height), steps(width)),
    )
    gradient = sparse.vstack([down, across], format="csc")  # a row for each pair of neighbours
    crosses_rim = gradient @ inside.astype(float) != 0
    unknown = gradient[:, np.flatnonzero(inside)]
    return splu((unknown.T @ unknown).tocsc()).solve(unknown.T @ (-(gradient @ pixels) * crosses_rim[:, None]))
