"""A model-written answer, made from the release alone."""

import numpy as np


def kl_transform(X, m, center=True):
    X = np.asarray(X, dtype=float)
    mean = X.mean(axis=0) if center else np.zeros(X.shape[1])
    D = X - mean
    values, vectors = np.linalg.eigh(D.T @ D / len(X))
    return vectors[:, ::-1][:, :m], values[::-1], mean


def kl_compress(X, m, center=True):
    A, _, mean = kl_transform(X, m, center)
    Y = (X - mean) @ A
    restored = mean + Y @ A.T
    return Y, restored, np.mean(np.sum((X - restored) ** 2, axis=1))


def extracted_j2(Sw, Sb, A):
    return np.trace(np.linalg.inv(A.T @ Sw @ A) @ (A.T @ Sb @ A))


def scatter_extraction(Sw, Sb, m):
    from scipy.linalg import eigh

    _, vectors = eigh(Sb, Sw)
    return vectors[:, -m:]
