"""Reading digits: feature reduction and a linear machine, judged on unseen data."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]
Reducer = Callable[[Array, Array, Array], tuple[Array, Array]]


def tidy(table: pd.DataFrame) -> pd.DataFrame:
    """A new table with each complete image once, and one spelling for each label.

    table has a column "digit" of labels, and columns of pixels. Its index names the images.

    1. Drop every row that has a missing entry.
    2. Of the remaining rows with the same index label, keep the first. Two different images may
       have the same pixels.
    3. Write each label in lower case, with no spaces around it, in a column of dtype "category".

    Keep the index, the order of rows and of columns, and the pixels as they are.
    """
    complete = table.dropna()
    once = complete[~complete.index.duplicated()]
    labels = once["digit"].str.strip().str.lower()
    return once.assign(digit=labels.astype("category"))


def stratified_folds(labels: pd.Series, k: int, rng: np.random.Generator) -> pd.Series:
    """Each row's fold, a whole number from 0 to k - 1, in a Series with the index of labels.

    Shuffle the rows of each class, and deal them out to the folds. For each class, the numbers of
    its rows in any two folds then differ by at most 1. The folds' total sizes may differ by more.
    Draw all randomness from rng.
    """
    folds = np.empty(len(labels), dtype=int)
    for label in labels.unique():
        rows = np.flatnonzero(labels == label)
        folds[rng.permutation(rows)] = np.arange(len(rows)) % k
    return pd.Series(folds, index=labels.index)


class KLTransform:
    """The Karhunen–Loève transform to m features, learned from one set and applied to any."""

    def __init__(self, m: int) -> None:
        self.m = m

    def fit(self, X: Array) -> Self:
        """Learns from the array X, of shape (N, n), and returns self.

        Sets self.mean, of shape (n,), and self.axes, of shape (n, m). Its columns are unit
        eigenvectors of the covariance of X, for the m largest eigenvalues, in descending order.
        Either sign will do, and n may be 1. Whatever an earlier fit learned is forgotten.
        """
        self.mean = X.mean(axis=0)
        centred = X - self.mean
        _, eigenvectors = np.linalg.eigh(centred.T @ centred)
        self.axes = eigenvectors[:, ::-1][:, : self.m]
        return self

    def transform(self, X: Array) -> Array:
        """The coordinates of the rows of X along the axes, from the mean that fit found.

        X has shape (M, n), and the result (M, m).
        """
        return np.asarray((X - self.mean) @ self.axes)


class OneAgainstAll:
    """One ADALINE for each class, which tells that class from all the others."""

    def fit(self, X: Array, labels: Array) -> Self:
        """Learns from the arrays X, of shape (N, n), and labels, of shape (N,), and returns self.

        Labels may be any numbers or strings. Sets self.classes, the c different labels in sorted
        order, and self.weights, of shape (n + 1, c). Column j holds least-squares weights, bias
        first, for the target +1 on class j and -1 on the rest. If columns of X depend on each
        other, any best weights will do. Whatever an earlier fit learned is forgotten.
        """
        self.classes = np.unique(labels)
        targets = np.where(labels[:, None] == self.classes, 1.0, -1.0)
        self.weights = np.linalg.lstsq(with_bias(X), targets)[0]
        return self

    def predict(self, X: Array) -> Array:
        """For each row of X, the label of the class whose unit has the largest analogue output."""
        outputs = with_bias(X) @ self.weights
        return np.asarray(self.classes[outputs.argmax(axis=1)])


def with_bias(X: Array) -> Array:
    return np.column_stack([np.ones(len(X)), X])


def held_out_error(reduce: Reducer, X: Array, labels: Array, folds: Array) -> float:
    """The share of all N rows that are misread when their own fold is held out.

    All are arrays: X has shape (N, n), and labels and folds (N,). For each fold, the others are the
    training set. reduce(X_train, labels_train, X_test) returns (Y_train, Y_test), the two sets with
    fewer features. A OneAgainstAll is fitted to Y_train, and predicts the labels of Y_test.
    """
    misread = 0
    for fold in np.unique(folds):
        train, test = folds != fold, folds == fold
        Y_train, Y_test = reduce(X[train], labels[train], X[test])
        machine = OneAgainstAll().fit(Y_train, labels[train])
        misread += np.sum(machine.predict(Y_test) != labels[test])
    return float(misread / len(X))


def error_curves(errors: pd.DataFrame) -> None:
    """Plot the held-out error against m, with one line for each column of `errors`.

    Label both axes, and add a legend. Choose a scale on which errors of 0.07 and 0.09 differ.
    """
    import matplotlib.pyplot as plt

    for method, marker in zip(errors.columns, "os^"):
        plt.semilogy(errors.index, errors[method], marker=marker, label=method)
    plt.xlabel("features kept, m")
    plt.ylabel("held-out error")
    plt.legend()
    plt.show()


def kl_features(m: int, X_train: Array, labels: Array, X_test: Array) -> tuple[Array, Array]:
    kl = KLTransform(m).fit(X_train)
    return kl.transform(X_train), kl.transform(X_test)


def kl_errors() -> pd.Series:
    """The held-out error of K-L for each m that the lesson tries, on its folds."""
    digits = tidy(pd.read_csv("data/digits.csv", index_col="image"))
    X, labels = digits.drop(columns="digit").to_numpy(float), digits["digit"].to_numpy(str)
    folds, sizes = np.arange(len(X)) % 5, (1, 2, 4, 6, 9, 12, 16, 24, 32, 40, 48, 56)
    return pd.Series({m: held_out_error(partial(kl_features, m), X, labels, folds) for m in sizes})


def best_m() -> int:
    """The m at which K-L has its least held-out error."""
    return int(kl_errors().idxmin())


def best_error() -> float:
    """K-L's held-out error at that m, as a fraction."""
    return float(kl_errors().min())
