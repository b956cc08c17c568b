"""Update rules. The classes of `torch.optim` would import the compiler stack, which outlasts a seed."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam as adam_update

Update = Callable[[Sequence[Tensor], float], None]  # gradients, learning rate
Optimiser = Callable[[list[Tensor]], Update]


def gradient_descent(parameters: list[Tensor]) -> Update:
    def update(gradients: Sequence[Tensor], rate: float) -> None:
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter.sub_(gradient, alpha=rate)

    return update


def adam(parameters: list[Tensor]) -> Update:
    """`torch.optim.Adam` with its defaults, through its functional form."""
    means = [torch.zeros_like(parameter) for parameter in parameters]
    squares = [torch.zeros_like(parameter) for parameter in parameters]
    # Older releases fuse the step on CUDA only.
    fused = torch.__version__ >= "2.5" and parameters[0].device.type in ("cpu", "cuda")
    steps = [torch.zeros((), device=parameter.device if fused else "cpu") for parameter in parameters]

    def update(gradients: Sequence[Tensor], rate: float) -> None:
        # The fused kernel reads a gradient's memory in order, whatever its strides say.
        dense = [gradient.contiguous() for gradient in gradients]
        adam_update(
            parameters, dense, means, squares, [], steps,
            fused=fused, foreach=False, amsgrad=False, maximize=False,
            lr=rate, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0.0,
        )  # fmt: skip

    return update
