"""The two classes, and the cross-validation that uses them."""

from typing import Any, Self

import numpy as np

from assignments.support import project as public
from graders.project.data import NO_LIBRARIES
from propgrade.author import Callback, Exercise, Subject, assume, expect_close, expect_unchanged
from propgrade.author import strategies as draw
from propgrade.author.strategies import Array, Case, Dice
from reference import project as reference

ANY_RESULT = {"fit": "object"}  # so that a missing `return self` fails one law, not all


def cloud(dice: Dice, n: int) -> Array:
    """Points about some mean, with a clear gap between any two eigenvalues."""
    spokes = np.diag(dice.rng.permutation(n) + 1.0) @ dice.rotation(n)
    return np.asarray(dice.rng.permutation(np.vstack([spokes, -spokes])) + dice.numbers(n))


@draw.with_dice
def clouds(dice: Dice) -> Case:
    n = dice.size(2, 5)
    new = dice.numbers(dice.size(1, 4), n)
    return {"X": cloud(dice, n), "other": cloud(dice, n), "Z": new, "m": dice.size(1, n)}


kl = Exercise(reference.KLTransform, ANY_RESULT, provided=["__init__"], forbid=NO_LIBRARIES)
kl.public(public.projects_onto_a_line, points=0.5)
kl.public(public.uses_the_training_mean, points=2, given=clouds(), cases=30)
kl.public(public.kl_returns_self, points=0.5)


def expect_axes_of(model: Any, X: Array, m: int) -> None:
    right = reference.KLTransform(m).fit(X)
    expect_close(model.mean, right.mean, "mean")
    axes = model.axes
    signs = np.where((axes * right.axes).sum(axis=0) < 0, -1, 1)
    expect_close(axes, right.axes * signs, "axes", tolerance=1e-7)


@kl.law(points=1.5, given=clouds(), cases=30)
def finds_the_axes(KLTransform: Subject, X: Array, m: int) -> None:
    """The axes are the leading eigenvectors of the covariance, in order."""
    model = KLTransform(m)
    model.fit(X)
    expect_axes_of(model, X, m)


@kl.law(points=0.5, examples=[draw.example(X=[[1.0], [2.0], [6.0]], m=1)])
def takes_one_feature(KLTransform: Subject, X: Array, m: int) -> None:
    """Data with a single feature works too."""
    finds_the_axes(KLTransform, X, m)


@kl.law(points=1, given=clouds(), cases=15, weak=True)
def kl_keeps_apart(KLTransform: Subject, X: Array, other: Array, Z: Array, m: int) -> None:
    """A second fit forgets the first, two objects share nothing, and inputs are left unchanged."""
    first, second = KLTransform(m), KLTransform(m)
    first.fit(X)
    before = first.transform(Z)
    second.fit(other)
    expect_close(first.transform(Z), before, "After another object's fit, the result")
    second.fit(X)
    expect_close(abs(second.transform(Z)), abs(before), "Up to signs, the result", tolerance=1e-7)
    expect_unchanged(KLTransform)


kl.mistake(
    "mean of the test set",
    "transform centres X on its own mean. It should use the mean that fit found.",
    {"(X - self.mean) @": "(X - X.mean(axis=0)) @"},
)
kl.mistake(
    "state on the class",
    "You keep what fit learns on the class, where all objects share it. Keep it on self.",
    {"self.mean =": "KLTransform.mean =", "self.axes =": "KLTransform.axes ="},
)
kl.mistake(
    "least eigenvalues",
    "You keep the axes of least variance. eigh sorts upwards, so reverse its columns.",
    {"[:, ::-1]": ""},
)
kl.mistake(
    "not centred",
    "You diagonalise XᵀX as it is. Subtract the mean first.",
    {"centred = X - self.mean": "centred = X"},
)
kl.mistake(
    "fit returns nothing",
    "fit does not return self, so calls cannot be chained.",
    {"return self\n": "pass\n"},
    minor=True,
)
kl.mistake(
    "np.cov of one feature",
    "For a single feature, np.cov gives a number and not a matrix. np.atleast_2d mends that.",
    {"centred.T @ centred": "np.cov(centred.T)"},
    minor=True,
)
kl.variation(
    "by SVD, with other signs",
    {
        "_, eigenvectors = np.linalg.eigh(centred.T @ centred)": "Vt = np.linalg.svd(centred)[2]",
        "eigenvectors[:, ::-1][:, : self.m]": "-Vt[: self.m].T",
    },
)


@draw.with_dice
def classes(dice: Dice, *names: list[Any]) -> Case:
    dice.lengths["n"] = n = dice.size(1, 4)
    dice.lengths["N"] = dice.size(n + 3, n + 12)
    case = dice.draw(draw.labelled("X", "labels", dice.pick(*names)))
    return {**case, "Z": dice.numbers(dice.size(1, 5), n)}


def right_machine(X: Array, labels: Array, Z: Array) -> reference.OneAgainstAll:
    """Discards a case that rounding, or the choice among best weights, could decide."""
    machine = reference.OneAgainstAll().fit(X, labels)
    outputs = np.sort(reference.with_bias(Z) @ machine.weights, axis=1)
    assume(np.linalg.cond(reference.with_bias(X)) < 1e3)
    assume(len(machine.classes) == 1 or (outputs[:, -1] - outputs[:, -2]).min() > 1e-6)
    return machine


NUMBERED, NAMED = classes([0, 1], [0, 1, 2]), classes([7, 3, 5], ["one", "six", "two"], [-1, 1])

machine = Exercise(reference.OneAgainstAll, ANY_RESULT, forbid=NO_LIBRARIES)
machine.public(public.reads_three_corners, points=0.5)
machine.public(public.machine_returns_self, points=0.5)


@machine.law(points=1.5, given=NUMBERED, cases=30)
def fits_each_unit(OneAgainstAll: Subject, X: Array, labels: Array, Z: Array) -> None:
    """Each column of weights is the least-squares fit to its class's targets, bias first."""
    right, machine = right_machine(X, labels, Z), OneAgainstAll()
    machine.fit(X, labels)
    expect_close(machine.weights, right.weights, "weights", tolerance=1e-7)


@machine.law(points=1.5, given=NUMBERED, cases=30)
def takes_the_largest(OneAgainstAll: Subject, X: Array, labels: Array, Z: Array) -> None:
    """Each row goes to the unit with the largest output, alone as among other rows."""
    wanted, machine = right_machine(X, labels, Z).predict(Z), OneAgainstAll()
    machine.fit(X, labels)
    expect_close(machine.predict(Z), wanted, "The labels")
    expect_close(machine.predict(Z[-1:]), wanted[-1:], "The label")


@machine.law(points=1, given=NAMED, cases=20)
def takes_any_labels(OneAgainstAll: Subject, X: Array, labels: Array, Z: Array) -> None:
    """Labels may be any numbers or strings, and classes lists them in order."""
    right, machine = right_machine(X, labels, Z), OneAgainstAll()
    machine.fit(X, labels)
    expect_close(machine.predict(Z), right.predict(Z), "The labels")
    expect_close(machine.classes, right.classes, "classes")


@machine.law(points=0.5, given=NUMBERED, cases=10)
def takes_a_blank_pixel(OneAgainstAll: Subject, X: Array, labels: Array, Z: Array) -> None:
    """A feature that is always 0 changes no prediction."""
    wanted, machine = right_machine(X, labels, Z).predict(Z), OneAgainstAll()
    machine.fit(np.insert(X, 0, 0, axis=1), labels)
    expect_close(machine.predict(np.insert(Z, 0, 0, axis=1)), wanted, "The labels")


@machine.law(points=0.5, given=NUMBERED, cases=15, weak=True)
def machine_keeps_apart(OneAgainstAll: Subject, X: Array, labels: Array) -> None:
    """A second fit forgets the first, two objects share nothing, and inputs are left unchanged."""
    first, second = OneAgainstAll(), OneAgainstAll()
    first.fit(X, labels)
    before = first.weights, first.classes
    second.fit(-X, labels + 1)
    expect_close((first.weights, first.classes), before, "After another object's fit, the state")
    second.fit(X, labels)
    expect_close((second.weights, second.classes), before, "After a second fit, the state")
    expect_unchanged(OneAgainstAll)


machine.mistake(
    "labels taken for 0 to c - 1",
    "You return the number of the winning unit. Return that unit's label.",
    {"self.classes[outputs.argmax(axis=1)]": "outputs.argmax(axis=1)"},
    minor=True,
)
machine.mistake(
    "targets 0 and 1",
    "You give the other classes the target 0. It should be -1.",
    {"1.0, -1.0": "1.0, 0.0"},
    minor=True,
)
machine.mistake(
    "signs compared",
    "You take the first unit whose output is positive. Take the largest analogue output.",
    {"outputs.argmax(axis=1)": "(outputs > 0).argmax(axis=1)"},
)
machine.mistake(
    "bias last",
    "You put the bias last. It should be the first row of the weights.",
    {"[np.ones(len(X)), X]": "[X, np.ones(len(X))]"},
    minor=True,
)
machine.mistake(
    "inverts a singular R",
    "You invert R, which fails when a pixel is always blank. Use least squares.",
    {"lstsq(with_bias(X), targets)[0]": "solve((B := with_bias(X)).T @ B, B.T @ targets)"},
    minor=True,
)


@machine.variation("one unit at a time, in lists")
class WithLists:
    def fit(self, X: Array, labels: Array) -> Self:
        self.classes = sorted(set(labels))
        inverse = np.linalg.pinv(np.insert(X, 0, 1, axis=1))
        self.weights = np.transpose([inverse @ (2 * (labels == c) - 1) for c in self.classes])
        return self

    def predict(self, X: Array) -> list[Any]:
        return [self.classes[int(np.argmax(np.append(1, x) @ self.weights))] for x in X]


@draw.with_dice
def splits(dice: Dice) -> Case:
    dice.lengths.update(n=dice.size(1, 3), N=dice.size(7, 16))
    case = dice.draw(draw.labelled("X", "labels", dice.pick([0, 1], [7, 3, 5], ["one", "six"])))
    return {**case, "folds": dice.rng.permutation(len(case["X"])) % dice.pick(2, 3, 4)}


error = Exercise(reference.held_out_error, builds_on=[machine], forbid=NO_LIBRARIES)
error.public(public.counts_one_miss, points=0.5)


@error.law(points=2.5, given=splits(), cases=25)
def counts_the_misses(error: Subject, X: Array, labels: Array, folds: Array) -> None:
    """It is the share of all rows that a machine fitted to the other folds' features misreads."""
    for fold in np.unique(folds):
        right_machine(X[folds != fold, :1], labels[folds != fold], X[folds == fold, :1])
    code = "lambda X, labels, Z: (X[:, :1], Z[:, :1])"
    first_feature = Callback(eval(code), code)
    wanted = reference.held_out_error(first_feature.function, X, labels, folds)
    expect_close(error(first_feature, X, labels, folds), wanted, "The error")


error.public(public.holds_each_fold_out, points=2, given=splits(), cases=10, weak=True)


error.mistake(
    "reduction fitted to everything",
    "You let reduce learn from all the rows, the held-out ones too. Give it the training set.",
    {
        "reduce(X[train], labels[train], X[test])": "reduce(X, labels, X[test])",
        "fit(Y_train,": "fit(Y_train[train],",
    },
    worth=0.5,
)
error.mistake(
    "mean of the folds' errors",
    "You average the folds' error rates, but folds differ in size. Count misses over all N rows.",
    {"np.sum(": "np.mean(", "/ len(X)": "/ len(np.unique(folds))"},
)
error.mistake(
    "accuracy",
    "You return the share that is read rightly. The error is the share that is misread.",
    {"(Y_test) !=": "(Y_test) =="},
)
error.mistake(
    "reduction not used",
    "You train on X itself. Train and predict on what reduce returns.",
    {"fit(Y_train,": "fit(X[train],", "predict(Y_test)": "predict(X[test])"},
)
error.variation("folds in reverse", {"np.unique(folds)": "sorted(set(folds), reverse=True)"})
