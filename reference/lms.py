"""Widrow and Hoff's least-mean-square rule: w ← w + ηex, with e = d - w·x."""

from itertools import cycle, islice

import numpy as np

from reference.arguments import COUNT, NON_NEGATIVE, POSITIVE, POSITIVE_COUNT, Array, Rule, checked

STOPPING_RULE: Rule = (lambda stop: stop in ("error", "weights"), 'None, "error" or "weights"')
REAL: Rule = (lambda x: np.ndim(x) == 0 and np.isfinite(x), "a finite number")


@checked(w="n", x="n", d=REAL)
def cost_gradient(w: Array, x: Array, d: float) -> Array:
    """The gradient, with respect to w, of one sample's cost e²/2, where e = d - w·x.

    w, x: shape (n,), the weights and the sample.
    d: the sample's target, a number.

    Returns an array of shape (n,). The inputs may hold integers, and are left unchanged.
    """
    e = d - w @ x.astype(float)
    return np.asarray(-e * x)


@checked(n=POSITIVE_COUNT, size=POSITIVE, seed=COUNT)
def random_weights(n: int, size: float, seed: int) -> Array:
    """Small random weights to start from.

    Returns an array of shape (n,). Each entry is drawn on its own, lies between -size and size,
    and is not zero; any such distribution will do. The same seed (a whole number, 0 or more)
    gives the same weights, and another seed gives other weights.
    """
    return np.random.default_rng(seed).uniform(-size, size, n)


@checked(
    X="N n",
    d="N",
    w0="n",
    eta=POSITIVE,
    steps=COUNT,
    stop=STOPPING_RULE,
    tol=NON_NEGATIVE,
    patience=POSITIVE_COUNT,
)
def lms(
    X: Array,
    d: Array,
    w0: Array,
    eta: float,
    steps: int,
    stop: str | None = None,
    tol: float = 0.0,
    patience: int = 1,
) -> tuple[Array, Array]:
    """Trains by the LMS rule, one row a step, cycling through the rows in order from row 0.

    X: shape (N, n), one sample per row. It is used as it is: any bias column is already there.
    d: shape (N,), the targets.
    w0: shape (n,), the starting weights.
    eta: the step size.
    steps: the most updates to make, 0 or more. It counts samples, not passes.
    stop: what makes a step a hit. None: nothing does. "error": its error has |e| < tol.
        "weights": its change of w has a Euclidean length < tol. Both tests are strict.
    patience: training ends after the update that completes this many hits in a row.

    Returns (w, errors): the final weights, of shape (n,), and an array with one signed error
    e = d - w·x for each update made, measured before that update.
    The inputs may hold integers, and are left unchanged.
    """
    w = w0.astype(float)
    errors, hits = [], 0
    for x, target in islice(cycle(zip(X, d)), steps):
        e = target - w.dot(x)
        change = eta * e * x
        w += change
        errors.append(e)
        if stop is not None:
            size = abs(e) if stop == "error" else np.linalg.norm(change)
            hits = hits + 1 if size < tol else 0
            if hits == patience:
                break
    return w, np.array(errors)


@checked(X="N n", d="N", w0="n", eta=POSITIVE, steps=COUNT)
def lms_path(X: Array, d: Array, w0: Array, eta: float, steps: int) -> Array:
    """Every weight vector that LMS visits. The arguments are those of `lms`, with no early stop.

    Returns an array of shape (steps + 1, n): row 0 is w0, and row t the weights after t updates.
    The inputs may hold integers, and are left unchanged.
    """
    path = [w0]
    for x, target in islice(cycle(zip(X, d)), steps):
        w = path[-1]
        path.append(w - eta * cost_gradient(w, x, target))
    return np.array(path, dtype=float)


@checked(X="runs T n", d="runs T", w0="n", eta=POSITIVE)
def learning_curve(X: Array, d: Array, w0: Array, eta: float) -> Array:
    """The squared error of LMS at each step, averaged over independent runs.

    X: shape (runs, T, n). Run r makes one pass, of T updates, through the rows of X[r].
    d: shape (runs, T). d[r] holds the targets of run r.
    w0: shape (n,). Every run starts from these weights.
    eta: the step size.

    Returns an array of shape (T,): entry t is the mean over the runs of e² at step t, with e
    measured before the update. The inputs may hold integers, and are left unchanged.
    """
    errors = [lms(rows, targets, w0, eta, len(rows))[1] for rows, targets in zip(X, d)]
    return np.asarray(np.square(errors).mean(axis=0))


@checked(eta=POSITIVE, steps=COUNT)
def lms_memory(eta: float, steps: int) -> tuple[float, Array]:
    """What the single weight of LMS remembers after `steps` updates whose input is always 1.

    eta: the step size, between 0 and 2.
    steps: the number of updates, 0 or more.

    Returns (start, shares), a number and an array of shape (steps,), such that the final weight
    is start·w0 + shares[0]·d[0] + … + shares[steps - 1]·d[steps - 1] for any start w0 and any
    targets d. The oldest target is d[0].
    """
    ages = np.arange(steps)[::-1]
    return (1 - eta) ** steps, eta * (1 - eta) ** ages


@checked(primary="T", reference="T", taps=POSITIVE_COUNT, eta=POSITIVE)
def cancel_noise(primary: Array, reference: Array, taps: int, eta: float) -> tuple[Array, Array]:
    """An adaptive filter: takes out of `primary` whatever LMS can predict from `reference`.

    primary, reference: shape (T,), with T ≥ 1. Two recordings, made at the same time.
    taps: the number of weights, 1 or more. It may exceed T. The weights start at zero.
    eta: the step size.

    At each time t = 0, …, T - 1, LMS makes one update. Its target is primary[t], and its input is
    (reference[t], reference[t - 1], …, reference[t - taps + 1]), newest first, with 0 for any
    time before 0. There is no bias input.

    Returns (cleaned, w): the error at each time, measured before that update, of shape (T,), and
    the final weights, of shape (taps,). The inputs may hold integers, and are left unchanged.
    """
    padded = np.concatenate([np.zeros(taps - 1), reference])
    X = np.array([padded[t : t + taps][::-1] for t in range(len(primary))])
    w, cleaned = lms(X, primary, np.zeros(taps), eta, len(primary))
    return cleaned, w


@checked(
    (lambda eigenvalues: (eigenvalues > 0).all(), "eigenvalues must be positive"),
    eigenvalues="n",
    eta=POSITIVE,
)
def time_constants(eigenvalues: Array, eta: float) -> Array:
    """1/(ηλᵢ): about how many small steps shrink the mean weight error of mode i by e = 2.718…"""
    return 1 / (float(eta) * eigenvalues)


@checked(X="N n", d="N", w0="n", eta=POSITIVE)
def end_of_pass_limit(X: Array, d: Array, w0: Array, eta: float) -> Array:
    """Where cyclic LMS stands after each pass, in the long run, if η is small enough to settle.

    One pass is an affine map w ↦ Aw + b. Its fixed point nearest to w0 is the limit, because no
    update has a part outside the span of the rows.
    """
    N, n = X.shape
    A = np.column_stack([lms(X, np.zeros(N), unit, eta, N)[0] for unit in np.eye(n)])
    moved = lms(X, d, w0, eta, N)[0] - w0
    return np.asarray(w0 + np.linalg.lstsq(np.eye(n) - A, moved, rcond=1e-12)[0])
