"""Groups the failing answers to one exercise: by named mistake, else by repair or behaviour."""

import difflib
import re
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from propgrade.model.report import Marks, Verdict
from propgrade.pages.slips import slips_in_words

ROUNDING = re.compile(r"-?[\d.]+e-(1[2-9]|[2-9]\d)\b")
VARIABLE = re.compile(r"(?<![.\w])(?!(?:and|or|not|True|False)\b)[^\W\d]\w*+(?![(=])")


@dataclass
class Group:
    """Students who went wrong in one way. The example is the first one's answer."""

    students: list[str]
    example: Marks

    @property
    def verdict(self) -> Verdict | None:
        return self.example.main_failure

    @property
    def repair(self) -> str:
        return repair_of(self.example)

    @property
    def symptom(self) -> str:
        """What an unnamed failure is known by."""
        marks, verdict = self.example, self.verdict
        if marks.shortcut:
            return marks.shortcut[0][1]
        if self.repair and marks.near_miss and marks.near_miss.slips:
            return f"The repair concerns {slips_in_words(marks.near_miss.slips)}."
        if not verdict:
            return ""
        if not verdict.sentence:  # a test cell
            return " ".join(words for _, words in verdict.lines)
        errors = (words for kind, words in verdict.lines if kind == "error")
        return next(errors, f"It breaks: {verdict.sentence}")


def grouped(failures: Mapping[str, Marks]) -> list[Group]:
    """The largest first. Answers that behave alike stay together, with a repair or without."""
    alike: dict[Hashable, list[str]] = defaultdict(list)
    for student, marks in failures.items():
        alike[marks.mistake or behaviour(marks)].append(student)
    groups: dict[Hashable, Group] = {}
    for key, students in alike.items():
        students.sort(key=lambda student: not repair_of(failures[student]))
        example = failures[students[0]]
        shared = edit_in(example) if repair_of(example) and not example.mistake else key
        groups.setdefault(shared, Group([], example)).students += students
    return sorted(groups.values(), key=lambda group: -len(group.students))


def repair_of(marks: Marks) -> str:
    """The lines before and after, if a repair passes every case."""
    return "\n".join(marks.near_miss.repair) if marks.near_miss and marks.near_miss.edits else ""


def behaviour(marks: Marks) -> Hashable:
    """The same counterexamples with the same results, whatever the spelling of the code."""
    return tuple((v.status, v.tried, ending(v)) for v in marks.verdicts), *marks.shortcut[:1]


def ending(verdict: Verdict) -> Hashable:
    """The error that a counterexample raised, or else what it returned."""
    if verdict.failure and verdict.failure.raised:
        return verdict.failure.raised
    return tuple(ROUNDING.sub("0", words) for kind, words in verdict.lines if kind != "code")


def edit_in(marks: Marks) -> Hashable:
    """The same edit, whatever the variables are called, for the same failing properties."""
    assert marks.near_miss
    lines = repair_of(marks).split("\n")
    old, new = (tokens([line[1:] for line in lines if line[:1] == sign]) for sign in "-+")
    changes = difflib.SequenceMatcher(None, old, new).get_opcodes()
    edit = tuple((*old[a:b], "→", *new[c:d]) for kind, a, b, c, d in changes if kind != "equal")
    return edit, tuple(marks.near_miss.slips), tuple(v.status for v in marks.verdicts)


def tokens(lines: list[str]) -> list[str]:
    code = " ".join(line.partition("#")[0] for line in lines)[:2000]
    return re.findall(r"\w+|\S", VARIABLE.sub("v", code))
