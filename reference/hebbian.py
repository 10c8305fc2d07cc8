"""Neural principal components: Oja's rule, and the APEX network of Kung and Diamantaras."""

import numpy as np

from reference.arguments import COUNT, NON_NEGATIVE, POSITIVE, POSITIVE_COUNT, Array, checked

_VARIANCES = (lambda spectrum: (spectrum >= 0).all(), "no eigenvalue may be negative")


@checked(X="N n", w0="n", eta=POSITIVE, steps=COUNT)
def oja(X: Array, w0: Array, eta: float, steps: int) -> Array:
    """The weights after `steps` updates by Oja's rule, with step size eta.

    X has shape (N, n) and the start w0 has shape (n,). Each update uses one row: row 0, row 1 and
    so on, and after the last, row 0 again. `steps` may be 0. Nothing is centred or normalised.
    The arrays may hold integers, and are left unchanged.

    Returns w, of shape (n,).
    """
    w = w0.astype(float)
    for t in range(steps):
        x = X[t % len(X)]
        y = w @ x
        w = w + eta * y * (x - y * w)
    return w


@checked(X="N n", w0="n", etas="T?")
def oja_path(X: Array, w0: Array, etas: Array) -> Array:
    """Oja's weights, from w0 on, one row per update; update t has the step size etas[t]."""
    path = [w0.astype(float)]
    for t, eta in enumerate(etas):
        w, x = path[-1], X[t % len(X)]
        y = w @ x
        path.append(w + eta * y * (x - y * w))
    return np.array(path)


@checked(R="n n", w="n")
def oja_drift(R: Array, w: Array) -> Array:
    """Rw − (wᵀRw)w: Oja's mean update per unit step, and at unit w half the gradient of power."""
    return np.asarray(R @ w - (w @ R @ w) * w)


@checked(leading=POSITIVE)
def oja_step_limit(leading: float) -> float:
    """1/λ₁, below which the averaged rule is locally stable. Single samples can need far less."""
    return 1 / leading


@checked(steps=COUNT, gain=POSITIVE, delay=POSITIVE)
def decaying_steps(steps: int, gain: float = 4.0, delay: float = 200.0) -> Array:
    """gain/(t + delay): a schedule with Ση = ∞ and Ση² < ∞, which has no noise floor."""
    return gain / (np.arange(steps) + delay)


@checked(W="k? n", w="n", a="k?", x="n", beta=POSITIVE, gamma=POSITIVE)
def apex_step(
    W: Array, w: Array, a: Array, x: Array, beta: float, gamma: float
) -> tuple[Array, Array]:
    """One APEX update of a neuron, on the sample x.

    The k rows of W, of shape (k, n), are the weights of the earlier neurons. They need not be
    orthonormal, and k may be 0. The neuron's own weights w and the sample x have shape (n,), and
    its lateral weights a have shape (k,). beta is the step size for w, and gamma that for a. The
    arrays may hold integers, and are left unchanged.

    Returns the new (w, a).
    """
    z = W @ x
    y = w @ x + a @ z
    return w + beta * y * (x - y * w), a - gamma * y * (z + y * a)


@checked(
    X="N n",
    W="k? n",
    w0="n",
    a0="k?",
    beta=POSITIVE,
    gamma=POSITIVE,
    tol=NON_NEGATIVE,
    max_passes=POSITIVE_COUNT,
)
def train_neuron(
    X: Array, W: Array, w0: Array, a0: Array, beta: float, gamma: float, tol: float, max_passes: int
) -> tuple[Array, Array, float, int]:
    """Trains one APEX neuron from the weights w0 and a0, beside the frozen neurons W.

    A pass makes one update for each row of X, of shape (N, n), in order. W, w0, a0, beta and gamma
    are as in `apex_step`, which you may call. Stop after the first pass at whose end w and a are
    both less than tol away (each by Euclidean distance) from where that pass began, or after
    max_passes >= 1 passes. The arrays may hold integers, and are left unchanged.

    Returns (w, a, power, passes):
        w, a: the final weights, of shapes (n,) and (k,).
        power: the neuron's squared output y², with the final weights, averaged over the rows of X.
        passes: the number of passes made, the last included.
    """
    w, a, passes = w0, a0, 0
    while passes < max_passes:
        passes += 1
        w_before, a_before = w, a
        for x in X:
            w, a = apex_step(W, w, a, x, beta, gamma)
        if np.linalg.norm(w - w_before) < tol and np.linalg.norm(a - a_before) < tol:
            break
    outputs = X @ w + X @ W.T @ a
    return w, a, float(np.mean(outputs**2)), passes


@checked(
    (lambda X, W0: len(W0) <= np.linalg.matrix_rank(X), "W0 has more rows than the rank of X"),
    (lambda X, W0: (X @ W0.T).any(axis=0).all(), "a row of W0 is orthogonal to every sample"),
    X="N n",
    W0="m n",
    eta=POSITIVE,
    tol=NON_NEGATIVE,
    max_passes=POSITIVE_COUNT,
)
def apex(X: Array, W0: Array, eta: float, tol: float, max_passes: int) -> tuple[Array, Array]:
    """Trains m APEX neurons on the rows of X, one after another, each frozen once it is trained.

    X has shape (N, n). Neuron i starts from row i of W0, of shape (m, n), with lateral weights of
    zero. It is trained as by `train_neuron`, which you may call, with tol, max_passes and equal
    steps beta = gamma. The first neuron's step is eta. Each later one's is 1/(M·λ), where λ is the
    power of the neuron just before it and M is the larger of N and 20. Nothing is centred or
    normalised. The arrays may hold integers, and are left unchanged.

    Returns (W, eigenvalues), both in the order of training:
        W: shape (m, n). Row i is neuron i's final w.
        eigenvalues: shape (m,). Entry i is neuron i's power.
    """
    W, powers = np.zeros(W0.shape), np.zeros(len(W0))
    for i, w0 in enumerate(W0):
        step = eta if i == 0 else 1 / (max(len(X), 20) * powers[i - 1])
        W[i], _, powers[i], _ = train_neuron(X, W[:i], w0, np.zeros(i), step, step, tol, max_passes)
    return W, powers


@checked(earlier=POSITIVE, power=NON_NEGATIVE, beta=POSITIVE, gamma=POSITIVE)
def apex_mode_matrix(earlier: float, power: float, beta: float, gamma: float) -> Array:
    """What an averaged update multiplies (θᵢ, aᵢ) by, for an earlier neuron's eigenvalue λᵢ."""
    return np.array(
        [
            [1 + beta * (earlier - power), beta * earlier],
            [-gamma * earlier, 1 - gamma * (earlier + power)],
        ]
    )


@checked(leading=POSITIVE, own=POSITIVE, beta=POSITIVE)
def least_lateral_step(leading: float, own: float, beta: float) -> float:
    """The γ that small steps must exceed, from (β − γ)λ₁ < (β + γ)λₘ."""
    return beta * (leading - own) / (leading + own)


@checked(_VARIANCES, spectrum="n", axes="n n")
def axis_samples(spectrum: Array, axes: Array) -> Array:
    """The n rows √(nλᵢ)uᵢ, for orthonormal columns uᵢ: noiseless data with that spectrum."""
    return np.asarray((axes * np.sqrt(len(spectrum) * spectrum)).T)


@checked(
    _VARIANCES,
    (lambda spectrum, etas: len(etas) <= len(spectrum), "etas has more rows than there are axes"),
    spectrum="n",
    etas="m T",
    runs=POSITIVE_COUNT,
)
def gaussian_trials(spectrum: Array, etas: Array, runs: int, seed: int = 0) -> Array:
    """Trains APEX on fresh Gaussian samples, `runs` times at once, from random unit starts.

    Update t of neuron i has β = γ = etas[i, t]; with one row, this is Oja's rule. Returns the sine
    of each neuron's angle to its eigenvector, shape (m, T, runs), and NaN after an overflow.
    """
    rng, deviations = np.random.default_rng(seed), np.sqrt(spectrum)[:, None]
    W = rng.normal(size=(len(etas), len(spectrum), runs))
    W /= np.linalg.norm(W, axis=1, keepdims=True)
    squared_cosines = np.empty((*etas.shape, runs))
    with np.errstate(all="ignore"):
        for i, w in enumerate(W):
            a = np.zeros((i, runs))
            for t, eta in enumerate(etas[i]):
                x = deviations * rng.normal(size=w.shape)
                z = (W[:i] * x).sum(axis=1)
                y = (w * x).sum(axis=0) + (a * z).sum(axis=0)
                w += eta * y * (x - y * w)
                a -= eta * y * (z + y * a)
                squared_cosines[i, t] = w[i] ** 2 / (w * w).sum(axis=0)
    return np.sqrt(1 - squared_cosines)
