import torch

from inpaintkit_plugins.optimisers.muon import GAIN, Muon

SHAPES = [(8, 6, 3, 3), (8, 6, 3, 3), (12, 5), (12, 5), (3, 8, 3, 3), (8,), (8,)]


def test_weights_of_one_shape_learn_as_they_would_alone():
    torch.manual_seed(0)
    together = [torch.randn(shape, requires_grad=True) for shape in SHAPES]
    alone = [weight.detach().clone().requires_grad_() for weight in together]
    optimisers = [Muon(weights, 0.01, (0.9, 0.95), 0.1) for weights in (together, *([weight] for weight in alone))]
    for step in range(4):
        for number, (one, other) in enumerate(zip(together, alone, strict=True)):
            # The gradients differ in size, and the last bias sits out a step.
            one.grad = other.grad = None if (step, number) == (1, 6) else torch.randn_like(one) * 10**-number
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(together, alone)


def test_an_update_is_nearly_orthogonal():
    torch.manual_seed(0)
    weight = torch.zeros(8, 6, 3, 3, requires_grad=True)
    weight.grad = torch.randn_like(weight) * torch.logspace(0, -1.5, 8).view(8, 1, 1, 1)
    Muon([weight], 1 / GAIN, (0.9, 0.95), 0).step()
    assert (torch.linalg.svdvals(weight.detach().flatten(1)) - 1).abs().max() < 0.35
