"""A model-written answer, made from the release alone."""

import numpy as np


def oja(X, w0, eta, steps):
    w = np.array(w0, dtype=float)
    for t in range(steps):
        x = X[t % len(X)]
        y = w @ x
        w += eta * y * (x - y * w)
    return w


def apex_step(W, w, a, x, beta, gamma):
    z = W @ x
    y = w @ x + a @ z
    return w + beta * (y * x - y**2 * w), a - gamma * (y * z + y**2 * a)


def train_neuron(X, W, w0, a0, beta, gamma, tol, max_passes):
    w, a = w0, a0
    passes = 0
    while passes < max_passes:
        w_old, a_old = w, a
        for x in X:
            w, a = apex_step(W, w, a, x, beta, gamma)
        passes += 1
        if np.linalg.norm(w - w_old) < tol and np.linalg.norm(a - a_old) < tol:
            break
    y = X @ w + X @ W.T @ a
    return w, a, np.mean(y**2), passes


def apex(X, W0, eta, tol, max_passes):
    W = np.zeros(W0.shape)
    powers = np.zeros(len(W0))
    for i in range(len(W0)):
        step = eta if i == 0 else 1 / (max(len(X), 20) * powers[i - 1])
        W[i], _, powers[i], _ = train_neuron(
            X, W[:i], W0[i], np.zeros(i), step, step, tol, max_passes
        )
    return W, powers
