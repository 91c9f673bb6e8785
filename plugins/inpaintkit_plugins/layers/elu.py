"""ELU, without torch's `expm1`: on a CPU that can take ten times as long as `exp`, and longer than the convolutions."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class ELU(nn.Module):
    """Works in place."""

    def forward(self, values: Tensor) -> Tensor:
        if values.is_cpu and not torch.onnx.is_in_onnx_export():
            return _ByExp.apply(values)
        return F.elu_(values)


class _ByExp(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor) -> Tensor:
        # In bfloat16, taking 1 from a number near 1 would leave no digits.
        below = values.clamp(max=0).to(torch.promote_types(values.dtype, torch.float32)).exp_().sub_(1)
        context.mark_dirty(values.clamp_(min=below.to(values.dtype)))
        context.save_for_backward(values)
        return values

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        return torch.ops.aten.elu_backward(gradient, 1, 1, 1, True, *context.saved_tensors)
