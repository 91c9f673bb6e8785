"""Adversarial objectives and gradient penalties. Each is summed over a discriminator's critics.

A high logit means fake, as in SAAD. The other papers have it the other way round, which mirrors the scores and changes
nothing else.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from inpaintkit.interfaces import Discriminator, Loss, Pair


def _mean_where_fake(values: Tensor, pair: Pair, discriminator: Discriminator) -> Tensor:
    """Average over the scores that concern the fill: all of them, or a segmentor's in the hole."""
    fakeness = discriminator.fakeness(pair.hole, values)
    return (values * fakeness).sum() / fakeness.sum().clamp_min(1)


def _slopes(image: Tensor, hole: Tensor, discriminator: Discriminator) -> list[Tensor]:
    """Each critic's gradient at `image`. A map of logits counts by its mean, so that its size does not matter."""
    image = image.detach().float().requires_grad_()
    with torch.autocast(image.device.type, enabled=False):
        scores = [logits.reshape(len(image), -1).mean(1).sum() for logits in discriminator(image, hole)]
    return [torch.autograd.grad(score, image, create_graph=True)[0] for score in scores]


def _total(terms: list[Tensor]) -> Tensor:
    return torch.stack(terms).sum()


class Classification(Loss):
    """The discriminator aims at 0 on real pictures and at its fakeness on fills. The generator aims at 0."""

    adversarial = True

    def error(self, logits: Tensor, target: Tensor) -> Tensor:
        raise NotImplementedError

    def generator(self, pair: Pair, discriminator: Discriminator | None) -> Tensor:
        assert discriminator is not None
        errors = [self.error(logits, torch.zeros_like(logits)) for logits in discriminator(pair.fake, pair.hole)]
        return _total([_mean_where_fake(error, pair, discriminator) for error in errors])

    def discriminator(self, pair: Pair, discriminator: Discriminator) -> Tensor:
        real, fake = discriminator(pair.truth, pair.hole), discriminator(pair.fake, pair.hole)
        errors = [self.error(logits, torch.zeros_like(logits)) for logits in real]
        errors += [self.error(logits, discriminator.fakeness(pair.hole, logits)) for logits in fake]
        return _total([error.mean() for error in errors])


class LeastSquares(Classification):
    """Mao et al., "Least Squares Generative Adversarial Networks" (ICCV 2017), as TMGAN uses it."""

    def error(self, logits: Tensor, target: Tensor) -> Tensor:
        return (logits - target).square()


class CrossEntropy(Classification):
    """The objective of CE, GLCIC and SAAD (arXiv:1911.02274).

    Our guesses for SAAD: real pictures are shown too, and the generator's term is the non-saturating one over the hole.
    """

    def error(self, logits: Tensor, target: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(logits, target, reduction="none")


class Wasserstein(Loss):
    """Gulrajani et al., "Improved Training of Wasserstein GANs" (2017), with the penalty masked to the hole as in
    CAM (Yu et al., CVPR 2018)."""

    adversarial = True

    def __init__(self, penalty: float = 10.0) -> None:
        super().__init__()
        self.penalty = penalty

    def generator(self, pair: Pair, discriminator: Discriminator | None) -> Tensor:
        assert discriminator is not None
        return _total([_mean_where_fake(logits, pair, discriminator) for logits in discriminator(pair.fake, pair.hole)])

    def discriminator(self, pair: Pair, discriminator: Discriminator) -> Tensor:
        critics = zip(discriminator(pair.truth, pair.hole), discriminator(pair.fake, pair.hole), strict=True)
        distance = _total([_mean_where_fake(real - fake, pair, discriminator) for real, fake in critics])
        between = pair.truth.lerp(pair.fake.to(pair.truth), torch.rand_like(pair.truth[:, :1, :1, :1]))
        norms = [(slope * pair.hole).flatten(1).norm(dim=1) for slope in _slopes(between, pair.hole, discriminator)]
        return distance + self.penalty * _total([(norm - 1).square().mean() for norm in norms])


class R1(Loss):
    """Mescheder et al., "Which Training Methods for GANs do actually Converge?" (ICML 2018), without the factor 1/2,
    as in their code. SAAD names a zero-centred penalty; that it is this one is our guess."""

    adversarial = True

    def discriminator(self, pair: Pair, discriminator: Discriminator) -> Tensor:
        slopes = _slopes(pair.truth, pair.hole, discriminator)
        return _total([slope.square().sum((1, 2, 3)).mean() for slope in slopes])
