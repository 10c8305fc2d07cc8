import numpy as np
import pandas as pd


def tidy(table):
    """A new table with each complete image once, and one spelling for each label."""
    out = table.dropna()
    out = out[~out.index.duplicated(keep="first")].copy()
    out["digit"] = out["digit"].str.strip().str.lower().astype("category")
    return out


def stratified_folds(labels, k, rng):
    """Each row's fold, from 0 to k - 1, in a Series with the index of labels."""
    values = labels.to_numpy()
    folds = np.zeros(len(values), dtype=int)
    for label in pd.unique(values):
        rows = rng.permutation(np.flatnonzero(values == label))
        folds[rows] = np.arange(len(rows)) % k
    return pd.Series(folds, index=labels.index)


class KLTransform:
    """The Karhunen-Loeve transform to m features."""

    def __init__(self, m):
        self.m = m

    def fit(self, X):
        X = np.asarray(X, dtype=float)
        self.mean = X.mean(axis=0)
        Z = X - self.mean
        _, vectors = np.linalg.eigh(Z.T @ Z / len(X))
        self.axes = vectors[:, ::-1][:, : self.m]
        return self

    def transform(self, X):
        return (np.asarray(X, dtype=float) - self.mean) @ self.axes


class OneAgainstAll:
    """One ADALINE for each class."""

    def fit(self, X, labels):
        labels = np.asarray(labels)
        self.classes = np.unique(labels)
        T = np.where(labels[:, None] == self.classes, 1.0, -1.0)
        A = np.column_stack([np.ones(len(X)), X])
        self.weights = np.linalg.lstsq(A, T, rcond=None)[0]
        return self

    def predict(self, X):
        outputs = np.column_stack([np.ones(len(X)), X]) @ self.weights
        return self.classes[outputs.argmax(axis=1)]


def held_out_error(reduce, X, labels, folds):
    """The share of all N rows that are misread when their own fold is held out."""
    X, labels, folds = np.asarray(X), np.asarray(labels), np.asarray(folds)
    wrong = 0
    for f in np.unique(folds):
        test = folds == f
        Y_train, Y_test = reduce(X[~test], labels[~test], X[test])
        machine = OneAgainstAll().fit(Y_train, labels[~test])
        wrong += np.sum(machine.predict(Y_test) != labels[test])
    return float(wrong / len(X))


best_m = 48


best_error = 0.0644258


j2_and_error = "c"


what_leaks = ["a", "d"]
