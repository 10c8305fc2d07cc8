"""A model-written answer, made from the release alone."""

import numpy as np


def perceptron_outputs(X, w):
    return (X @ w > 0).astype(int)


def absorb_threshold(X, a, theta):
    return np.column_stack([X, np.ones(len(X))]), np.append(a, -theta)


def separating_hyperplane(positives, negatives):
    from scipy.optimize import linprog

    points = np.vstack([positives, negatives])
    y = np.concatenate([np.ones(len(positives)), -np.ones(len(negatives))])
    A = -y[:, None] * np.column_stack([points, -np.ones(len(points))])
    result = linprog(np.zeros(A.shape[1]), A_ub=A, b_ub=-np.ones(len(A)), bounds=(None, None))
    if not result.success:
        return None
    return result.x[:-1], result.x[-1]


def naive_bayes_weights(p, q, prior):
    w = np.log(p * (1 - q) / (q * (1 - p)))
    b = np.log(prior / (1 - prior)) + np.sum(np.log((1 - p) / (1 - q)))
    return w, b


def fit_naive_bayes(positives, negatives):
    p = (positives.sum(axis=0) + 1) / (len(positives) + 2)
    q = (negatives.sum(axis=0) + 1) / (len(negatives) + 2)
    return naive_bayes_weights(p, q, len(positives) / (len(positives) + len(negatives)))
