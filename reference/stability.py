"""How large the step of LMS may be: the textbook's bounds, and the exact limits.

Samples are independent and identically distributed throughout. The deviation v = w − w* is the
distance still to go; "stable" means that E‖v‖² stays bounded.
"""

import itertools

import numpy as np

from reference.arguments import COUNT, NON_NEGATIVE, POSITIVE, POSITIVE_COUNT, Array, Rule, checked


def _is_correlation(R: Array) -> bool:
    slack = 1e-9 * np.abs(R).max()
    return bool(R.any() and np.abs(R - R.T).max() <= slack and np.linalg.eigvalsh(R)[0] >= -slack)


CORRELATION: Rule = (_is_correlation, "R must be symmetric, positive semidefinite and not zero")
SPECTRUM: Rule = (lambda eigenvalues: eigenvalues.min() > 0, "eigenvalues must be positive")
MOMENTS: Rule = (lambda k0: k0.min() >= 0, "k0 holds mean squares, which cannot be negative")
EXCITING: Rule = (lambda X: X.any(), "X must not be all zeros")
FINITE: Rule = (lambda x: np.ndim(x) == 0 and np.isfinite(x), "one finite number")


# The update, and the textbook's bounds


@checked(w="n", x="n", d=FINITE, eta=POSITIVE)
def lms_step(w: Array, x: Array, d: float, eta: float) -> Array:
    """One LMS update of the weights w, on the input x with target d and step size eta.

    w and x have shape (n,); x already holds its bias entry, if there is one.
    Returns the new weights, shape (n,). Integer arrays work, and inputs are left unchanged.
    """
    error: float = d - w @ x
    return w + eta * error * x


@checked(X="N n")
def input_correlation(X: Array) -> Array:
    """The correlation matrix R = E[xxᵀ] of a unit whose input x is a 1 followed by a row of X.

    X has shape (N, n) and no bias column. E is the mean over the N rows; nothing is centred.
    Returns R, shape (n + 1, n + 1), with the bias first.
    Integer arrays work, and X is left unchanged.
    """
    inputs = np.column_stack([np.ones(len(X)), X])
    return np.asarray(inputs.T @ inputs / len(X))


@checked(CORRELATION, R="n n")
def step_bounds(R: Array) -> tuple[float, float]:
    """The textbook's two bounds on the step size, as the tuple (2/λmax, 2/tr R).

    R has shape (n, n). It is symmetric, positive semidefinite and not zero; it may be singular.
    Integer arrays work, and R is left unchanged.
    """
    largest = np.linalg.eigvalsh(R).max()
    return float(2 / largest), float(2 / np.trace(R))


@checked(CORRELATION, R="n n", v0="n", eta=POSITIVE, steps=COUNT)
def mean_deviation(R: Array, v0: Array, eta: float, steps: int) -> Array:
    """E v = (I − ηR)ᵗv₀ after t steps. It vanishes from every start exactly when η < 2/λmax."""
    return np.asarray(np.linalg.matrix_power(np.eye(len(R)) - eta * R, steps) @ v0)


# Any distribution, given as equally likely rows


@checked(X="N n", w_star="n", w0="n", eta=POSITIVE, steps=COUNT)
def mean_square_deviation(X: Array, w_star: Array, w0: Array, eta: float, steps: int) -> Array:
    """The exact mean of ‖w − w_star‖² under LMS from w0, after 0, 1, …, `steps` updates.

    Each update draws one of the N rows of X, shape (N, n), all equally likely and independently
    of earlier draws. The target of a row x is w_star·x. Nothing is random here: the mean after
    t updates is over all Nᵗ sequences of rows, and N and `steps` are small enough to try them.
    w_star and w0 have shape (n,). No bias is added.

    Returns an array of shape (steps + 1,). Integer arrays work, and inputs are left unchanged.
    """
    levels = [[w0]]
    for _ in range(steps):
        levels.append([lms_step(w, x, w_star @ x, eta) for w in levels[-1] for x in X])
    return np.array([np.sum((np.array(level) - w_star) ** 2) / len(level) for level in levels])


@checked(EXCITING, X="N n")
def safe_step(X: Array) -> float:
    """2/max‖x‖², below which no single update overshoots. It is never above the exact limit."""
    return float(2 / np.square(X, dtype=float).sum(axis=1).max())


@checked(EXCITING, X="N n")
def mean_square_step_limit(X: Array) -> float:
    """The exact limit η* = 1/μ for inputs drawn from the rows of X, within the range of R.

    μ is the largest generalised eigenvalue of E[(x⊗x)(x⊗x)ᵀ] against R⊗I + I⊗R. Along R's
    eigenvectors the second matrix is diagonal, with entries λᵢ + λⱼ.
    """
    eigenvalues, Z = _modes(X)
    sums = np.add.outer(eigenvalues, eigenvalues)
    products = Z[:, :, None] * Z[:, None, :] / np.sqrt(sums)
    return float(len(Z) / np.linalg.norm(products.reshape(len(Z), -1), 2) ** 2)


@checked(EXCITING, X="N n", eta=POSITIVE)
def mean_square_growth(X: Array, eta: float) -> float:
    """The long-run factor by which a step multiplies E‖v‖², within the range of R.

    It is the spectral radius of E[(I − ηxxᵀ)⊗(I − ηxxᵀ)], and crosses 1 at η*.
    """
    _, Z = _modes(X)
    maps = (np.eye(len(z)) - eta * np.outer(z, z) for z in Z)
    return float(np.linalg.norm(sum(np.kron(A, A) for A in maps) / len(Z), 2))


def _modes(X: Array) -> tuple[Array, Array]:
    """R's non-zero eigenvalues, and the coordinates of the rows along their eigenvectors."""
    X = X.astype(float)
    eigenvalues, vectors = np.linalg.eigh(X.T @ X / len(X))
    excited = eigenvalues > 1e-12 * eigenvalues.max()
    return eigenvalues[excited], X @ vectors[:, excited]


# Zero-mean Gaussian inputs


@checked(SPECTRUM, eigenvalues="n")
def gaussian_grid(eigenvalues: Array) -> Array:
    """6ⁿ equally likely rows with the first five moments of N(0, diag(eigenvalues))."""
    values = np.sqrt(3) * np.array([-1, 0, 0, 0, 0, 1])
    rows = np.array(list(itertools.product(values, repeat=len(eigenvalues))))
    return np.asarray(rows * np.sqrt(eigenvalues))


@checked(SPECTRUM, eigenvalues="n")
def gaussian_step_limit(eigenvalues: Array) -> float:
    """The step size η* below which LMS is mean-square stable on zero-mean Gaussian inputs.

    It is the one η between 0 and 1/λmax at which S = Σ ηλᵢ / (2(1 − ηλᵢ)) equals 1.
    eigenvalues has shape (n,) and holds those of R: positive, in any order.

    Returns η* to within 1e-8 (relative to η*, if that exceeds 1).
    Integer arrays work, and the input is left unchanged.
    """
    # Any root finder will do. None is needed, though: with μ = 1/η and u = √λ, S = 1 is the
    # characteristic equation of diag(λ) + uuᵀ/2, and only its largest root exceeds λmax.
    u = np.sqrt(eigenvalues, dtype=float)
    return float(1 / np.linalg.eigvalsh(np.diag(eigenvalues) + np.outer(u, u) / 2).max())


@checked(SPECTRUM, eigenvalues="n")
def gaussian_safe_step(eigenvalues: Array) -> float:
    """2/(tr R + 2λmax), which is never above η* and equals it when all eigenvalues agree."""
    return float(2 / (eigenvalues.sum() + 2.0 * eigenvalues.max()))


@checked(SPECTRUM, MOMENTS, eigenvalues="n", k0="n", eta=POSITIVE, noise=NON_NEGATIVE, steps=COUNT)
def gaussian_learning_curve(
    eigenvalues: Array, k0: Array, eta: float, noise: float, steps: int
) -> Array:
    """The exact mean squared error of LMS on zero-mean Gaussian inputs, after 0, 1, …, steps steps.

    eigenvalues has shape (n,) and holds those of R: positive, in any order. k0[i] is the mean
    square of the starting deviation along the eigenvector of eigenvalues[i]. `noise` is the
    variance σ² of the targets' noise. eta may be above the limit; the curve then grows.

    Returns an array of shape (steps + 1,). Integer arrays work, and inputs are left unchanged.
    """
    rates = eta * eigenvalues
    kept = 1 - 2 * rates + 2 * rates**2
    k = k0.astype(float)
    curve = [noise + eigenvalues @ k]
    for _ in range(steps):
        k = kept * k + eta * rates * curve[-1]
        curve.append(noise + eigenvalues @ k)
    return np.array(curve)


@checked(SPECTRUM, eigenvalues="n", eta=POSITIVE)
def misadjustment(eigenvalues: Array, eta: float) -> float:
    """S/(1 − S): the final error's excess over the noise, as a share of it. Infinite from η* on."""
    rates = eta * eigenvalues
    S = np.sum(rates / (2 * (1 - rates))) if rates.max() < 1 else np.inf
    return float(S / (1 - S)) if S < 1 else np.inf


@checked(SPECTRUM, eigenvalues="n", eta=POSITIVE)
def settling_time(eigenvalues: Array, eta: float) -> float:
    """The steps in which the learning curve's slowest part falls by e. Infinite from η* on."""
    rates = eta * eigenvalues
    growth = np.linalg.eigvalsh(np.diag(1 - 2 * rates + 2 * rates**2) + np.outer(rates, rates))[-1]
    return float(-1 / np.log(growth)) if growth < 1 else np.inf


@checked(
    SPECTRUM,
    eigenvalues="n",
    v0="n",
    eta=POSITIVE,
    noise=NON_NEGATIVE,
    steps=COUNT,
    runs=POSITIVE_COUNT,
)
def simulate_gaussian(
    eigenvalues: Array, v0: Array, eta: float, noise: float, steps: int, runs: int, seed: int = 0
) -> Array:
    """σ² + vᵀRv along random runs of LMS with R = diag(eigenvalues); shape (runs, steps + 1).

    The mean over runs estimates `gaussian_learning_curve` with k0 = v0², badly so near and above
    η*, where rare runs carry the mean.
    """
    rng = np.random.default_rng(seed)
    V = np.tile(v0.astype(float), (runs, 1))
    excess = [V**2 @ eigenvalues]
    for _ in range(steps):
        X = rng.normal(size=V.shape) * np.sqrt(eigenvalues)
        errors = rng.normal(size=runs) * np.sqrt(noise) - (V * X).sum(axis=1)
        V += eta * errors[:, None] * X
        excess.append(V**2 @ eigenvalues)
    return np.asarray(noise + np.transpose(excess))
