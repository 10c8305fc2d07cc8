"""What is known of PyTorch without importing it: a course that passes no tensor never needs it.

No graph crosses the boundary. A backward pass through an answer is one more call to it, which has
the gradient of its result under the keyword BACKWARD, and gives the gradients of its arguments.
"""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

BACKWARD = "backward pass"
FLOAT32_TOLERANCE = 1e-4


def is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, getattr(sys.modules["torch"], "Tensor", ()))


def seed_torch() -> None:
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)


def tensor_as_array(tensor: Any) -> Any:
    is_unknown_to_numpy = tensor.dtype == sys.modules["torch"].bfloat16
    return (tensor.float() if is_unknown_to_numpy else tensor).to_dense().numpy(force=True)


def tensor_parts(tensor: Any) -> tuple[Any, bool, Any]:
    """Its entries, whether it tracks gradients, and the gradient that it holds."""
    grad = tensor.grad if tensor.is_leaf else None
    held = None if grad is None else tensor_as_array(grad)
    return tensor_as_array(tensor), tensor.requires_grad, held


def tensor_from(entries: Any, requires_grad: bool, grad: Any) -> Any:
    torch = sys.modules["torch"]
    tensor = torch.from_numpy(np.array(entries)).requires_grad_(requires_grad)
    tensor.grad = None if grad is None else torch.from_numpy(np.array(grad))
    return tensor


def copy_of_tensor(tensor: Any) -> Any:
    """It belongs to no graph."""
    return tensor_from(*tensor_parts(tensor))


def without_gradient(tensor: Any) -> Any:
    return tensor.detach().clone().requires_grad_(tensor.requires_grad)


def tensors_in(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each with the subscripts that lead to it, such as `['W'][0]`."""
    if is_tensor(value):
        yield path, value
    elif "torch" in sys.modules and isinstance(value, dict | list | tuple):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from tensors_in(part, f"{path}[{key!r}]")


def tracked_in(value: Any) -> dict[str, Any]:
    """The tensors that track gradients, by their paths."""
    return {path: tensor for path, tensor in tensors_in(value) if tensor.requires_grad}


def holds_tensors(value: Any) -> bool:
    return "torch" in sys.modules and next(tensors_in(value), None) is not None


def with_tensors(value: Any, change: Callable[[Any], Any]) -> Any:
    """The value, with each tensor in it changed."""
    if "torch" not in sys.modules or not holds_tensors(value):
        return value
    if is_tensor(value):
        return change(value)
    if isinstance(value, dict):
        return {key: with_tensors(part, change) for key, part in value.items()}
    parts = [with_tensors(part, change) for part in value]
    return parts if isinstance(value, list) else tuple(parts)


def tolerance_for(values: Any, tolerance: float) -> float:
    """Two right ways to compute in float32 differ in the last few of its seven digits."""
    if "torch" not in sys.modules:
        return tolerance
    floats = (tensor for _, tensor in tensors_in(values) if tensor.is_floating_point())
    is_coarse = any(tensor.element_size() < 8 for tensor in floats)
    return max(tolerance, FLOAT32_TOLERANCE) if is_coarse else tolerance


def backward_pass(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> list[Any]:
    """The gradient of each argument that tracks one. It is zero where the result ignores it."""
    torch, named = sys.modules["torch"], dict(kwargs)
    weights = named.pop(BACKWARD)
    args, named = with_tensors((args, named), without_gradient)
    inputs = tracked_in((args, named)).values()
    outputs = tracked_in(function(*args, **named))
    paths = [path for path in weights if path in outputs]
    # Passing the weights as `grad_tensors` would first import much, on the student's time.
    torch.autograd.backward([(outputs[p] * weights[p]).sum() for p in paths])
    return [torch.zeros_like(tensor) if tensor.grad is None else tensor.grad for tensor in inputs]


def joined_to_graph(result: Any, arguments: Any, backward: Callable[[dict[str, Any]], Any]) -> Any:
    """A result that was computed elsewhere, as if it had been computed here from the arguments.

    `backward` makes the call for a backward pass, given the gradient of the result.
    """
    if "torch" not in sys.modules or not (outputs := tracked_in(result)):
        return result
    torch, inputs = sys.modules["torch"], list(tracked_in(arguments).values())
    expected = [(tensor.shape, tensor.dtype) for tensor in inputs]

    class Elsewhere(torch.autograd.Function):  # type: ignore[name-defined,misc]
        @staticmethod
        def forward(*_: Any) -> tuple[Any, ...]:
            return tuple(tensor.detach().clone() for tensor in outputs.values())

        @staticmethod
        def backward(_: Any, *weights: Any) -> tuple[Any, ...]:
            with torch.enable_grad():  # PyTorch has turned it off, but the answer runs again
                found = [tensor for _, tensor in tensors_in(backward(dict(zip(outputs, weights))))]
            assert [(t.shape, t.dtype) for t in found] == expected, "Its gradients do not fit."
            return None, *found

    # A module's own parameters may be all that tracks gradients, and they are elsewhere too.
    joined = iter(Elsewhere.apply(torch.zeros((), requires_grad=True), *inputs))

    def as_joined(tensor: Any) -> Any:
        if not tensor.requires_grad:
            return tensor
        new = next(joined)
        new.grad = copy_of_tensor(tensor).grad
        return new

    return with_tensors(result, as_joined)


def differentiable(call: Callable[..., Any]) -> Callable[..., Any]:
    """A function that runs elsewhere, with its results joined to the graph of its arguments."""

    def joining(*args: Any, **kwargs: Any) -> Any:
        def backward(weights: dict[str, Any]) -> Any:
            return call(*args, **kwargs, **{BACKWARD: weights})

        return joined_to_graph(call(*args, **kwargs), (args, kwargs), backward)

    return joining
