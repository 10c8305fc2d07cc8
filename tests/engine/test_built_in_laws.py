"""The one-line laws: what they pass, what they catch, and where they put the blame."""

import textwrap

import numpy as np
import pytest

from propgrade.author import Exercise, Subject, example, laws
from propgrade.author.loading import PACKAGES, load_graders
from propgrade.author.sources import CourseSource
from propgrade.author.strategies import arguments, generator, integer, matrix, one_of, vector
from propgrade.build.cases import LawCases
from propgrade.build.strategy import strategy_digest
from propgrade.grading.sandbox.codec import decode
from propgrade.kit.trial import attempt, call_here
from propgrade.model.errors import Problem

STEPS = arguments(w=vector("n"), x=vector("n"), eta=one_of(0.5, 0.25), unused=vector(2))


def step(w, x, eta=1.0):
    return w + eta * x, len(w)


def stepping():
    return Exercise(step, returns="w: float[len(w)], n: int")


@pytest.fixture
def failure(tmp_path):
    """The first complaint of an exercise's last law about an answer."""
    drawn = {}

    def first(exercise, answer):
        law = exercise.laws[-1]
        if (cases := drawn.get(law.function)) is None:
            cases = drawn[law.function] = LawCases(tmp_path, exercise, law)
            cases.draw(seed=1)
        subject = Subject(exercise.name, exercise.form, call_here(answer, lambda file: True))
        found = (attempt(law.function, subject, decode(case.values)) for case in cases.graded())
        return str(next(filter(None, found), ""))

    return first


def in_place(w, x, eta=1.0):
    w += eta * x
    return w, len(w)


def test_agreement_names_the_field_and_passes_options(failure):
    laws.agrees(exercise := stepping(), 1, STEPS, cases=8)
    assert failure(exercise, lambda a, b, eta: (list(b * eta + a), len(a))) == ""
    assert failure(exercise, in_place) == ""
    assert failure(exercise, lambda w, x, eta: (w + x, len(w))).startswith("w should be")
    assert failure(exercise, lambda w, x, eta: (w + eta * x, 0)).startswith("n should be")


def test_agreement_allows_free_choices(failure):
    def axis(x):
        return x

    exercise = Exercise(axis, returns="v: float[:]", essence=lambda v, x: np.outer(v, v))
    laws.agrees(exercise, 1, arguments(x=vector()), cases=8)
    assert failure(exercise, lambda x: -x) == ""
    assert "free choices" in failure(exercise, lambda x: 2 * x)


def test_agreement_about_one_field(failure):
    for part in "n", 1, ["n"]:
        laws.agrees(exercise := stepping(), 1, examples=[example(w=[1.0], x=[2.0])], part=part)
        assert failure(exercise, lambda w, x: (w, 1)) == ""
        assert failure(exercise, lambda w, x: (w + x, 2)) == "n should be 1, not 2."


def test_relative_agreement_sees_tiny_results(failure):
    tiny = [example(w=[1e-12], x=[1e-12])]
    laws.agrees(exercise := stepping(), 1, examples=tiny)
    assert failure(exercise, lambda w, x: (w, 1)) == ""
    laws.agrees(exercise, 1, examples=tiny, relative=True)
    assert failure(exercise, lambda w, x: (w, 1)).startswith("w should be [2e-12]")


def test_whole_numbers_agree_exactly(failure):
    def count(n):
        return n

    laws.agrees(exercise := Exercise(count, returns="n: int"), 1, examples=[{"n": 10**12}])
    assert failure(exercise, count) == "" and failure(exercise, lambda n: n + 1)


def test_an_infinite_entry_does_not_excuse_the_others(failure):
    def logs(x, **options):
        return np.log(x) / np.log(options["base"])

    exercise = Exercise(logs, returns="logs: extended[:]")
    laws.agrees(exercise, 1, examples=[example(x=[0.0, 8.0], base=2)], relative=True)
    assert failure(exercise, lambda x, base: np.log2(x)) == ""
    assert failure(exercise, lambda x, base: np.log(x)).startswith("The logs should be [-inf, 3]")


def test_a_written_property_is_tried_on_other_cases(failure):
    def moves(step, w, x, end):
        """It moves."""
        assert step(w, x)[0] == end, "It ends elsewhere."

    cases = [example(w=[1.0], x=[2.0], end=3, other=0)]
    law = laws.passes(exercise := stepping(), 1, examples=cases, check=moves, unchanged=True)
    assert law.sentence == "It moves, and the inputs are left unchanged."
    assert failure(exercise, step) == ""
    assert failure(exercise, lambda w, x: (w, 1)).startswith("It ends elsewhere.")
    assert "changed its argument w" in failure(exercise, in_place)


def test_agreement_about_none(failure):
    def first(x):
        return x[0] if len(x) else None

    exercise = Exercise(first, returns="first: float", may_be_none=True)
    laws.agrees(exercise, 1, examples=[{"x": []}, {"x": [0.0]}])
    assert failure(exercise, first) == ""
    assert failure(exercise, lambda x: 0.0) == "The result should be None."
    assert failure(exercise, lambda x: None) == "The result should not be None."


def test_changed_inputs_are_caught(failure):
    alone, both = stepping(), stepping()
    assert laws.keeps_inputs(alone, 1, STEPS, cases=8).weak
    assert not laws.agrees(both, 1, STEPS, cases=8, unchanged=True).weak
    for exercise in alone, both:
        assert failure(exercise, step) == ""
        assert "changed its argument w" in failure(exercise, in_place)


def test_integers_are_tried_together_and_beside_floats(failure):
    def only_if_alike(w, x, eta):
        return step(w, x, eta) if w.dtype == x.dtype else (0 * w + 99, len(w))

    laws.takes_integers(exercise := stepping(), 1, STEPS)
    assert failure(exercise, step) == ""
    assert failure(exercise, lambda w, x, eta: ((w + eta * x).astype(w.dtype), len(w)))
    assert failure(exercise, only_if_alike)


def test_gradient_of_a_matrix_in_a_tuple(failure):
    def loss(W, X, strength=0.5):
        return np.log(np.exp(X @ W).sum(axis=1)).mean() + strength * (W**2).sum()

    def softmax(W, X, strength=0.5):
        P = np.exp(X @ W) / np.exp(X @ W).sum(axis=1, keepdims=True)
        return loss(W, X, strength), X.T @ P / len(X) + 2 * strength * W

    exercise = Exercise(softmax, returns="loss: float, dW: float[:, :]")
    given = arguments(X=matrix("N", "n"), W=matrix("n", 2))
    laws.matches_gradient(exercise, 1, given, of=loss, wrt="W", part=1, cases=8)
    assert failure(exercise, softmax) == ""
    assert failure(exercise, lambda W, X: softmax(W, X, 0.25)).startswith("The gradient should be")


def test_each_call_has_a_generator_of_its_own():
    def sample(n, rng):
        return rng.random(n)

    exercise = Exercise(sample, returns="x: float[n]")
    given = arguments(n=integer(1, 3), rng=generator())
    case = {"n": 2, "rng": np.random.default_rng(0)}
    unseeded = call_here(lambda n, rng: np.random.default_rng().random(n), lambda file: True)
    for law in laws.agrees(exercise, 1, given), laws.repeats(exercise, 1, given):
        assert attempt(law.function, exercise.model(), case) is None
        assert attempt(law.function, Subject("sample", exercise.form, unseeded), case)
    assert case["rng"].random() == np.random.default_rng(0).random()


def test_names_points_and_sentences():
    laws.usual(exercise := stepping(), STEPS, points=3)
    laws.agrees(exercise, 1, STEPS)
    laws.agrees(exercise, 1, STEPS, name="small").says("Small steps work.")
    laws.takes_integers(exercise, 1, STEPS, unchanged=True)
    laws.agrees(exercise, 1, STEPS).named("large", "Large ones too.")
    assert [(law.name, law.points, law.weak, law.sentence) for law in exercise.laws] == [
        ("agrees", 2.7, False, "The result matches the docstring."),
        ("keeps_inputs", 0.3, True, "The inputs are left unchanged."),
        ("agrees_2", 1, False, "The result matches the docstring. (On other cases.)"),
        ("small", 1, False, "Small steps work."),
        ("takes_integers", 1, False, "Integer arrays work, and the inputs are left unchanged."),
        ("large", 1, False, "Large ones too."),
    ]


GRADER = """\
from propgrade.author import Exercise, laws, strategies as s
def scale(x, by=2.0): return by * x
f = Exercise(scale, returns="y: float[:]")
drawn = s.arguments(x=s.vector())
"""


def law_cases(root, line, grader=GRADER):
    (root / "graders").mkdir(exist_ok=True)
    (root / "graders" / "__init__.py").write_text("")
    (root / "graders" / "a.py").write_text(grader + textwrap.dedent(line))
    exercise = load_graders(root, "a").exercises["scale"]
    return LawCases(root, exercise, exercise.laws[0])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("laws.usual(f, s.arguments(X=s.vector()))", "scale needs x, but a case holds X"),
        ("laws.usual(f, s.vector())", "a case must be a dict"),
        ("laws.usual(f, drawn, points=0)", "more than 0 points"),
        ("laws.agrees(f, 1, examples=[{'x': 'text'}])", "the reference fails"),
        ("laws.usual(f, s.arguments(x=s.vector(), by=3))", "by must be a strategy"),
        ("laws.usual(f, s.arguments(x=s.vector(-1)))", "negative dimensions"),
        ("laws.usual(f, s.arguments(x=s.vector(), by_=s.number()))", "Did you mean by"),
        ("laws.agrees(f, 1, examples=[s.example(x=[1.0])], part='z')", "among the fields y"),
        ("laws.agrees(f, 1, drawn); laws.repeats(f, 1, drawn).named('agrees', '.')", "two prop"),
        ("laws.agrees(f, 1, drawn, name='../up')", "as you would a function"),
        ("laws.passes(f, 1, drawn, check=lambda f, x, y: None)", "needs y"),
        ("laws.agrees(f, 1)", "needs cases"),
        ("laws.agrees(f, drawn)", "its points"),
        ("laws.agrees(f, 1, [{'x': [1.0]}])", "examples="),
        ("laws.agrees(f, 1, examples=[{'y': [1.0]}])", "scale needs x"),
        ("laws.agrees(f, 1, drawn, caess=3)", "caess"),
        ("laws.agrees(scale, 1, drawn)", "the exercise first"),
        ("laws.matches_gradient(f, 1, drawn, of=lambda w: 0, wrt='w')", "has no parameter w"),
        (
            "laws.matches_gradient(f, 1, examples=[{'x': s.np.ones(1)}], of=lambda x: x, wrt='x')",
            "one number",
        ),
    ],
)
def test_a_slip_is_reported_at_the_authors_line(tmp_path, line, cause):
    with pytest.raises(Problem, match=rf"^\S*graders/a.py:5: (?s:.*){cause}"):
        cases = law_cases(tmp_path, line)
        cases.draw(seed=1)
        cases.graded()


@pytest.mark.parametrize(
    "line",
    [
        "laws.usual(f, drawn, points=2)",
        "laws.agrees(f, 2, drawn)\n",
        "laws.agrees(f, points=2, given=drawn).says(\n'Right.')",
    ],
)
def test_cases_are_redrawn_only_for_a_new_strategy_or_signature(tmp_path, line):
    def digest(line, grader=GRADER):
        law = law_cases(tmp_path, line, grader).law
        return strategy_digest(CourseSource(tmp_path, PACKAGES), law, seed=1)

    first = digest(line)
    assert digest(line.replace("2", "3").replace("Right", "Good")) == first
    assert digest(line, GRADER.replace("by * x", "x * by")) == first
    assert digest(line, GRADER.replace("vector()", "vector(3)")) != first
    assert digest(line, GRADER.replace("by=2.0", "by=2.0, shift=0")) != first
