"""A model-written answer, made from the release alone."""

import numpy as np


def lms_step(w, x, d, eta):
    return w + eta * (d - w @ x) * x


def input_correlation(X):
    A = np.column_stack([np.ones(len(X)), X])
    return A.T @ A / len(A)


def step_bounds(R):
    return 2 / np.linalg.eigvalsh(R).max(), 2 / np.trace(R)


def mean_square_deviation(X, w_star, w0, eta, steps):
    weights = [np.array(w0, dtype=float)]
    means = [np.sum((w0 - w_star) ** 2)]
    for _ in range(steps):
        weights = [lms_step(w, x, w_star @ x, eta) for w in weights for x in X]
        means.append(np.mean([np.sum((w - w_star) ** 2) for w in weights]))
    return np.array(means, dtype=float)


def gaussian_step_limit(eigenvalues):
    from scipy.optimize import brentq

    lam = np.asarray(eigenvalues, dtype=float)

    def excess(eta):
        return np.sum(eta * lam / (2 * (1 - eta * lam))) - 1

    return brentq(excess, 0, 0.999 / lam.max())


def gaussian_learning_curve(eigenvalues, k0, eta, noise, steps):
    lam = np.asarray(eigenvalues, dtype=float)
    k = np.array(k0, dtype=float)
    curve = [noise + lam @ k]
    for _ in range(steps):
        k = (1 - 2 * eta * lam + 2 * eta**2 * lam**2) * k + eta**2 * lam * curve[-1]
        curve.append(noise + lam @ k)
    return np.array(curve)
