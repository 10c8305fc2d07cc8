"""The learning rule."""

from typing import Any

import numpy as np

from assignments.support import perceptron as public
from graders.perceptron import cases
from graders.perceptron.cases import problem
from propgrade.author import Array, Exercise, Subject, example, expect_close, expect_unchanged, laws
from propgrade.author.strategies import floats
from reference import perceptron as reference

train = Exercise(
    reference.train_perceptron,
    returns="w: float[len(w0)], updates: int, passes: int, converged: bool",
    forbid={"a ready-made perceptron": ["sklearn", "mlxtend"]},
    picture="assignments.support.plots.perceptron.training_picture",
)

# 166 passes are needed here: an answer must not give up because progress is slow.
THIN_MARGIN = cases.with_bound(problem([[1, 0.0625]], [[1, -0.0625]], [0.3, -15.7], u=floats(0, 1)))
# The bound is 0 here, so an answer that ignores its start cannot meet it by luck.
GOOD_START = cases.with_bound(problem([[1, 0]], [[-1, 0]], [5, 0], u=floats(1, 0)))
TEXTBOOK = problem(*public.textbook_sets())

train.public(public.trains_on_textbook_sets, points=0.5)
train.public(
    public.converges_within_bound,
    points=3,
    given=cases.slow_sets(),
    examples=[THIN_MARGIN, GOOD_START],
)

WORKED = [TEXTBOOK, problem([[1, 0], [1, 0]], [[-1, 1], [-1, 1]], [-6.5, 0])]
laws.agrees(train, 1.5, cases.separable_sets(), examples=WORKED, part=["w", "updates"]).named(
    "follows_the_rule",
    "Each pass corrects w sample by sample, the positives first, and counts every update.",
)
laws.agrees(train, 0.5, cases.separable_sets(), examples=[TEXTBOOK], part="passes").named(
    "counts_passes", "Training stops after the first pass without updates, and that pass counts."
)


@train.law(points=0.5, given=cases.separated_sets(), weak=True)
def keeps_a_separator(train: Subject, positives: Array, negatives: Array, w0: Array) -> None:
    """A start that already separates the data is left as it is."""
    w, updates, _, converged = train(positives, negatives, w0)
    expect_close(w, w0, "w")
    expect_close(updates, 0, "updates")
    assert converged, "The first pass made no update, so converged should be True."


train.public(public.learns_and, points=0.5)

TIES = [
    problem([[1, 0]], [[0, -1]], [0, 1]),
    problem([[0, 1]], [[1, 0]], [0, 1]),
    problem([[0, 1]], [[0, -1]], [0, 0]),
]
laws.agrees(train, 0.5, cases.tied_sets(), examples=TIES, part="w").named(
    "settles_ties", "At w·x = 0, a positive is corrected and a negative is not."
)

UNEVEN = [
    problem([[3, 4]], [[0, -2]], [1, -1], normalize=True),
    problem([[0.25, 0]], [[0, -0.5]], [-1.5, -1.5], normalize=True),
]
laws.agrees(train, 0.75, cases.separable_sets(normalize=True), examples=UNEVEN, part="w").named(
    "normalises_updates", "With normalize, every update moves w by x/‖x‖."
)


@train.law(
    points=0.25,
    examples=[
        problem([[0, 0], [2, 0]], [[-1, 0]], [-0.5, 1]),
        problem([[0, 3]], [[0, 0], [0, -1]], [1, -1.5]),
    ],
)
def skips_zero_vectors(train: Subject, positives: Array, negatives: Array, w0: Array) -> None:
    """With normalize, a zero vector changes neither w nor the count of updates."""
    w, updates, _, _ = train(positives, negatives, w0, 5, normalize=True)
    others = [samples[samples.any(axis=1)] for samples in (positives, negatives)]
    expected = train(*others, w0, 5, normalize=True)
    expect_close(w, expected[0], "w")
    expect_close(updates, expected[1], "updates")


UNUSUAL = [
    TEXTBOOK | example(w0=[1, 1]),
    problem(*(2.0**-30 * array for array in public.textbook_sets())),
    example(positives=[[3, 4]], negatives=[[0, -2]], w0=[1, -2], normalize=True),
    problem([[3 * 2.0**-30, 2.0**-28]], [[0, -(2.0**-29)]], [1, -2], normalize=True),
]
laws.agrees(train, 0.5, cases.unusual_sets(), examples=UNUSUAL, part="w", relative=True).named(
    "takes_any_numbers",
    "The rule is the same for integer arrays, a single feature, and huge or tiny numbers.",
)


@train.law(points=0.5)
def leaves_inputs_unchanged(train: Subject) -> None:
    """The samples and w0 are left unchanged."""
    train(*public.textbook_sets())
    train(*public.textbook_sets(), normalize=True)
    expect_unchanged(train)


@train.law(
    points=0.5,
    given=cases.capped_sets(),
    examples=[
        *(TEXTBOOK | {"options": {"max_passes": cap}} for cap in (1, 2, 4)),
        problem([[1, 0]], [[-1, 0]], [-2002.5, 0], options={}),
        problem([[1, 0]], [[-1, 0]], [-2002.5, 0], options={"max_passes": 2000}),
    ],
)
def stops_at_the_cap(
    train: Subject, positives: Array, negatives: Array, w0: Array, options: dict[str, Any]
) -> None:
    """max_passes, by default 1000, ends training with the weights and counts reached so far."""
    w, updates, passes, converged = train(positives, negatives, w0, **options)
    expected = reference.train_perceptron(positives, negatives, w0, **options)
    expect_close(w, expected[0], "w")
    expect_close(updates, expected[1], "updates")
    expect_close(passes, expected[2], "passes")
    if expected[3]:
        assert converged, "The last pass made no update, so converged should be True."
    else:
        assert not converged, "The last pass made an update, so converged should be False."


train.public(
    public.gives_up_on_inseparable_sets,
    points=0.5,
    given=cases.inseparable_sets(),
    examples=[
        problem([[1, 1]], [[1, 1]], [-1, 0], max_passes=3),
        problem([[0, 0]], [[1, 1]], [-1, 0], max_passes=3),  # no w makes the origin positive
    ],
    weak=True,
)

POSITIVES = """        for x in positives:
            if w.dot(x) <= 0:
                w += x
                updates += 1
"""
NEGATIVES = """        for x in negatives:
            if w.dot(x) > 0:
                w -= x
                updates += 1
"""
BATCH = """        missed, false = positives[positives @ w <= 0], negatives[negatives @ w > 0]
        w += missed.sum(axis=0) - false.sum(axis=0)
        updates += len(missed) + len(false)
"""
BREAK = "                break\n"

train.mistake_table("""
    tie on a positive (minor): w.dot(x) <= 0 -> w.dot(x) < 0
        You take a positive sample with w·x = 0 as right.
        It is still misclassified, and needs an update.
    tie on a negative (minor): w.dot(x) > 0 -> w.dot(x) >= 0
        You update on a negative sample with w·x = 0. Such a sample is already right.
    ignores the start: np.array(w0, dtype=float) -> np.zeros(len(w0))
        You start from zero. Training should start from w0.
    a single pass (worth 0.4): updates == before -> updates >= before
        You stop after one pass.
        A later update can undo an earlier one, so go on until a whole pass makes none.
    divides by the squared length (minor): keepdims=True)) -> keepdims=True) ** 2)
        You divide x by its squared length. A normalised update should have length 1.
    ignores normalize (minor): if normalize: -> if False:
        You ignore normalize. With it, an update should have length 1, however long the sample is.
    ignores the cap (minor): max_passes + 1 -> 1001
        updates, max_passes, False -> updates, 1000, False
        You do not stop at max_passes.
        Training must end after that many passes, whatever number the caller gives.
    one pass short (minor): max_passes + 1 -> max_passes
        You stop one pass before max_passes. Training may make that many passes in full.
    last pass not counted (minor): passes, True -> passes - 1, True
        You do not count the pass that finds nothing to correct. It counts too.
    cancelling updates (minor): before = updates -> before = w.copy()
        updates == before -> np.array_equal(w, before)
        You stop when a pass leaves the weights unchanged.
        Updates can cancel, so stop only when a pass makes none.
    overwrites the start (minor): np.array(w0, dtype=float) -> np.asarray(w0, dtype=float)
        You update w0 in place, which changes the caller's array. Work on a copy.
    integer weights (minor): np.array(w0, dtype=float) -> np.array(w0)
        Your weights stay integers when w0 holds integers. They must be able to hold fractions.
    truncated weights (minor): np.array(w0, dtype=float) -> np.array(w0)
        w += x -> w[:] = w + x
        w -= x -> w[:] = w - x
        Your weights take their type from an integer w0, and drop the fractions of every update.
        They should be floats.
    zero vector counted (minor): X = X[X.any(axis=1)] -> X = X * 1.0
        keepdims=True)) -> keepdims=True).clip(1e-300))
        You count a zero vector as an update. With normalize, it should be skipped.
    convergence read from the weights (minor):
        max_passes, False -> max_passes, all(positives @ w > 0) and all(negatives @ w <= 0)
        You report convergence whenever the last w separates the data.
        Converged means that a whole pass made no update.
""")
train.mistake(
    "restarts after an update",
    "You start the pass again after each update. It should go on with the next sample.",
    {
        POSITIVES: POSITIVES + BREAK + "        if updates > before:\n            continue\n",
        NEGATIVES: NEGATIVES + BREAK,
    },
)
train.mistake(
    "batched updates",
    "You test all the samples with the same weights, and then add up the updates. "
    "Each sample must be tested with the weights that the previous update left.",
    {POSITIVES + NEGATIVES: BATCH},
    worth=0.4,
)
train.mistake(
    "negatives first",
    "Your pass visits the negatives first. It should visit the positives first.",
    {POSITIVES + NEGATIVES: NEGATIVES + POSITIVES},
)
train.equivalent(
    "drop: X = X[X.any(axis=1)]", "A zero vector then becomes nan, which fails both comparisons."
)


@train.variation("plain loops")
def with_loops(
    positives: Array, negatives: Array, w0: Array, max_passes: int = 1000, normalize: bool = False
) -> list[Any]:
    w = [float(weight) for weight in w0]
    samples = [(x, 1) for x in positives.tolist()] + [(x, 0) for x in negatives.tolist()]
    updates, passes, clean = 0, 0, False
    while not clean and passes < max_passes:
        passes, clean = passes + 1, True
        for x, target in samples:
            output = 1 if sum(wi * xi for wi, xi in zip(w, x)) > 0 else 0
            if output != target and (any(x) or not normalize):
                length = sum(xi * xi for xi in x) ** 0.5 if normalize else 1
                w = [wi + (target - output) * xi / length for wi, xi in zip(w, x)]
                updates, clean = updates + 1, False
    return [w, updates, passes, clean]


@train.variation("counts per sample")
def with_counts(
    positives: Array, negatives: Array, w0: Array, max_passes: int = 1000, normalize: bool = False
) -> tuple[Any, ...]:
    if normalize:
        positives, negatives = (S[(S != 0).any(axis=1)] for S in (positives, negatives))
    X = np.concatenate([positives, negatives])
    signs = np.repeat([1, -1], [len(positives), len(negatives)])
    steps = X * (signs / (np.sqrt((X**2).sum(axis=1)) if normalize else 1))[:, None]
    counts, totals = np.zeros(len(X), dtype=int), [0]
    while len(totals) <= max_passes and (len(totals) == 1 or totals[-1] > totals[-2]):
        for i in range(len(X)):
            counts[i] += ((w0 + counts @ steps) @ X[i] > 0) != (signs[i] > 0)
        totals.append(counts.sum())
    return w0 + counts @ steps, totals[-1], len(totals) - 1, totals[-1] == totals[-2]
