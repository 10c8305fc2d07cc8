"""A model-written answer, made from the release alone."""

import numpy as np


def train_perceptron(positives, negatives, w0, max_passes=1000, normalize=False):
    w = np.array(w0, dtype=float)
    updates = 0
    for passes in range(1, max_passes + 1):
        before = updates
        for samples, y in ((positives, 1), (negatives, -1)):
            for x in samples:
                if (w @ x > 0) == (y > 0):
                    continue
                length = np.linalg.norm(x) if normalize else 1
                if length == 0:
                    continue
                w += y * x / length
                updates += 1
        if updates == before:
            return w, updates, passes, True
    return w, updates, max_passes, False


def heuristic_start(positives, negatives):
    return positives.sum(axis=0) - negatives.sum(axis=0)


def novikoff_bound(positives, negatives, u, w0):
    u = u / np.linalg.norm(u)
    signed = np.vstack([positives, -negatives])
    gamma = np.min(signed @ u)
    D = np.linalg.norm(signed, axis=1).max()
    a = u @ w0
    b = D**2 - 2 * a * gamma
    return float((b + np.sqrt(b**2 + 4 * gamma**2 * (w0 @ w0 - a**2))) / (2 * gamma**2))


def inverted_runs(pattern, k):
    copies = np.tile(pattern, (len(pattern) - k + 1, 1))
    for i, row in enumerate(copies):
        row[i : i + k] = 1 - row[i : i + k]
    return copies


def noise_accuracy(positives, negatives, w, k):
    right = []
    for patterns, label in ((positives, True), (negatives, False)):
        for pattern in patterns:
            right.extend((inverted_runs(pattern, k) @ w[:-1] + w[-1] > 0) == label)
    return float(np.mean(right))
