"""The class report: what to reteach, and who needs a person."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from propgrade.gradebook.student_record import StudentRecord
from propgrade.grading.report import Marks
from propgrade.views import render
from propgrade.views.similarity import Pair, similar_pairs

BINS = 10


@dataclass
class Group:
    """Students who went wrong in one way, with the first as the example."""

    example: Marks
    students: list[str] = field(default_factory=list)


@dataclass
class ExerciseSummary:
    name: str
    count: int = 0
    full: int = 0
    unattempted: int = 0
    passes: Counter[str] = field(default_factory=Counter)  # by the property's sentence
    groups: dict[object, Group] = field(default_factory=dict)

    def add(self, student: str, marks: Marks) -> None:
        self.count += 1
        self.full += marks.is_full
        self.unattempted += marks.is_unattempted
        for verdict in marks.verdicts:
            self.passes[verdict.sentence] += verdict.status == "pass"
        if not (marks.is_full or marks.is_unattempted):
            key = marks.mistake or behaviour(marks)
            self.groups.setdefault(key, Group(marks)).students.append(student)

    def ranked(self, named: bool) -> list[Group]:
        groups = (g for g in self.groups.values() if bool(g.example.mistake) == named)
        return sorted(groups, key=lambda group: -len(group.students))


def behaviour(marks: Marks) -> object:
    """The same counterexamples with the same results, whatever the spelling of the code."""

    def gist(words: str) -> str:
        words = re.sub(r"^(It raised \w+).*", r"\1", words, flags=re.DOTALL)
        return re.sub(r"-?[\d.]+e-(1[2-9]|[2-9]\d)\b", "0", words)

    told = [[gist(words) for kind, words in v.lines if kind == "text"] for v in marks.verdicts]
    return repr([[(v.status, v.tried) for v in marks.verdicts], told, marks.shortcut[:1]])


@dataclass
class ClassSummary:
    title: str
    records: Mapping[str, StudentRecord]
    models: Iterable[str]
    notes: Mapping[str, list[str]]  # for staff, by student

    def __post_init__(self) -> None:
        everyone = self.records.values()
        self.statuses = Counter(record.status for record in everyone)
        self.marked = [record for record in everyone if not record.is_ungraded]
        self.needing = [s for s in everyone if s.status in ("ungraded", "held")]
        self.exercises: dict[str, ExerciseSummary] = {}
        self.code: dict[str, dict[str, str]] = defaultdict(dict)
        for record in self.marked:
            for marks in record.report.exercises:
                summary = self.exercises.setdefault(marks.exercise, ExerciseSummary(marks.exercise))
                summary.add(record.student, marks)
                self.code[record.student][marks.exercise] = marks.code
            for name, mark in [] if record.report.exercises else record.automatic_marks().items():
                summary = self.exercises.setdefault(name, ExerciseSummary(name))
                summary.count += 1
                summary.full += (mark.score or 0) >= mark.points
        self.pairs: list[Pair] = similar_pairs(self.code, self.models)

    def distributions(self) -> list[tuple[str, float, float, list[int]]]:
        """For the automatic marks, and for finished totals: a title, points, median and counts."""
        automatic = [s.automatic_marks().values() for s in self.marked]
        samples = {
            "Automatic marks": [
                (sum(m.score or 0 for m in marks), sum(m.points for m in marks))
                for marks in automatic
            ],
            "Final marks": [(s.grade(), s.worth) for s in self.marked if s.status == "graded"],
        }
        found = []
        for title, pairs in samples.items():
            if pairs and (points := pairs[0][1]):
                bins = Counter(
                    min(int(score / points * BINS + 1e-9), BINS - 1) for score, _ in pairs
                )
                median = statistics.median(score for score, _ in pairs)
                found.append((title, points, median, [bins[i] for i in range(BINS)]))
        return found[:1] if self.statuses["awaiting marking"] > self.statuses["graded"] else found

    def mistakes(self) -> list[Group]:
        named = [group for summary in self.exercises.values() for group in summary.ranked(True)]
        return sorted(named, key=lambda group: -len(group.students))


def report_page(title: str, classes: list[ClassSummary]) -> str:
    return render("class_report.html", title=title, classes=classes)
