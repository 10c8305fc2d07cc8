"""A model-written answer, made from the release alone."""

import numpy as np


def adaline_output(X, w):
    return np.where(w[0] + X @ w[1:] > 0, 1, -1)


def wiener_weights(X, d):
    R = X.T @ X / len(X)
    p = X.T @ d / len(X)
    return np.linalg.pinv(R) @ p


def quadratic_inputs(X):
    x1, x2 = X.T
    return np.column_stack([np.ones(len(X)), x1, x1**2, x1 * x2, x2**2, x2])


def madaline_output(X, W):
    return np.min([adaline_output(X, w) for w in W], axis=0)


def fit_madaline(X, D):
    inputs = np.column_stack([np.ones(len(X)), X])
    return np.array([wiener_weights(inputs, d) for d in D.T])
