"""Refuses a release that holds something which students must not see."""

import inspect
import re
from collections.abc import Iterator, Mapping, Sequence

from propgrade.author.leaks import without_layout
from propgrade.author.loading import Graders
from propgrade.build.cases import LawCases
from propgrade.build.lesson import Lesson
from propgrade.grading.sandbox.codec import decode
from propgrade.kit.pasting import as_code
from propgrade.kit.trial import Case, keys_used
from propgrade.model.errors import Problem

SHORT_CASE = 200  # characters


def refuse_leaks(
    lesson: Lesson, support: str, graders: Graders, cases: Mapping[str, list[LawCases]], seed: int
) -> None:
    text = "\n".join(cell.source for cell in lesson.cells)
    leaks = [
        f"the solution of {task.name} ({task.place})"
        for task in graders.tasks
        if task.is_given_away(text, support)
    ]
    release = f"{text}\n{support}"
    leaks += hidden_laws_in(release, [law for laws in cases.values() for law in laws])
    if len(str(seed)) > 6 and re.search(rf"(?<![\d.]){seed}(?!\d)", release):
        leaks.append("the course's seed")
    if leaks:
        raise Problem(f"The handout would give away {leaks[0]}. Take it out of the lesson.")


def hidden_laws_in(release: str, laws: Sequence[LawCases]) -> Iterator[str]:
    def written(cases: LawCases, case: Case) -> str:
        return as_code(keys_used(cases.law.function, case))

    public = {written(c, case) for c in laws if c.law.public for case in c.public_cases()}
    bare = without_layout(release)
    for cases in laws:
        law = cases.law
        body = inspect.getsource(law.function).partition("def ")[2]
        if not law.public and without_layout(body) in bare:
            yield f"the hidden property {law.name} ({law.place})"
        # A short case, or another property's public one, can be the same by chance.
        hidden = {written(cases, decode(case)) for case in cases.hidden} - public
        if any(len(case) > SHORT_CASE and case in release for case in hidden):
            yield f"a hidden case of {law.name} ({law.place})"
