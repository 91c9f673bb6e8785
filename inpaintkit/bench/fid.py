"""FID and KID, by torchmetrics, from the features that were kept for each picture."""

import warnings

import numpy as np
import torch
from torch import nn

from inpaintkit.bench.measure import Measured
from inpaintkit.bench.scorer import COLUMNS
from inpaintkit.bench.statistics import number
from inpaintkit.errors import InpaintError, import_extra


def inception() -> nn.Module:
    import_extra("torch_fidelity", "fid")
    from torchmetrics.image.fid import FrechetInceptionDistance

    try:
        return FrechetInceptionDistance().inception
    except OSError as error:
        raise InpaintError(f"FID and KID need Inception's weights, which did not download: {error}") from error


class _Computed(nn.Identity):
    def __init__(self, num_features: int) -> None:
        super().__init__()
        self.num_features = num_features


def distances(measured: Measured, contender: str, bin: str) -> dict[str, float | None]:
    from torchmetrics.image.fid import FrechetInceptionDistance
    from torchmetrics.image.kid import KernelInceptionDistance

    fake = torch.tensor(measured.table(contender)[:, list(measured.suite.bins).index(bin), len(COLUMNS) :])
    real = torch.tensor(np.stack([np.frombuffer(record.truth_features, np.float32) for record in measured.records]))
    if len(real) < 2:
        return {"fid": None, "kid": None}
    given = _Computed(real.shape[1])
    fid = FrechetInceptionDistance(given, sync_on_compute=False)
    with warnings.catch_warnings(action="ignore"):  # that it keeps all the features, which we already do
        kid = KernelInceptionDistance(given, subset_size=min(len(real), 1000), sync_on_compute=False)
    for metric in (fid, kid):
        metric.update(real, real=True)
        metric.update(fake, real=False)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return {"fid": number(fid.compute().item()), "kid": number(kid.compute()[0].item())}
