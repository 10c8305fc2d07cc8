"""The perceptron's output and the bias trick."""

from assignments.support import separability as public
from graders.separability import cases
from propgrade.author import Array, Exercise, Subject, example, expect_close, laws
from reference import separability as reference

outputs = Exercise(reference.perceptron_outputs, returns="outputs: int[len(X)]")

outputs.public(
    public.fires_on_one_side,
    points=2.5,
    given=cases.units(),
    examples=[example(X=[[0.25], [-0.25]], w=[0.5], sides=[1, 0])],
)
outputs.public(public.is_silent_on_the_boundary, points=0.5)

NEAR_ZERO = [
    example(X=[[2.0**-30], [0]], w=[2.0**-30]),
    example(X=[[1 + 2.0**-30, 1], [1, 1]], w=[1.0, -1]),
]
laws.agrees(outputs, 0.5, cases.exact_units(), examples=NEAR_ZERO).named(
    "compares_with_zero",
    "Any w·x above 0, however small, gives 1, and exactly 0 gives 0. Integer arrays work.",
)

UNIT = [example(X=[[1.0, 2], [-3, 1]], w=[2.0, 3])]
laws.keeps_inputs(outputs, 0.5, examples=UNIT, name="leaves_samples_unchanged")

outputs.mistake_table("""
    fires at zero (minor): w > 0 -> w >= 0
        You output 1 on the boundary, where w·x = 0. The output there should be 0.
    signs for outputs: (X @ w > 0).astype(int) -> np.where(X @ w > 0, 1, -1)
        You output 1 and −1. The two outputs should be 1 and 0.
    the sign function: (X @ w > 0).astype(int) -> np.sign(X @ w).astype(int)
        You output the sign of w·x, which may be −1. The two outputs should be 1 and 0.
    threshold of a half: w > 0 -> w > 0.5
        You compare the weighted sum with ½. Its threshold should be 0.
    wrong side (worth 0.5): w > 0 -> w <= 0
        You output 1 on the side that w points away from.
        It should be 1 on the side that w points to.
""")
outputs.variation("step function", {"(X @ w > 0).astype(int)": "np.heaviside((X * w).sum(1), 0)"})


@outputs.variation("plain loops")
def outputs_with_loops(X: Array, w: Array) -> list[bool]:
    return [sum(wi * xi for wi, xi in zip(w, x)) > 0 for x in X]


absorb = Exercise(
    reference.absorb_threshold, returns="inputs: float[len(X), len(a) + 1], w: float[len(a) + 1]"
)

absorb.public(public.absorbs_the_threshold_of_and, points=0.5)
absorb.public(public.keeps_every_score, points=1.5, given=cases.threshold_units())


@absorb.law(points=1.5, given=cases.threshold_units())
def puts_the_bias_last(absorb: Subject, X: Array, a: Array, theta: float) -> None:
    """The samples and their weights stay as they are, followed by an input of 1 and its weight."""
    inputs, w = absorb(X, a, theta)
    expect_close(inputs[:, -1], 1, "The last column of inputs")
    expect_close(inputs[:, :-1], X, "The other columns")
    expect_close(w, [*a, -theta], "w")


THRESHOLD_UNIT = [example(X=[[1.0, 2], [-3, 1]], a=[2.0, 3], theta=0.5)]
laws.keeps_inputs(absorb, 0.5, examples=THRESHOLD_UNIT, name="leaves_the_unit_unchanged")

absorb.mistake_table("""
    threshold not negated (worth 0.5): -theta -> theta
        You use the threshold itself as the bias weight.
        It should change sign when it moves to the other side of the inequality.
    bias first: [X, np.ones(len(X))] -> [np.ones(len(X)), X]
        (a, -theta) -> (-theta, a)
        You put the constant input first. In this assignment it comes last.
    input of minus one: np.ones(len(X)) -> -np.ones(len(X))
        -theta -> theta
        You use a constant input of −1.
        In this assignment it is +1, and the minus sign goes into its weight.
    integer weights (minor): np.append(a, -theta) -> np.insert(a, len(a), -theta)
        You store the threshold in an integer array, which drops its fraction.
        It may be a fraction even when a holds integers.
""")
absorb.variation("padding", {"with_bias(X),": "np.pad(X, ((0, 0), (0, 1)), constant_values=1),"})


@absorb.variation("plain loops")
def absorb_with_loops(X: Array, a: Array, theta: float) -> tuple[list[list[float]], list[float]]:
    return [[*x, 1] for x in X.tolist()], [*a.tolist(), -theta]
