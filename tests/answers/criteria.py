"""A model-written answer, made from the release alone."""

import numpy as np


def scatter_matrices(X, labels, priors=None):
    X, labels = np.asarray(X, dtype=float), np.asarray(labels)
    groups = [X[labels == k] for k in np.unique(labels)]
    if priors is None:
        priors = [len(g) / len(X) for g in groups]
    m = sum(p * g.mean(axis=0) for p, g in zip(priors, groups))
    Sw, Sb = np.zeros((2, X.shape[1], X.shape[1]))
    for p, g in zip(priors, groups):
        mean = g.mean(axis=0)
        Sw += p * (g - mean).T @ (g - mean) / len(g)
        Sb += p * np.outer(mean - m, mean - m)
    return Sw, Sb


def mean_pairwise_distance(X, labels, priors=None):
    X = np.asarray(X, dtype=float)
    _, index, counts = np.unique(labels, return_inverse=True, return_counts=True)
    priors = counts / len(X) if priors is None else np.asarray(priors)
    w = (priors / counts)[index]
    return 0.5 * w @ ((X[:, None] - X[None]) ** 2).sum(axis=2) @ w


def distance_criteria(Sw, Sb):
    eig = np.linalg.eigvalsh(Sb)
    det = np.linalg.det
    J3 = -np.inf if eig[0] <= 1e-12 * eig[-1] else np.log(det(Sb) / det(Sw))
    J2 = np.trace(np.linalg.inv(Sw) @ Sb)
    return np.trace(Sw + Sb), J2, J3, np.trace(Sb) / np.trace(Sw), det(Sw + Sb) / det(Sw)


def generalized_entropy(p, alpha):
    p = np.asarray(p, dtype=float)
    p = p[p > 0]
    if alpha == 1:
        return -np.sum(p * np.log2(p))
    return (np.sum(p**alpha) - 1) / (2 ** (1 - alpha) - 1)


def entropy_criterion(X, labels, alpha):
    from collections import Counter, defaultdict

    cells = defaultdict(Counter)
    for row, label in zip(X, labels):
        cells[tuple(row)][label] += 1
    total = 0.0
    for cell in cells.values():
        counts = np.array(list(cell.values()))
        total += counts.sum() * generalized_entropy(counts / counts.sum(), alpha)
    return total / len(X)
