"""The laws that most exercises repeat, each declared in one line.

Their cases are dicts keyed by the reference's parameter names; other entries are ignored. Each
takes `name=` and the options of `Exercise.law`, and returns the law, so that `.says("…")` can
replace the sentence that the student reads.
"""

import copy
import inspect
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st

from propgrade.author.exercise import Exercise, Law
from propgrade.author.places import Place, declared_at
from propgrade.errors import Problem
from propgrade.kit import Subject, expect_close, expect_unchanged
from propgrade.kit.trial import Case

Given = st.SearchStrategy[Case] | None


def usual(exercise: Exercise, given: st.SearchStrategy[Case], points: float = 5) -> None:
    """A first set for a task with one right result: it agrees, and keeps its inputs."""
    if not points > 0:
        raise Problem(f"{declared_at()}: {exercise.name} must be worth more than 0 points.")
    small = round(points / 10, 6)
    agrees(exercise, round(points - small, 6), given)
    keeps_inputs(exercise, small, given)


def agrees(
    exercise: Exercise,
    points: float,
    given: Given = None,
    *,
    tolerance: float = 1e-9,
    unchanged: bool = False,
    **options: Any,
) -> Law:
    """The result is the reference's. If the exercise has an `essence`, that is what is compared.

    unchanged: the inputs must be left unchanged as well.
    """

    def agrees(subject: Subject, /, **case: Any) -> None:
        args, kwargs = as_arguments(exercise, case)
        actual, expected = call(subject, args, kwargs), call(exercise.model(), args, kwargs)
        if exercise.essence and actual is not None and expected is not None:
            ours, theirs = (exercise.essence(r, *args, **kwargs) for r in (actual, expected))
            expect_close(ours, theirs, "Apart from its free choices, it", tolerance=tolerance)
        else:
            expect_same(subject, actual, expected, tolerance)
        if unchanged:
            expect_unchanged(subject)

    sentence = "The result is right" + (", and the inputs are left unchanged" if unchanged else "")
    return declare(exercise, agrees, points, given, **options).says(f"{sentence}.")


def keeps_inputs(exercise: Exercise, points: float, given: Given = None, **options: Any) -> Law:
    """No argument is changed in place. Doing nothing passes, so the law is weak."""

    def keeps_inputs(subject: Subject, /, **case: Any) -> None:
        """The inputs are left unchanged."""
        call(subject, *as_arguments(exercise, case))
        expect_unchanged(subject)

    return declare(exercise, keeps_inputs, points, given, **{"cases": 20, "weak": True, **options})


def takes_integers(
    exercise: Exercise,
    points: float,
    given: Given = None,
    *,
    unchanged: bool = False,
    **options: Any,
) -> Law:
    """As `agrees`, with drawn arrays of whole numbers passed as integers, one, some or all.

    Nothing is rounded, so a case still meets its preconditions. Examples are passed as they are.
    """
    if isinstance(given, st.SearchStrategy):
        given = given.map(only_arguments(exercise)).filter(whole_arrays).flatmap(with_integers)
    options = {"name": unused_name(exercise, "takes_integers"), "cases": 20, **options}
    sentence = "Integer arrays work" + (", and the inputs are left unchanged" if unchanged else "")
    return agrees(exercise, points, given, unchanged=unchanged, **options).says(f"{sentence}.")


def matches_gradient(
    exercise: Exercise,
    points: float,
    given: Given = None,
    *,
    of: Callable[..., float],
    wrt: str,
    part: int | None = None,
    tolerance: float = 1e-6,
    **options: Any,
) -> Law:
    """The result is the gradient of a smooth function, as central differences measure it.

    of: the function. It receives those of the exercise's arguments that it names.
    wrt: the name of the argument that varies.
    part: the gradient's position, if the result is a tuple such as (loss, gradient).
    """
    ours, theirs = parameters_of(exercise.reference), parameters_of(of)
    needed = [name for name, p in theirs.items() if p.default is p.empty]
    if unknown := [name for name in (wrt, *needed) if name not in ours]:
        raise Problem(f"{declared_at()}: {exercise.name} has no parameter {unknown[0]}.")
    if wrt not in theirs:
        raise Problem(f"{declared_at()}: the function given as `of` has no parameter {wrt}.")
    defaults = {name: p.default for name, p in ours.items() if p.default is not p.empty}

    def matches_gradient(subject: Subject, /, **case: Any) -> None:
        result = call(subject, *as_arguments(exercise, case))
        named = {name: value for name, value in (defaults | case).items() if name in theirs}
        slopes = central_differences(lambda x: of(**copy.deepcopy(named | {wrt: x})), named[wrt])
        gradient = result if part is None else result[part]
        expect_close(gradient, slopes, "The gradient", tolerance=tolerance)

    sentence = f"The gradient with respect to {wrt} matches a numerical one."
    return declare(exercise, matches_gradient, points, given, **options).says(sentence)


def repeats(exercise: Exercise, points: float, given: Given = None, **options: Any) -> Law:
    """Two calls give one result, so all randomness comes from the generator passed. It is weak."""

    def repeats(subject: Subject, /, **case: Any) -> None:
        """The same arguments give the same result every time."""
        first, second = (call(subject, *as_arguments(exercise, case)) for _ in range(2))
        expect_same(subject, second, first, tolerance=1e-9)

    return declare(exercise, repeats, points, given, **{"cases": 20, "weak": True, **options})


def declare(
    exercise: Exercise,
    check: Callable[..., None],
    points: float,
    given: Given,
    *,
    name: str = "",
    examples: Sequence[Case] = (),
    **options: Any,
) -> Law:
    place = declared_at()
    if not (isinstance(exercise, Exercise) and isinstance(points, int | float)):
        raise Problem(f"{place}: a built-in law takes the exercise first, then its points.")
    if given is not None and not isinstance(given, st.SearchStrategy):
        raise Problem(f"{place}: `given` must be a strategy. Fixed cases go in `examples=[…]`.")
    if given is None and not examples:
        raise Problem(f"{place}: this law needs cases: `given=`, `examples=` or both.")
    check.__name__ = name or unused_name(exercise, check.__name__)
    check.__doc__ = check.__doc__ or "The caller gives the sentence."
    trim = only_arguments(exercise)
    drawn = None if given is None else given.map(trim)
    exercise.law(points, drawn, examples=[trim(case) for case in examples], **options)(check)
    exercise.laws[-1].arguments = list(parameters_of(exercise.reference))
    return exercise.laws[-1]


def unused_name(exercise: Exercise, stem: str) -> str:
    taken = {law.name for law in getattr(exercise, "laws", ())}
    names = itertools.chain([stem], (f"{stem}_{n}" for n in itertools.count(2)))
    return next(name for name in names if name not in taken)


def parameters_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Those with a name of their own, unlike `*args` and `**kwargs`."""
    parameters = inspect.signature(function).parameters.values()
    return {p.name: p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def only_arguments(exercise: Exercise) -> Callable[[Case], Case]:
    """Cuts a case down to the exercise's arguments, and blames a missing one on the author."""
    place: Place = declared_at()
    parameters = parameters_of(exercise.reference)

    def trim(case: Case) -> Case:
        if not isinstance(case, dict):
            raise Problem(f"{place}: a case must be a dict, keyed by {', '.join(parameters)}.")
        for name, parameter in parameters.items():
            if name not in case and parameter.default is parameter.empty:
                found = ", ".join(map(str, case)) or "nothing"
                raise Problem(f"{place}: {exercise.name} needs {name}, but a case holds {found}.")
        return {name: case[name] for name in parameters if name in case}

    return trim


def as_arguments(exercise: Exercise, case: Case) -> tuple[list[Any], dict[str, Any]]:
    """As people write a call: what is required goes by position, and options go by name."""
    args, kwargs = [], {}
    for name, p in parameters_of(exercise.reference).items():
        if p.kind is p.POSITIONAL_ONLY or (p.default is p.empty and p.kind is not p.KEYWORD_ONLY):
            args.append(case.get(name, p.default))
        elif name in case:
            kwargs[name] = case[name]
    return args, kwargs


def call(subject: Subject, args: list[Any], kwargs: dict[str, Any]) -> Any:
    """Each call gets copies, so that every one meets a generator in the same state."""
    return subject(*copy.deepcopy(args), **copy.deepcopy(kwargs))


def expect_same(subject: Subject, actual: Any, expected: Any, tolerance: float) -> None:
    """Compares two results, a field at a time if the form names several."""
    names = [name for name, *_ in subject.form.fields]
    if actual is None or expected is None:
        assert actual is expected, f"The result should {'not ' if actual is None else ''}be None."
    elif len(names) > 1:
        for name, ours, theirs in zip(names, actual, expected):
            expect_close(ours, theirs, name, tolerance=tolerance)
    else:
        expect_close(actual, expected, "The result", tolerance=tolerance)


def whole_arrays(case: Case) -> list[str]:
    """The names of the float arrays that hold only whole numbers."""
    arrays = {name: value for name, value in case.items() if isinstance(value, np.ndarray)}
    floats = {name: array for name, array in arrays.items() if array.dtype.kind == "f"}
    return [name for name, a in floats.items() if ((abs(a) < 2**31) & (a == a.round())).all()]


def with_integers(case: Case) -> st.SearchStrategy[Case]:
    whole = whole_arrays(case)
    chosen = st.just(whole) | st.lists(st.sampled_from(whole), min_size=1, unique=True)
    return chosen.map(lambda names: {**case, **{name: case[name].astype(int) for name in names}})


def central_differences(function: Callable[[Any], float], at: Any) -> Any:
    """The slope along each entry. Four points leave an error of the order of the step⁴."""
    point = np.array(at, dtype=float)
    slopes = np.zeros(point.shape)
    for index in np.ndindex(point.shape):
        step = np.zeros(point.shape)
        step[index] = 1e-4 * max(1.0, abs(point[index]))
        near, far = (function(point + k * step) - function(point - k * step) for k in (1, 2))
        assert np.ndim(near) == 0, "The function given as `of` should return one number."
        slopes[index] = (8 * near - far) / (12 * step[index])
    return slopes
