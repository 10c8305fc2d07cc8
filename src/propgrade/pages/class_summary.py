"""How a class did on one assignment. Every count is kept as its list of students."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from propgrade.model.cell_ids import id_of_tests
from propgrade.model.report import Marks
from propgrade.model.submission.notebook import Cell
from propgrade.pages.classic_marks import is_code_answer, tests_in
from propgrade.pages.failures import Group, grouped
from propgrade.pages.similarity import Lead, similar_work
from propgrade.record.marks import Mark
from propgrade.record.student_record import StudentRecord

BINS = 10
LOW = 0.5  # of the marks
HIGH = 0.9
LOWEST = 5  # so many are named even if nobody's mark is low
NAMED_PARTS = 4  # more are only counted
OUTCOMES = {"pass": "passed", "fail": "failed", "stopped": "failed", "withheld": "withheld"}


def lists() -> defaultdict[str, list[str]]:
    return defaultdict(list)


@dataclass
class Part:
    """An exercise, a test cell or a question."""

    name: str
    place: tuple[str, int]  # its notebook, and its position there
    is_bonus: bool
    shares: list[float] = field(default_factory=list)  # of its points, for each marked attempt
    outcomes: dict[str, str] = field(default_factory=dict)  # of each student without full marks
    properties: dict[str, dict[str, list[str]]] = field(default_factory=lambda: defaultdict(lists))
    failures: dict[str, Marks] = field(default_factory=dict)
    results: dict[str, str] = field(default_factory=dict)  # of each student, for the chart
    is_marked: bool = True  # for everyone

    def add(self, student: str, mark: Mark, marks: Marks | None) -> None:
        if mark.score is None:
            self.is_marked = False
            self.results[student] = "awaiting marking"
            return
        is_blank_answer = not mark.is_automatic and mark.manual is None
        is_blank = marks.is_unattempted if marks else is_blank_answer
        if is_blank and not mark.score:
            self.outcomes[student] = self.results[student] = "not attempted"
            return
        self.shares.append(min(1, mark.score / mark.points) if mark.points else 1)
        self.results[student] = "full marks"
        if mark.score < mark.points - 1e-6:
            self.results[student] = "some marks" if mark.score > 0 else "zero"
            self.outcomes[student] = "lost marks"
            if marks and not marks.is_full:
                self.failures[student] = marks
        for verdict in marks.verdicts if marks else ():
            if verdict.sentence:
                outcome = OUTCOMES.get(verdict.status, "not tried")
                self.properties[verdict.sentence][outcome].append(student)

    def students(self) -> dict[str, list[str]]:
        """By outcome."""
        found = lists()
        for student, outcome in self.outcomes.items():
            found[outcome].append(student)
        return found

    @property
    def mean(self) -> float | None:
        return statistics.fmean(self.shares) if self.shares else None


@dataclass
class ClassSummary:
    """Work counts once in the exercises, and for each member of its group in the marks."""

    assignment: str
    title: str
    records: Mapping[str, StudentRecord]  # by owner
    grades: Mapping[str, StudentRecord]  # by person
    missing: list[str]  # who should have handed in by now
    notes: Mapping[str, list[str]]  # why each person's grade waits
    pages: Mapping[str, Mapping[str, str]]  # the address of each person's page, by notebook
    notebooks_of: Callable[[str], Mapping[str, list[Cell]]]
    models: Iterable[str]  # the course's own code
    cell_ids: Sequence[str] = ()  # in the order in which students meet them

    def __post_init__(self) -> None:
        self.statuses = lists()
        for student, record in self.grades.items():
            self.statuses[record.status].append(student)
        self.shares = {s: part for s, r in self.grades.items() if (part := share(r)) is not None}
        self.parts: dict[str, Part] = {}
        self.code: dict[str, dict[str, str]] = defaultdict(dict)
        for record in self.records.values():
            if not record.is_ungraded:
                self.add(record)
        self.parts = dict(sorted(self.parts.items(), key=lambda item: item[1].place))
        self.leads: list[Lead] = similar_work(self.code, self.models)

    def add(self, record: StudentRecord) -> None:
        student, report = record.student, record.report
        notebooks = {} if report.exercises else self.notebooks_of(student)
        self.code[student] |= {marks.exercise: marks.code for marks in report.exercises}
        for notebook, marks in record.marks.items():
            prefix = f"{notebook}: " if len(record.marks) > 1 else ""
            cells = notebooks.get(notebook, [])
            answers = filter(is_code_answer, cells)
            self.code[student] |= {prefix + cell.grade_id: cell.source for cell in answers}
            found = {id_of_tests(each.exercise): each for each in report.exercises}
            found |= {t.exercise: t for t in tests_in(cells, report.scores.get(notebook, {}))}
            for cell, mark in marks.items():
                name = prefix + (found[cell].exercise if cell in found else cell)
                if name not in self.parts:
                    self.parts[name] = Part(
                        name, (notebook, self.position(cell)), cell in record.bonus
                    )
                self.parts[name].add(student, mark, found.get(cell))

    def position(self, cell: str) -> int:
        return self.cell_ids.index(cell) if cell in self.cell_ids else len(self.cell_ids)

    def mistakes(self) -> list[tuple[str, Group]]:
        """Each way of going wrong, with its exercise. The commonest comes first."""
        groups = [(p.name, group) for p in self.parts.values() for group in grouped(p.failures)]
        return sorted(groups, key=lambda each: -len(each[1].students))

    def causes(self) -> list[tuple[str, list[str]]]:
        """Why grades wait for a person, and whose."""
        causes = lists()
        for student, notes in self.notes.items():
            causes[" ".join(notes) or "It must be graded again."].append(student)
        return list(causes.items())

    @property
    def median(self) -> float:
        return statistics.median(self.shares.values())

    def bins(self) -> list[list[str]]:
        bins: list[list[str]] = [[] for _ in range(BINS)]
        for student, part in self.shares.items():
            bins[min(int(part * BINS + 1e-9), BINS - 1)].append(student)
        return bins

    def columns(self) -> list[Counter[str]]:
        """The statuses in each bin, and last those of everyone without a mark."""
        unbinned = [student for student in self.grades if student not in self.shares]
        groups = [*self.bins(), unbinned]
        columns = [Counter[str](self.grades[s].status for s in group) for group in groups]
        columns[-1] += Counter({"not handed in": len(self.missing)})
        return columns

    def results(self, part: Part) -> Counter[str]:
        """Of every submission. A held one counts apart, since its marks may change."""
        return Counter(
            "held" if record.status == "held" else part.results.get(record.student, "ungraded")
            for record in self.records.values()
        )

    def bands(self) -> Counter[str]:
        """The class in a few groups, to be set beside other assignments."""
        bands = Counter({"not handed in": len(self.missing)})
        for student, record in self.grades.items():
            if record.status in ("held", "ungraded") or student not in self.shares:
                bands[record.status] += 1
            else:
                bands[band(self.shares[student])] += 1
        return bands

    def lowest(self) -> list[str]:
        """All with a low mark, and at least the lowest few of those below the median."""
        ranked = sorted(self.shares, key=self.shares.__getitem__)
        median = self.median
        below_median = [student for student in ranked if self.shares[student] < median]
        low = [student for student in ranked if self.shares[student] < LOW]
        return max(low, below_median[:LOWEST], key=len)

    def why_low(self, student: str) -> str:
        record = self.grades[student]
        if record.total:
            return f"Set by hand: {record.total.reason}"
        told, counted = [], [part for part in self.parts.values() if not part.is_bonus]
        for outcome, words in ("not attempted", "Did not attempt"), ("lost marks", "Lost marks in"):
            names = [p.name for p in counted if p.outcomes.get(record.owner) == outcome]
            if len(names) > NAMED_PARTS:
                told.append(f"{words} {len(names)} of the {len(counted)} parts.")
            elif names:
                told.append(f"{words} {', '.join(names)}.")
        if record.penalty:
            told.append("It was late.")
        return " ".join(told)


def band(part: float) -> str:
    if part + 1e-9 >= HIGH:
        return "90–100%"
    return "50–89%" if part + 1e-9 >= LOW else "0–49%"


def share(record: StudentRecord) -> float | None:
    """Their grade, as a share of the points that have been marked so far."""
    if record.total:
        return record.grade(1)
    marked = sum(
        record.points_of({cell: mark for cell, mark in marks.items() if mark.score is not None})
        for marks in record.marks.values()
    )
    return record.score / marked if marked > 1e-9 and not record.is_ungraded else None
