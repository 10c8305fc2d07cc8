"""The laws that most exercises repeat, each declared in one line.

Their cases are dicts keyed by the reference's parameter names; other entries are ignored. Each
takes the options of `declare`, and returns a `BuiltIn`, whose wording can be replaced.
"""

import difflib
import functools
import inspect
import itertools
import pickle
import types
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from hypothesis import strategies as st

from propgrade.author.exercise import Exercise, Law
from propgrade.author.gradients import by_autograd, central_differences, gradients_through
from propgrade.author.places import declared_at
from propgrade.kit import Subject, expect_close, expect_unchanged
from propgrade.kit.fields import as_array
from propgrade.kit.selfcheck import sentence_of
from propgrade.kit.tensors import is_tensor, tensor_as_array, tolerance_for, with_tensors
from propgrade.kit.trial import Case, fresh
from propgrade.model.errors import Problem

Given = st.SearchStrategy[Case] | None
Part = str | int  # a field of the result, by name or position
MOST_KNOWN = 1000  # of the reference's results, kept for each law
FEW_CASES = 20  # for a fault that nearly any case shows


@dataclass(kw_only=True)
class BuiltIn(Law):
    exercise: Exercise

    def named(self, name: str, sentence: str) -> Law:
        """Replaces the sentence, and also the name that results and the file of cases go by."""
        if any(law.name == name and law is not self for law in self.exercise.laws):
            raise Problem(f"{self.place}: {self.exercise.name} has two properties named {name}.")
        self.function.__name__ = checked_name(name)
        return self.says(sentence)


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
    part: Part | list[Part] | None = None,
    tolerance: float = 1e-9,
    relative: bool = False,
    **options: Any,
) -> BuiltIn:
    """The result is the reference's. If the exercise has an `essence`, that is what is compared.

    part: the only field to compare, or a list of them.
    tolerance: a share of the largest expected magnitude, or of 1 if that is larger.
    relative: the tolerance is a share of that magnitude, however small it is.
    """

    known: dict[object, dict[str, Any]] = {}  # every student meets the same cases

    def agrees(subject: Subject, /, **case: Any) -> None:
        actual = outcome(exercise, subject, case, part)
        # The form is in the key because the build may derive it after a first run.
        key = subject.form.returns, *case, *map(content_of, case.values())
        if not (expected := known.get(key)):
            expected = outcome(exercise, exercise.model(), case, part)
            if len(known) < MOST_KNOWN:
                known[key] = expected
        expect_same(actual, expected, tolerance_for(case, tolerance), relative)

    check_declaration(exercise, points, given)
    matches = "The result matches" if part is None else parts_match(exercise, part)
    agrees.__doc__ = f"{matches} {exercise.task_is_in}."
    law = declare(exercise, agrees, points, given, **options)
    law.tolerance = tolerance if part is None and exercise.essence is None else None
    return law


def keeps_inputs(exercise: Exercise, points: float, given: Given = None, **options: Any) -> BuiltIn:
    """No argument is changed in place. Doing nothing passes, so the law is weak."""

    def keeps_inputs(subject: Subject, /, **case: Any) -> None:
        """The inputs are left unchanged."""
        call(exercise, subject, case)
        expect_unchanged(subject)

    options = {"cases": FEW_CASES, "weak": True, **options}
    return declare(exercise, keeps_inputs, points, given, **options)


def takes_integers(
    exercise: Exercise, points: float, given: Given = None, **options: Any
) -> BuiltIn:
    """As `agrees`, with drawn arrays of whole numbers passed as integers: one, some or all.

    Nothing is rounded, so a case still meets its preconditions. Examples are passed as they are.
    """
    check_declaration(exercise, points, given)
    if given is not None:
        given = given.map(trimmer(exercise.reference)).filter(whole_arrays).flatmap(with_integers)
    options = {"name": unused_name(exercise, "takes_integers"), "cases": FEW_CASES, **options}
    law, sentence = agrees(exercise, points, given, **options), "Integer arrays work."
    law.says(and_unchanged(sentence) if options.get("unchanged") else sentence)
    return law


def matches_gradient(
    exercise: Exercise,
    points: float,
    given: Given = None,
    *,
    of: Callable[..., float],
    wrt: str,
    part: Part | None = None,
    tolerance: float = 1e-6,
    **options: Any,
) -> BuiltIn:
    """The result is the gradient of a smooth function, as central differences measure it.

    of: the function. It receives those of the exercise's arguments that it names.
    wrt: the name of the argument that varies.
    part: the gradient's field, if the result is a tuple such as (loss, gradient).
    """
    check_declaration(exercise, points, given)
    ours, theirs = parameters_of(exercise.reference), parameters_of(of)
    needed = [name for name, p in theirs.items() if p.default is p.empty]
    if unknown := [name for name in (wrt, *needed) if name not in ours]:
        raise Problem(f"{declared_at()}: {exercise.name} has no parameter {unknown[0]}.")
    if wrt not in theirs:
        raise Problem(f"{declared_at()}: the function given as `of` has no parameter {wrt}.")
    defaults = {name: p.default for name, p in ours.items() if p.default is not p.empty}

    def matches_gradient(subject: Subject, /, **case: Any) -> None:
        result = call(exercise, subject, case)
        if isinstance(result, tuple) and not subject.form.returns:
            return  # the build runs the law again once it has derived the fields
        gradient, *others = fields(subject, result, part).values()
        assert not others, "The result has several fields. Say which is the gradient, by `part=`."
        named = {name: value for name, value in (defaults | case).items() if name in theirs}
        measure = by_autograd if is_tensor(named[wrt]) else central_differences
        slopes = measure(lambda x: of(**copied(named) | {wrt: x}), named[wrt])
        expect_close(gradient, slopes, "The gradient", tolerance=tolerance)

    matches_gradient.__doc__ = f"The gradient with respect to {wrt} matches a numerical one."
    return declare(exercise, matches_gradient, points, given, **options)


def backpropagates(
    exercise: Exercise, points: float, given: Given = None, *, wrt: str | list[str], **options: Any
) -> BuiltIn:
    """A backward pass through the result gives the gradients that one through the reference's does.

    wrt: the names of the arguments whose gradients are compared. Each is a tensor of floats, or a
        list or dict of them.
    """
    check_declaration(exercise, points, given)
    names = [wrt] if isinstance(wrt, str) else wrt
    if unknown := [name for name in names if name not in parameters_of(exercise.reference)]:
        raise Problem(f"{declared_at()}: {exercise.name} has no parameter {unknown[0]}.")

    def backpropagates(subject: Subject, /, **case: Any) -> None:
        def gradients(function: Subject) -> dict[str, Any]:
            return gradients_through(functools.partial(call_on, exercise, function), case, names)

        own = gradients(subject)
        for name, right in gradients(exercise.model()).items():
            expect_close(own[name], right, f"The gradient of {name}")

    listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    backpropagates.__doc__ = f"backward() gives the right gradient of {listed}."
    return declare(exercise, backpropagates, points, given, **{"cases": FEW_CASES, **options})


def repeats(exercise: Exercise, points: float, given: Given = None, **options: Any) -> BuiltIn:
    """Two calls give one result, so all randomness comes from the arguments. The law is weak."""

    def repeats(subject: Subject, /, **case: Any) -> None:
        """The same arguments give the same result every time."""
        first, second = (outcome(exercise, subject, case) for _ in range(2))
        expect_same(second, first)

    options = {"cases": FEW_CASES, "weak": True, **options}
    return declare(exercise, repeats, points, given, **options)


def passes(
    exercise: Exercise,
    points: float,
    given: Given = None,
    *,
    check: Callable[..., None],
    **options: Any,
) -> BuiltIn:
    """Tries a property that is already written on other cases, as a law of its own.

    check: a public property, say. Its own parameters, not the reference's, name a case's entries.
    """

    def passes(subject: Subject, /, **case: Any) -> None:
        check(subject, **case)

    check_declaration(exercise, points, given)
    passes.__doc__ = check.__doc__ or f"The result matches {exercise.task_is_in}."
    receiver = types.MethodType(check, exercise)  # binding hides the subject's parameter
    return declare(exercise, passes, points, given, receiver=receiver, **options)


def declare(
    exercise: Exercise,
    test: Callable[..., None],
    points: float,
    given: Given,
    *,
    name: str = "",
    examples: Sequence[Case] = (),
    unchanged: bool = False,
    receiver: Callable[..., Any] | None = None,
    **options: Any,
) -> BuiltIn:
    """Takes the options of `Exercise.law`, and these.

    name: the law's name in results, and in its file of cases.
    unchanged: the inputs must be left unchanged as well.
    receiver: the function whose parameters name a case's entries, if not the reference.
    """
    check_declaration(exercise, points, given)
    if given is None and not examples:
        raise Problem(f"{declared_at()}: this law needs cases: `given=`, `examples=` or both.")

    def check(subject: Subject, /, **case: Any) -> None:
        test(subject, **case)
        if unchanged:
            expect_unchanged(subject)

    check.__name__ = checked_name(name or unused_name(exercise, test.__name__))
    check.__doc__ = and_unchanged(test.__doc__ or "") if unchanged else test.__doc__
    if any(law.sentence == sentence_of(check) for law in exercise.laws):
        check.__doc__ = f"{check.__doc__} (On other cases.)"
    receiver = receiver or exercise.reference
    trim = trimmer(receiver)
    drawn = None if given is None else given.map(trim)
    exercise.law(points, drawn, examples=[trim(case) for case in examples], **options)(check)
    law = exercise.laws[-1] = BuiltIn(**vars(exercise.laws[-1]), exercise=exercise)
    law.arguments = list(parameters_of(receiver))
    return law


def check_declaration(exercise: Exercise, points: float, given: Given) -> None:
    if not (isinstance(exercise, Exercise) and isinstance(points, int | float)):
        raise Problem(f"{declared_at()}: a built-in law takes the exercise first, then its points.")
    if given is not None and not isinstance(given, st.SearchStrategy):
        raise Problem(
            f"{declared_at()}: `given` must be a strategy. Fixed cases go in `examples=`."
        )


def parts_match(exercise: Exercise, part: Part | list[Part]) -> str:
    """The start of a sentence, which names the parts."""
    declared = [name for name, _ in exercise.form.fields] if exercise.form.returns else []
    by_position: dict[Part, str] = dict(enumerate(declared))
    names = [
        by_position.get(each, each if isinstance(each, str) else f"part {each + 1}")
        for each in (part if isinstance(part, list) else [part])
    ]
    return f"In the result, {' and '.join(names)} {'matches' if len(names) == 1 else 'match'}"


def and_unchanged(sentence: str) -> str:
    return sentence.rstrip(". \n") + ", and the inputs are left unchanged."


def checked_name(name: str) -> str:
    if not name.isidentifier():
        raise Problem(f"{declared_at()}: name a law as you would a function, not {name!r}.")
    return name


def unused_name(exercise: Exercise, stem: str) -> str:
    taken = {law.name for law in exercise.laws}
    names = itertools.chain([stem], (f"{stem}_{n}" for n in itertools.count(2)))
    return next(name for name in names if name not in taken)


@functools.lru_cache(maxsize=1000)
def parameters_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Those with a name of their own, unlike `*args` and `**kwargs`."""
    parameters = inspect.signature(function).parameters.values()
    return {p.name: p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def trimmer(function: Callable[..., Any]) -> Callable[[Case], Case]:
    """Cuts a case down to a function's arguments, and blames a missing one on the author."""
    place, parameters = declared_at(), parameters_of(function)
    takes_any = inspect.getfullargspec(function).varkw is not None

    def trim(case: Case) -> Case:
        if not isinstance(case, dict):
            raise Problem(f"{place}: a case must be a dict, keyed by {', '.join(parameters)}.")
        for name in (name for name in parameters if name not in case):
            if parameters[name].default is inspect.Parameter.empty:
                found = ", ".join(map(str, case)) or "nothing"
                cause = f"{function.__name__} needs {name}, but a case holds {found}."
                raise Problem(f"{place}: {cause}")
            others = [str(key) for key in case if key not in parameters]
            if typos := difflib.get_close_matches(name, others, cutoff=0.8):  # else left untested
                raise Problem(f"{place}: a case holds {typos[0]}. Did you mean {name}?")
        return case if takes_any else {name: case[name] for name in parameters if name in case}

    return trim


def content_of(value: Any) -> object:
    """As a key. Pickling an array would take longer than most laws do."""
    if type(value) is np.ndarray and value.dtype != object:
        return value.dtype, value.shape, value.tobytes()
    return pickle.dumps(value)


def copied(case: Case) -> dict[str, Any]:
    return {name: fresh(value) for name, value in case.items()}


def call(exercise: Exercise, subject: Subject, case: Case) -> Any:
    """Each call gets copies, so that every one meets a generator in the same state."""
    return call_on(exercise, subject, copied(case))


def call_on(exercise: Exercise, subject: Subject, case: Case) -> Any:
    """As people write a call: what is required goes by position, and options go by name."""
    args, kwargs = [], dict(case)
    for name, p in parameters_of(exercise.reference).items():
        if p.kind is p.POSITIONAL_ONLY or (p.default is p.empty and p.kind is not p.KEYWORD_ONLY):
            args.append(kwargs.pop(name, p.default))
    return subject(*args, **kwargs)


def outcome(
    exercise: Exercise, subject: Subject, case: Case, part: Part | list[Part] | None = None
) -> dict[str, Any]:
    """Makes a call, and gives what is to be compared, under the words that a message uses."""
    result = call(exercise, subject, case)
    if exercise.essence is None or part is not None or result is None:
        return fields(subject, result, part)
    args, kwargs = subject.calls[-1].args, subject.calls[-1].kwargs
    return {"With its free choices set aside, it": exercise.essence(result, *args, **kwargs)}


def fields(subject: Subject, result: Any, part: Part | list[Part] | None) -> dict[str, Any]:
    names = [name for name, *_ in subject.form.fields]
    if result is None or not subject.form.returns:
        return {"The result": result}
    if len(names) == 1 and part is None:
        is_word = names[0].islower() and len(names[0]) > 3  # "The curve", but "w" and "J2"
        return {f"The {names[0]}" if is_word else names[0]: result}
    wanted = names if part is None else part if isinstance(part, list) else [part]
    named = enumerate(zip(names, result if len(names) > 1 else [result]))
    chosen = {name: value for i, (name, value) in named if name in wanted or i in wanted}
    assert len(chosen) == len(wanted) > 0, f"`part` must be among the fields {', '.join(names)}."
    return chosen


def expect_same(
    actual: dict[str, Any],
    expected: dict[str, Any],
    tolerance: float = 1e-9,
    relative: bool = False,
) -> None:
    for (what, ours), theirs in zip(actual.items(), expected.values()):
        if ours is None or theirs is None:
            assert ours is theirs, f"The result should {'not ' if ours is None else ''}be None."
        else:
            scale = largest_finite(theirs) if relative else None
            dtype = getattr(with_tensors(theirs, tensor_as_array), "dtype", None)
            is_whole = isinstance(theirs, int) or dtype == np.int64
            expect_close(ours, theirs, what, tolerance=0 if is_whole else tolerance, scale=scale)


def largest_finite(values: Any) -> float:
    magnitudes = np.abs(as_array(values).astype(float))
    return float(magnitudes.max(initial=0, where=np.isfinite(magnitudes)))


def whole_arrays(case: Case) -> list[str]:
    """The names of the float arrays that hold only whole numbers."""
    arrays = {name: value for name, value in case.items() if isinstance(value, np.ndarray)}
    floats = {name: array for name, array in arrays.items() if array.dtype.kind == "f"}
    return [name for name, a in floats.items() if ((abs(a) < 2**31) & (a == a.round())).all()]


def with_integers(case: Case) -> st.SearchStrategy[Case]:
    whole = whole_arrays(case)
    chosen = st.just(whole) | st.lists(st.sampled_from(whole), min_size=1, unique=True)
    return chosen.map(lambda names: {**case, **{name: case[name].astype(int) for name in names}})
