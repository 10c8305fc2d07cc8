"""The two learning rules: Oja's, and one update of APEX."""

from typing import Any

import numpy as np

from assignments.support import hebbian as public
from graders.hebbian import cases
from propgrade.author import Array, Exercise, laws
from reference import hebbian as reference

SOLVERS = {
    "an eigensolver, a singular value decomposition or a ready-made PCA": [
        *(
            f"{library}.linalg.{name}"
            for library in ("numpy", "scipy")
            for name in ("eig*", "svd*")
        ),
        *(f"scipy.linalg.{name}" for name in ("schur", "lapack", "orth", "null_space")),
        *(f"scipy.sparse.linalg.{name}" for name in ("eig*", "svds", "lobpcg")),
        "sklearn",
        "mlxtend",
        "statsmodels",
    ]
}


oja = Exercise(
    reference.oja,
    returns="w: float[len(w0)]",
    forbid=SOLVERS,
    picture="graders.hebbian.pictures.draw_path",
)

oja.public(public.makes_the_example_step, points=0.5)
laws.agrees(oja, 1.5, cases.oja_runs(single=True)).named(
    "follows_the_rule", "One update adds ηy(x − yw) to w, whatever the length of w."
)
oja.public(
    public.cycles_through_the_rows,
    points=2,
    given=cases.oja_runs(),
    examples=[cases.oja_run(cases.ROWS * 1.0, [0.5, 0, 1], 0.1, steps) for steps in (2, 7)],
)
oja.public(public.finds_the_leading_axis, points=2, given=cases.noiseless_sets(1), cases=6)

EXTREME = [
    cases.oja_run(cases.ROWS * 1.0, [0.5, 0, 1], 0.1, 0),
    cases.oja_run(cases.ROWS * 1.0, [0.0, 0, 0], 0.1, 2),
    cases.oja_run([[0.0, 0], [1.0, 2]], [1.0, 0], 0.1, 4),
    cases.oja_run(cases.ROWS * 1.0, [0.5, 0, 1], 1e-5, 150),
    *(cases.oja_run(cases.ROWS * s, [0.5, 0, 1], 0.1 / s**2, 4) for s in cases.SCALES),
]
laws.agrees(oja, 0.5, examples=EXTREME).named(
    "handles_extremes",
    "The rule holds for no steps, for tiny steps, for zero vectors, and at any scale.",
)

WHOLE = [cases.oja_run(cases.ROWS * one, cases.START[1] * one, 0.05, 4) for one in (1, 1.0)]
laws.takes_integers(
    oja, 0.5, examples=WHOLE, unchanged=True, name="takes_integers_and_changes_nothing"
)

OJA = "w = w + eta * y * (x - y * w)"

oja.mistake_table("""
    plain Hebb (worth 0.3): w = w + eta * y * (x - y * w) -> w = w + eta * y * x
        You use Hebb's term alone, which lets w grow without bound. Oja's rule also has a decay.
    y for y²: (x - y * w) -> (x - w)
        Your decay is proportional to the output. It should be proportional to its square.
    steps as passes: range(steps) -> range(steps * len(X))
        You count a whole pass through the rows as one step. A step is one update on one row.
    no second pass: range(steps) -> range(min(steps, len(X)))
        You stop after the last row. The updates should go on from the first.
    centring: X[t % len(X)] -> X[t % len(X)] - X.mean(axis=0)
        You take the mean off each sample. Oja's rule uses the sample as it is.
    updates w0 in place (minor): w0.astype(float) -> np.asarray(w0, dtype=float)
        w = w + eta -> w += eta
        You update in place, which changes the caller's starting weights. Work on a copy.
""")
oja.mistake(
    "normalised Hebb",
    "You make Hebb's step and divide by the length. "
    "Oja's rule has a decay term in place of that division, which it only approximates.",
    {OJA: "w = w + eta * y * x\n        w = w / (np.linalg.norm(w) or 1)"},
    worth=0.35,
)
oja.mistake(
    "renormalising",
    "You rescale w after each step. The rule brings the length to 1 by itself.",
    {OJA: f"{OJA}\n        w = w / (np.linalg.norm(w) or 1)"},
)

oja.variation("shrink, then add", {OJA: "w = (1 - eta * y**2) * w + (eta * y) * x"})


@oja.variation("plain loops")
def with_loops(X: Array, w0: Array, eta: float, steps: int) -> list[float]:
    rows, w = X.tolist(), list(w0.tolist())
    for _ in range(steps):
        x = rows.pop(0)
        y = sum(weight * entry for weight, entry in zip(w, x))
        w = [weight + eta * (y * entry - y * y * weight) for weight, entry in zip(w, x)]
        rows.append(x)
    return w


@oja.variation("averaged rule on one sample")
def with_outer_products(X: Array, w0: Array, eta: float, steps: int) -> Array:
    w = w0
    for x in np.resize(X, (steps, X.shape[1])):
        pull = np.outer(x, x) @ w
        w = w + eta * (pull - w.dot(pull) * w)
    return w


update = Exercise(reference.apex_step, returns="w: float[len(x)], a: float[len(W)]", forbid=SOLVERS)

update.public(public.makes_the_example_update, points=0.5)
update.public(
    public.updates_both_weights,
    points=3,
    given=cases.single_updates(),
    examples=[cases.single_update(cases.REAL_START, [1.0, 2, 3], 0.1, 0.1)],
)
update.public(public.is_oja_when_alone, points=0.5, given=cases.oja_runs(single=True))
laws.agrees(update, 1, cases.single_updates(equal=False)).named(
    "keeps_the_steps_apart", "beta is the step for w, and gamma the step for a."
)

ODD = [
    cases.single_update(cases.START, [1, 2, 3], 0.01, 0.01),
    *(
        cases.single_update(cases.REAL_START, np.array([1, 2, 3]) * s, 0.1 / s**2, 0.1 / s**2)
        for s in (1.0, *cases.SCALES)
    ),
]
laws.agrees(update, 0.5, examples=ODD, unchanged=True).named(
    "takes_any_numbers_and_changes_nothing",
    "The arrays may hold integers, or tiny or huge samples, and are left unchanged.",
)

FORWARD = "w + beta * y * (x - y * w)"

update.mistake_table("""
    lateral sign in the output: w @ x + a @ z -> w @ x - a @ z
        You subtract the lateral term from the output.
        It should be added; it is the weights a that turn negative.
    Hebbian lateral weights (worth 0.5): a - gamma * y * (z + y * a) -> a + gamma * y * (z - y * a)
        Your lateral rule is Hebbian.
        It should be anti-Hebbian: outputs that agree must lower the weight between them.
    lateral decay reversed: (z + y * a) -> (z - y * a)
        Your y² term enlarges the lateral weights. It must shrink them.
    missing lateral decay: (z + y * a) -> z
        You give the lateral weights no decay term. They need one, just as w does.
    y for y²: (x - y * w) -> (x - w)
        (z + y * a) -> (z + a)
        Your decay terms are proportional to the output. Both should be proportional to its square.
    no lateral input (worth 0.45): w @ x + a @ z -> w @ x
        Your output leaves out the earlier neurons.
        It should also receive their outputs, through the lateral weights.
    one step size (minor): a - gamma -> a - beta
        You use beta for the lateral weights too. They have a step size of their own.
""")
update.mistake(
    "y recomputed",
    "You compute the output again after moving w. "
    "Both updates should use the one computed before either weight moves.",
    {f"return {FORWARD},": f"w = {FORWARD}\n    y = w @ x + a @ z\n    return w,"},
)
update.mistake(
    "deflation",
    "You take the earlier components out of the sample. "
    "APEX leaves the sample as it is; only the lateral weights cancel them.",
    {"y = w @ x + a @ z": "x = x - z @ W\n    y = w @ x"},
    worth=0.35,
)


@update.variation("plain loops")
def entry_by_entry(W: Array, w: Array, a: Array, x: Array, beta: float, gamma: float) -> list[Any]:
    z = [sum(row[j] * x[j] for j in range(len(x))) for row in W]
    y = sum(p * q for p, q in zip([*w, *a], [*x, *z]))
    forward = [w[j] + beta * (y * x[j] - y**2 * w[j]) for j in range(len(w))]
    return [forward, [a[i] - gamma * (y * z[i] + y**2 * a[i]) for i in range(len(a))]]


@update.variation("effective weights")
def by_effective_weights(
    W: Array, w: Array, a: Array, x: Array, beta: float, gamma: float
) -> tuple[Array, Array]:
    y = (w + W.T.dot(a)).dot(x)
    return (1 - beta * y * y) * w + beta * y * x, (1 - gamma * y * y) * a - W.dot(gamma * y * x)
