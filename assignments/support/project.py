"""Public properties of the project, and the two reductions that it compares with K-L."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from propgrade.kit import Callback, Subject, expect_close, expect_table, expect_unchanged, show

Numbers = NDArray[Any]
Reduction = Callable[[Numbers, Numbers, Numbers], tuple[Numbers, Numbers]]
SIZES = (1, 2, 4, 6, 9, 12, 16, 24, 32, 40, 48, 56)


def class_directions(X: Numbers, labels: Numbers) -> tuple[Numbers, Numbers]:
    """Directions as columns, and the share of the variance along each that lies between classes.

    They are the axes of scatter extraction. Constant features are left out, so none is singular.
    """
    U, lengths, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    kept = lengths > 1e-8 * lengths[0]
    members = labels[:, None] == np.unique(labels)
    turn, overlaps, _ = np.linalg.svd(U[:, kept].T @ (members / np.sqrt(members.sum(axis=0))))
    count = min(members.shape[1] - 1, len(turn))
    return (Vt[kept].T / lengths[kept]) @ turn[:, :count], overlaps[:count] ** 2


def criterion_j2(X: Numbers, labels: Numbers) -> float:
    """J2 = tr(Sw⁻¹Sb) of these features."""
    shares = class_directions(X, labels)[1]
    return float(np.sum(shares / (1 - shares)))


def by_scatter(m: int) -> Reduction:
    """Scatter extraction. With c classes, it gives at most c - 1 features."""

    def reduce(X_train: Numbers, labels: Numbers, X_test: Numbers) -> tuple[Numbers, Numbers]:
        A = class_directions(X_train, labels)[0][:, :m]
        return X_train @ A, X_test @ A

    return reduce


def by_selection(m: int) -> Reduction:
    """Keeps the m features that have the highest J2 alone."""

    def reduce(X_train: Numbers, labels: Numbers, X_test: Numbers) -> tuple[Numbers, Numbers]:
        members = labels[:, None] == np.unique(labels)
        centred = X_train - X_train.mean(axis=0)
        between = ((centred.T @ members) ** 2 / members.sum(axis=0)).sum(axis=1)
        shares = between / np.maximum((centred**2).sum(axis=0), 1e-12)
        kept = np.argsort(-shares, kind="stable")[:m]
        return X_train[:, kept], X_test[:, kept]

    return reduce


def tidies_four_rows(tidy: Subject) -> None:
    """Of four rows, the incomplete one and the repeat go, and the labels get one spelling."""
    table = pd.DataFrame(
        {"digit": ["One ", "two", "six", "One "], "r0c0": [3, np.nan, 5, 3]}, index=[7, 8, 9, 7]
    )
    wanted = pd.DataFrame({"digit": ["one", "six"], "r0c0": [3, 5]}, index=[7, 9])
    expect_table(tidy(table), wanted, "The table", ignore=["dtypes"])


def makes_categories(tidy: Subject) -> None:
    """The labels are in a column of categories."""
    table = tidy(pd.DataFrame({"digit": ["one", "six"], "r0c0": [3, 5]}))
    kind = table.dtypes.get("digit")
    assert kind == "category", f'The column "digit" should have the dtype category, not {kind}.'


def spreads_each_class(
    stratified_folds: Subject, labels: pd.Series, k: int, rng: np.random.Generator
) -> None:
    """Each class is spread over the folds as evenly as its size allows."""
    folds = stratified_folds(labels, k, rng).to_numpy()
    assert len(folds) == len(labels), f"It should have {len(labels)} rows, not {len(folds)}."
    assert all(fold in range(k) for fold in folds), f"The folds should be from 0 to {k - 1}."
    for label in labels.unique():
        counts = [int(np.sum(folds[labels.to_numpy() == label] == fold)) for fold in range(k)]
        assert max(counts) - min(counts) <= 1, f"The folds hold {counts} rows of {show(label)}."


def folds_with(stratified_folds: Subject, seed: int) -> list[int]:
    labels = pd.Series(["one"] * 9 + ["six"] * 6)
    return list(stratified_folds(labels, 3, np.random.default_rng(seed)))


def follows_its_generator(stratified_folds: Subject) -> None:
    """Two generators with one seed give the same folds."""
    assert folds_with(stratified_folds, 0) == folds_with(stratified_folds, 0), (
        "The folds differ. Draw from rng, and not from np.random."
    )


def shuffles(stratified_folds: Subject) -> None:
    """Generators with other seeds give other folds."""
    first, *others = (folds_with(stratified_folds, seed) for seed in range(3))
    assert any(other != first for other in others), "The folds are always the same."


def projects_onto_a_line(KLTransform: Subject) -> None:
    """Points on a line through (1, 2), along (3, 4), keep their distances from that mean."""
    kl = KLTransform(1)
    kl.fit(np.array([[4.0, 6], [1, 2], [-2, -2]]))
    expect_close(
        np.abs(kl.transform(np.array([[4.0, 6], [1, 2], [-2, -2]]))), [[5], [0], [5]], "|Y|"
    )


def uses_the_training_mean(KLTransform: Subject, X: Numbers, Z: Numbers, m: int) -> None:
    """New rows are measured from the mean of the training set, along its axes."""
    kl = KLTransform(m)
    kl.fit(X)
    expect_close(kl.mean, X.mean(axis=0), "mean")
    expect_close(kl.transform(Z), (Z - X.mean(axis=0)) @ kl.axes, "The result")


def kl_returns_self(KLTransform: Subject) -> None:
    """fit returns the object itself."""
    kl = KLTransform(1)
    assert kl.fit(np.array([[0.0, 1], [2, 1]])) is kl, "fit should end with `return self`."


def machine_returns_self(OneAgainstAll: Subject) -> None:
    """fit returns the object itself."""
    machine = OneAgainstAll()
    returned = machine.fit(np.array([[0.0], [1]]), np.array([0, 1]))
    assert returned is machine, "fit should end with `return self`."


def reads_three_corners(OneAgainstAll: Subject) -> None:
    """It tells three corners apart, whatever their labels."""
    machine = OneAgainstAll()
    machine.fit(np.array([[0.0, 0], [4, 0], [0, 4]]), np.array(["one", "six", "two"]))
    expect_close(machine.predict(np.array([[0.0, 3], [3, 0], [1, 0]])), ["two", "six", "one"], "It")


def all_features() -> Callback:
    return Callback(lambda X, labels, Z: (X, Z), "lambda X, labels, Z: (X, Z)")


def counts_one_miss(held_out_error: Subject) -> None:
    """Of six points on a line, one lies among the other class, and only that one is misread."""
    X = np.array([[0.0], [1], [8], [9], [10], [7]])
    labels, folds = np.array([3, 3, 5, 5, 5, 3]), np.array([0, 1, 0, 1, 2, 2])
    expect_close(held_out_error(all_features(), X, labels, folds), 1 / 6, "The error")


def holds_each_fold_out(error: Subject, X: Numbers, labels: Numbers, folds: Numbers) -> None:
    """reduce learns from the other folds alone, and inputs are left unchanged."""
    seen = []

    def rows(X: Numbers, labels: Numbers) -> list[Any]:
        return sorted(zip(np.asarray(X).tolist(), np.asarray(labels).tolist()))

    def watch(X_train: Numbers, labels_train: Numbers, X_test: Numbers) -> tuple[Numbers, Numbers]:
        seen.append(rows(X_train, labels_train))
        return X_train, X_test

    error(Callback(watch, "lambda X, labels, Z: print(len(X), 'rows') or (X, Z)"), X, labels, folds)
    wanted = [rows(X[folds != fold], labels[folds != fold]) for fold in np.unique(folds)]
    assert all(training in wanted for training in seen) and all(w in seen for w in wanted), (
        f"reduce should get training sets of {[*map(len, wanted)]} rows, each without one fold. "
        f"It got {[*map(len, seen)]}."
    )
    expect_unchanged(error)
