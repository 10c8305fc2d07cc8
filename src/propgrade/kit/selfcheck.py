"""The student's own checks, which run in their kernel."""

import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from propgrade.kit.failures import KnownMistake, Stopped, is_unattempted, lines_behind
from propgrade.kit.handout import HANDOUT, is_being_graded
from propgrade.kit.imports import module_names
from propgrade.kit.lesson_calls import suits_the_lesson
from propgrade.kit.objects import ObjectStore
from propgrade.kit.saved_files import saved_files, students_code
from propgrade.kit.shortcuts import find_shortcuts
from propgrade.kit.stray_globals import stray_globals
from propgrade.kit.subjects import Subject
from propgrade.kit.trial import Case, Discard, attempt, explain
from propgrade.kit.unfinished import (
    Unfinished,
    newer_namesake,
    stub_behind,
    syntax_trouble,
    why_unfinished,
)
from propgrade.kit.versions import version_notes, warnings_of_change
from propgrade.kit.watched import KeptPrints, WatchedFunction
from propgrade.kit.wording import show

LESSON_CALL_LIMITS = 6  # the lesson's inputs are larger than a property's, and get longer


@dataclass
class PublicVerdict:
    sentence: str
    failure: Exception | None = None
    story: list[tuple[str, str]] = field(default_factory=list)
    prints: list[str] = field(default_factory=list)  # on the failing case, or the first to print

    @property
    def rank(self) -> tuple[bool, int]:
        size = sum(len(words) for kind, words in self.story if kind == "code")
        return not isinstance(self.failure, KnownMistake), size


def sentence_of(check: Callable[..., None]) -> str:
    return " ".join((check.__doc__ or "").split())


def check_exercise(name: str, notebook: Mapping[str, Any]) -> None:
    """Prints the public properties' verdicts; to stderr on failure, for `nbgrader validate`."""
    if is_being_graded():
        return
    try:
        name = getattr(name, "__name__", name)
        with warnings_of_change() as caught:
            passed, lines = check_result(name, notebook)
        lines += version_notes(notebook.get(name), caught)
    except KeyboardInterrupt:
        passed, lines = False, ["The check was interrupted."]
    except Exception as error:  # in grading, too, this is no failure of the student's
        cause = f"The check itself went wrong ({type(error).__name__}: {error})."
        passed, lines = False, [cause, "That is our fault. Please tell your instructor."]
    print("\n".join(lines), file=sys.stdout if passed else sys.stderr)


def check_result(name: str, notebook: Mapping[str, Any]) -> tuple[bool, list[str]]:
    if name in HANDOUT.exercises and not HANDOUT.exercises[name].form.is_called:
        return check_stored(name, notebook)
    if lines := reason_not_to_check(name, notebook):
        return False, lines
    function, verdicts = notebook[name], []
    for verdict in public_verdicts(name, function):
        verdicts.append(verdict)
        cause = verdict.failure and verdict.failure.__cause__
        if cause and is_unattempted(verdict.failure):
            return False, unfinished_lines(name, stub_behind(cause), notebook)
        if advice := HANDOUT.cell_to_run(cause):
            return False, [f"{name}: {advice}"]
        if isinstance(verdict.failure, Stopped):
            HANDOUT.endless.append(function)
            break
    failed = [verdict for verdict in verdicts if verdict.failure]
    total = len(HANDOUT.exercises[name].laws) + bool(HANDOUT.lesson_calls.get(name))
    heading = f"{name}: {len(verdicts) - len(failed)} of {total} public checks pass"
    notes = stray_globals(function, HANDOUT.variables, bool(failed))
    notes += newer_namesake(name, students_code(notebook), HANDOUT.exercises)
    return not failed, [heading, *(f"  ! {note}" for note in notes), *verdict_lines(verdicts)]


def check_stored(name: str, notebook: Mapping[str, Any]) -> tuple[bool, list[str]]:
    """Only its form, since the support file must not know the answer."""
    if cause := syntax_trouble(name, students_code(notebook)):
        return False, with_its_line(cause)
    if name not in notebook:
        return False, [f"{name} is not defined. Run the cell that defines it."]
    if notebook[name] is ...:
        return False, [f"{name}: not attempted. Put your answer for the `...`, and run its cell."]
    try:
        answer = HANDOUT.exercises[name].form.conform(notebook[name], (), {})
    except AssertionError as error:
        return False, [f"{name} is {show(notebook[name])}.", f"  ✗ {error}"]
    verdict = "  ✓ That is the right form. Only grading says whether it is the right answer."
    return True, [f"{name} is {show(answer)}.", verdict]


def reason_not_to_check(name: str, notebook: Mapping[str, Any]) -> list[str]:
    if name not in HANDOUT.exercises:
        return [f"There is no exercise {name!r}. There are: {', '.join(HANDOUT.exercises)}."]
    function, cells = notebook.get(name), students_code(notebook)
    if function is None:
        cause = why_unfinished(name, cells, HANDOUT.exercises)
        return with_its_line(cause) or [f"{name} is not defined. Run the cell that defines it."]
    if not callable(function):
        return [f"{name} is no longer a function: a variable has taken its name. Rename that one."]
    is_from_a_cell = getattr(function, "__globals__", None) is notebook or isinstance(
        function, type
    )
    if is_from_a_cell and (cause := syntax_trouble(name, cells)):  # this is an older definition
        return with_its_line(cause)
    forbid = HANDOUT.exercises[name].forbid
    files = [*Path().glob("*/*.py"), *Path().glob("*.py")] if forbid else []
    modules = {
        m: f.read_text("utf-8", "replace") for f in files for m in module_names(f.as_posix())
    }
    modules |= saved_files()
    # Only grading can tell whether a parameter's default is ever used.
    hits = [hit for hit in find_shortcuts(name, forbid, cells, modules) if not hit.use.default_of]
    return [name, f"  {hits[0].rule}", f"  {hits[0].line}"] if hits else []


def with_its_line(cause: Unfinished | None) -> list[str]:
    return [cause.words, f"    {cause.line}"] if cause else []


def unfinished_lines(name: str, stub: str, notebook: Mapping[str, Any]) -> list[str]:
    """`stub` is the function that raised NotImplementedError."""
    cause = with_its_line(why_unfinished(stub, students_code(notebook), HANDOUT.exercises))
    if stub != name and stub not in HANDOUT.exercises and isinstance(notebook[name], type):
        cause = with_its_line(why_unfinished(name, students_code(notebook), HANDOUT.exercises))
        return cause or [f"{name}: {stub} is not attempted. If it is written, run its cell first."]
    if stub != name:
        return [f"{name} needs {stub}. Finish that first, and run its cell.", *cause]
    return cause or [f"{name}: not attempted. If you have written it, run its cell first."]


def public_verdicts(name: str, function: Callable[..., Any]) -> Iterator[PublicVerdict]:
    """The lesson's own calls come last, and only once the properties hold."""
    exercise, has_failed = HANDOUT.exercises[name], False
    function = exercise.form.as_function(function, ObjectStore())
    for check, cases in exercise.laws:
        verdict = public_verdict(name, WatchedFunction(function, exercise.seconds), check, cases)
        has_failed |= bool(verdict.failure)
        yield verdict
    if not has_failed and (calls := HANDOUT.lesson_calls.get(name)):
        watched = WatchedFunction(function, LESSON_CALL_LIMITS * exercise.seconds)
        yield public_verdict(name, watched, suits_the_lesson, [{"call": call} for call in calls])


def public_verdict(
    name: str, function: WatchedFunction, check: Callable[..., None], cases: Sequence[Case]
) -> PublicVerdict:
    subject = Subject(name, HANDOUT.exercises[name].form, function)
    verdict = PublicVerdict(sentence_of(check))
    for case in cases:
        function.prints = KeptPrints()
        try:
            failure = attempt(check, subject, case)
        except Discard:
            continue
        if failure:
            story = explain(subject, failure) + own_lines(failure)
            return PublicVerdict(verdict.sentence, failure, story, function.prints.lines())
        verdict.prints = verdict.prints or function.prints.lines()
    return verdict


def own_lines(failure: Exception) -> list[tuple[str, str]]:
    captions = "Your line:", "led to this one; either may be at fault:"
    pairs = zip(captions, lines_behind(failure))
    return [part for caption, line in pairs for part in (("text", caption), ("code", line))]


def verdict_lines(verdicts: list[PublicVerdict]) -> list[str]:
    """One bug is told once: by its name, or else by its smallest counterexample."""
    failed = sorted((v for v in verdicts if v.failure), key=lambda verdict: verdict.rank)
    passed = [verdict for verdict in verdicts if not verdict.failure]
    lines = []
    for verdict in failed[:1]:
        story = (textwrap.indent(words, " " * 6) for _, words in verdict.story)
        lines += [f"  ✗ {verdict.sentence}", *story]
        lines += printed_lines("      It printed:", verdict.prints)
    lines += [f"  ✗ {verdict.sentence}" for verdict in failed[1:]]
    lines += [f"  ✓ {verdict.sentence}" for verdict in passed]
    prints = next((verdict.prints for verdict in passed if verdict.prints and not failed), [])
    return lines + printed_lines("  On one of these inputs it printed:", prints)


def printed_lines(heading: str, prints: list[str]) -> list[str]:
    return [heading, *(f"        {line}" for line in prints)] if prints else []
