"""Measures gradients: by small steps, or by PyTorch's backward pass."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from propgrade.kit.tensors import tensors_in, tracked_in
from propgrade.kit.trial import Case, fresh

NO_GRAPH = (
    "The result does not track gradients. Compute it with PyTorch's own operations throughout: "
    ".detach(), .item(), .numpy() and torch.tensor(…) each cut it off from its inputs."
)


def by_autograd(function: Callable[[Any], Any], at: Any) -> Any:
    point = at.detach().clone().requires_grad_()
    function(point).backward()
    return point.grad


def central_differences(function: Callable[[Any], float], at: Any) -> Any:
    """The slope along each entry. Four points leave an error of the order of the step⁴."""
    point = np.array(at, dtype=float)
    slopes = np.zeros(point.shape)
    for index in np.ndindex(point.shape):
        step = np.zeros(point.shape)
        step[index] = 1e-4 * max(1.0, abs(float(point[index])))
        near, far = (function(point + k * step) - function(point - k * step) for k in (1, 2))
        assert np.ndim(near) == 0, "The function given as `of` should return one number."
        slopes[index] = (8 * near - far) / (12 * step[index])
    return slopes


def gradients_through(
    function: Callable[[Case], Any], case: Case, names: Sequence[str]
) -> dict[str, Any]:
    """Those of a weighted sum of the result, by the name of each tensor in these arguments."""
    case = {name: fresh(value) for name, value in case.items()}
    inputs = {n + path: t.requires_grad_() for n in names for path, t in tensors_in(case[n])}
    if not inputs:
        raise ValueError(f"{names[0]} holds no tensor")
    outputs = tracked_in(function(case)).values()
    assert outputs, NO_GRAPH
    total: Any = sum((output * weights_like(output)).sum() for output in outputs)
    total.backward()
    return {name: tensor.grad for name, tensor in inputs.items()}


def weights_like(output: Any) -> Any:
    """1, 2, 3, 4, 5, 1, …, since the plain sum of a softmax, for one, has no gradient at all."""
    return output.new_tensor(1 + np.arange(output.numel()) % 5).reshape(output.shape)
