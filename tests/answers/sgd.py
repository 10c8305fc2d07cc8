"""A model-written answer, made from the release alone."""

import numpy as np


def loss_and_gradient(X, y, w):
    A = np.column_stack([-np.ones(len(X)), X])
    r = A @ w - y
    return r @ r, 2 * A.T @ r


def batch_descent(X, y, w0, eta, steps):
    w = np.array(w0, dtype=float)
    Q, gradient = loss_and_gradient(X, y, w)
    losses = [Q]
    for _ in range(steps):
        w = w - eta * gradient
        Q, gradient = loss_and_gradient(X, y, w)
        losses.append(Q)
    return w, np.array(losses)


def sample_order(N, steps, seed):
    return np.random.default_rng(seed).integers(0, N, size=steps)


def adaline_sgd(X, y, w0, eta, smoothing, order):
    A = np.column_stack([-np.ones(len(X)), X])
    w = np.array(w0, dtype=float)
    Q = [np.sum((A @ w - y) ** 2)]
    for i in order:
        r = w @ A[i] - y[i]
        w -= eta * r * A[i]
        Q.append((1 - smoothing) * Q[-1] + smoothing * r**2)
    return w, np.array(Q)


def stopping_step(history, tol, patience=1):
    quiet = 0
    for t in range(1, len(history)):
        if np.linalg.norm(history[t] - history[t - 1]) < tol:
            quiet += 1
        else:
            quiet = 0
        if quiet == patience:
            return t
    return len(history) - 1
