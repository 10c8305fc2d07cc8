"""ADALINE as gradient descent on the squared loss, in batches and one sample at a time.

The unit prepends −1 to each input, so that its first weight is the threshold.
"""

from collections.abc import Iterator

import numpy as np

from reference.arguments import COUNT, NON_NEGATIVE, POSITIVE, POSITIVE_COUNT, Array, Rule, checked


def _are_rows(order: Array | None, X: Array) -> bool:
    if order is None or not order.size:
        return True
    return bool(order.dtype.kind in "iu" and order.min() >= 0 and order.max() < len(X))


def _is_history(history: Array) -> bool:
    return np.ndim(history) in (1, 2) and np.size(history) > 0 and bool(np.isfinite(history).all())


WEIGHTS: Rule = (lambda w, X: len(w) == X.shape[1] + 1, "w needs one entry more than a row of X")
START: Rule = (lambda w0, X: len(w0) == X.shape[1] + 1, "w0 needs one entry more than a row of X")
ORDER: Rule = (_are_rows, "order must hold row numbers of X, from 0 to N − 1")
HISTORY: Rule = (_is_history, "history must be a non-empty, finite array with one or two axes")
SHARE: Rule = (lambda x: 0 < x <= 1, "above 0 and at most 1")
STOP: Rule = (lambda x: x in ("loss", "weights"), '"loss" or "weights"')


@checked(WEIGHTS, X="N n", y="N", w="m")
def loss_and_gradient(X: Array, y: Array, w: Array) -> tuple[float, Array]:
    """The sum Q of the squared residuals of all samples, and its gradient with respect to w.

    X has shape (N, n) and y shape (N,). The unit's input is −1 followed by a row of X, so w has
    shape (n + 1,), with the threshold first.

    Returns (Q, gradient): a number and an array of shape (n + 1,).
    Integer arrays work, and inputs are left unchanged.
    """
    inputs = np.column_stack([-np.ones(len(X)), X])
    residuals = inputs @ w - y
    return float(residuals @ residuals), 2 * (residuals @ inputs)


@checked(START, X="N n", y="N", w0="m", eta=POSITIVE, steps=COUNT)
def batch_descent(X: Array, y: Array, w0: Array, eta: float, steps: int) -> tuple[Array, Array]:
    """Takes exactly `steps` steps from w0, each of eta times the negative gradient of Q.

    Q is the sum of the squared residuals. X has shape (N, n) and y shape (N,). The unit's input
    is −1 followed by a row of X, so w0 has shape (n + 1,). If eta is too large, Q just grows.

    Returns (w, Q): the final weights, and Q after 0, 1, …, `steps` steps, shape (steps + 1,).
    Integer arrays work, and inputs are left unchanged.
    """
    inputs = np.column_stack([-np.ones(len(X)), X])
    w = w0.astype(float)
    residuals = inputs @ w - y
    Q = [residuals @ residuals]
    for _ in range(steps):
        w = w - 2 * eta * (residuals @ inputs)
        residuals = inputs @ w - y
        Q.append(residuals @ residuals)
    return w, np.array(Q)


@checked(N=POSITIVE_COUNT, steps=COUNT, seed=COUNT)
def sample_order(N: int, steps: int, seed: int) -> Array:
    """A random order in which to visit N samples: `steps` row numbers, each from 0 to N − 1.

    At every step all rows are equally likely. Either draw each entry independently, or join
    shuffled passes through the rows. `steps` may be 0, and need not be a multiple of N.
    The same seed always gives the same order, and another seed gives another.

    Returns an integer array of shape (steps,).
    """
    rng = np.random.default_rng(seed)
    return rng.integers(N, size=steps)


def _stochastic_states(
    X: Array, y: Array, w0: Array, eta: float, smoothing: float, order: Array
) -> Iterator[tuple[Array, float]]:
    """The weights and the smoothed loss, at the start and after each step."""
    inputs = np.column_stack([-np.ones(len(X)), X])
    w = w0.astype(float)
    Q = float(np.sum((inputs @ w - y) ** 2))
    yield w, Q
    for i in order.tolist():
        x = inputs[i]
        r = float(x.dot(w) - y[i])
        w = w - eta * r * x
        Q = (1 - smoothing) * Q + smoothing * r * r
        yield w, Q


@checked(START, ORDER, X="N n", y="N", w0="m", eta=NON_NEGATIVE, smoothing=SHARE, order="T?")
def adaline_sgd(
    X: Array, y: Array, w0: Array, eta: float, smoothing: float, order: Array
) -> tuple[Array, Array]:
    """Stochastic gradient descent from w0: one step for each row number in `order`.

    X has shape (N, n) and y shape (N,). The unit's input is −1 followed by a row of X, so w0 has
    shape (n + 1,). `order` is an integer array; it may repeat rows, skip rows or be empty.
    The smoothed loss starts as the sum of the squared residuals of all N samples at w0. Each step
    mixes in its own sample's squared residual, from before the update, with the weight
    λ = `smoothing`, 0 < λ ≤ 1. There is no stopping rule.

    Returns (w, Q): the final weights, and the smoothed loss from its starting value on, shape
    (len(order) + 1,). Integer arrays work, and inputs are left unchanged.
    """
    weights, losses = zip(*_stochastic_states(X, y, w0, eta, smoothing, order))
    return weights[-1], np.array(losses)


@checked(START, ORDER, X="N n", y="N", w0="m", eta=NON_NEGATIVE, order="T?")
def weight_history(X: Array, y: Array, w0: Array, eta: float, order: Array) -> Array:
    """The weights of `adaline_sgd` from w0 on, one row each. They do not depend on λ."""
    return np.array([w for w, _ in _stochastic_states(X, y, w0, eta, 1.0, order)])


@checked(
    (lambda W, X: W.shape[1] == X.shape[1] + 1, "W needs one column more than X"),
    X="N n",
    y="N",
    W="T m",
)
def mean_losses(X: Array, y: Array, W: Array) -> Array:
    """The true mean loss Q/N for each row of weights in W: what the smoothed loss tracks."""
    inputs = np.column_stack([-np.ones(len(X)), X])
    return np.asarray(np.mean((W @ inputs.T - y) ** 2, axis=1))


@checked(HISTORY, tol=NON_NEGATIVE, patience=POSITIVE_COUNT)
def stopping_step(history: Array, tol: float, patience: int = 1) -> int:
    """The number of steps after which a run with this history should have stopped.

    history[t] is the state after t steps, t = 0, …, T: either a loss, so that the shape is
    (T + 1,), or a vector of weights, (T + 1, n). Step t is quiet if history[t] differs from
    history[t − 1] by strictly less than tol, in absolute value or Euclidean norm.

    Returns the first t that completes `patience` quiet steps in a row, or T if there is none.
    Integer arrays work, and the history is left unchanged.
    """
    states = np.array(history, dtype=float).reshape(len(history), -1)
    changes = np.linalg.norm(np.diff(states, axis=0), axis=1)
    quiet = 0
    for t, change in enumerate(changes, start=1):
        quiet = quiet + 1 if change < tol else 0
        if quiet == patience:
            return t
    return len(changes)


@checked(
    START,
    ORDER,
    X="N n",
    y="N",
    w0="m",
    eta=NON_NEGATIVE,
    smoothing=SHARE,
    order="T?",
    stop=STOP,
    tol=NON_NEGATIVE,
    patience=POSITIVE_COUNT,
    max_steps=COUNT,
)
def train_adaline(
    X: Array,
    y: Array,
    w0: Array,
    eta: float,
    smoothing: float,
    order: Array | None = None,
    stop: str = "loss",
    tol: float = 1e-4,
    patience: int = 1,
    max_steps: int = 10_000,
    seed: int = 0,
) -> tuple[Array, Array]:
    """`adaline_sgd` that halts where `stopping_step` would, on the "loss" or on the "weights".

    Without an `order`, samples are drawn from the seed. At most `max_steps` steps are taken.
    """
    order = sample_order(len(X), max_steps, seed) if order is None else order[:max_steps]
    states = _stochastic_states(X, y, w0, eta, smoothing, order)
    w, Q = next(states)
    losses, quiet = [Q], 0
    for new_w, Q in states:
        change = abs(Q - losses[-1]) if stop == "loss" else np.linalg.norm(new_w - w)
        quiet = quiet + 1 if change < tol else 0
        w = new_w
        losses.append(Q)
        if quiet == patience:
            break
    return w, np.array(losses)
