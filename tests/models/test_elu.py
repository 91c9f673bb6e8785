import pytest
import torch
import torch.nn.functional as F

from inpaintkit_plugins.layers.elu import ELU


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-6), (torch.bfloat16, 4e-3)])
def test_values_and_gradients_are_those_of_torch(dtype, tolerance):
    values = torch.cat([torch.linspace(-20, 20, 401), torch.tensor([-1e-3, 1e-3, -200, 200])]).to(dtype)
    ours, theirs = values.clone().requires_grad_(), values.clone().requires_grad_()
    found, expected = ELU()(ours.clone()), F.elu(theirs)
    found.sum().backward()
    expected.sum().backward()
    torch.testing.assert_close(found, expected, rtol=tolerance, atol=1e-7)
    torch.testing.assert_close(ours.grad, theirs.grad, rtol=0, atol=tolerance)
