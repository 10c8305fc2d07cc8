"""Model-written answers, made from the release alone, but for `cancel_noise`."""

import numpy as np


def cost_gradient(w, x, d):
    return -(d - np.dot(w, x)) * np.asarray(x)


def random_weights(n, size, seed):
    rng = np.random.default_rng(seed)
    return rng.uniform(-size, size, n)


def lms(X, d, w0, eta, steps, stop=None, tol=0.0, patience=1):
    w = np.array(w0, dtype=float)
    errors = []
    hits = 0
    for t in range(steps):
        i = t % len(X)
        e = d[i] - w @ X[i]
        errors.append(e)
        change = eta * e * X[i]
        w = w + change
        if stop == "error":
            hit = abs(e) < tol
        elif stop == "weights":
            hit = np.linalg.norm(change) < tol
        else:
            hit = False
        hits = hits + 1 if hit else 0
        if hits >= patience:
            break
    return w, np.array(errors)


def lms_path(X, d, w0, eta, steps):
    path = [np.array(w0, dtype=float)]
    for t in range(steps):
        i = t % len(X)
        path.append(path[-1] - eta * cost_gradient(path[-1], X[i], d[i]))
    return np.array(path)


def learning_curve(X, d, w0, eta):
    errors = [lms(X[r], d[r], w0, eta, X.shape[1])[1] for r in range(len(X))]
    return np.mean(np.square(errors), axis=0)


def lms_memory(eta, steps):
    ages = np.arange(steps)[::-1]
    return (1 - eta) ** steps, eta * (1 - eta) ** ages


def cancel_noise(primary, reference, taps, eta):
    w = np.zeros(taps)
    line = np.zeros(taps)  # the delay line, newest first
    cleaned = np.zeros(len(primary))
    for t in range(len(primary)):
        line = np.roll(line, 1)
        line[0] = reference[t]  # overwrites the oldest value
        cleaned[t] = primary[t] - w @ line
        w = w + eta * cleaned[t] * line
    return cleaned, w
