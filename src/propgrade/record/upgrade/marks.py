"""Manual marks of formats 1 and 2, as entries of the log.

They were in three places: nbgrader's tables, a fact for those whose answer had changed, and a
shelf for those of removed cells. Rubric items were lines of a comment, and a table of signatures
said who had given which points.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sql
from msgspec import Struct, convert, json
from msgspec.structs import replace

from propgrade.model.cell_ids import exercise_of, id_of_tests
from propgrade.record.decisions import (
    FORMGRADER,
    Answer,
    Given,
    MarkGiven,
    Place,
    RubricAdopted,
    Seen,
)
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.manual_columns import ManualColumns
from propgrade.record.marks import Mark, entered
from propgrade.record.rubric import Item, Rubric, rescaled
from propgrade.record.student_record import StudentRecord

UNKNOWN = "unknown"  # in place of a digest that was not stored


class OldMark(Struct):
    notebook: str
    cell: str
    points: float
    manual: float | None = None
    extra: float | None = None
    comment: str = ""
    answer: str = ""


class Signature(Struct, array_like=True):
    marker: str
    time: datetime
    answer: str
    points: float
    manual: float | None
    extra: float | None

    def fits(self, mark: Mark) -> bool:
        if (self.extra or 0) != (mark.extra or 0) or (self.manual is None) != (mark.manual is None):
            return False
        manual = rescaled(self.manual or 0, self.points, mark.points)
        return math.isclose(manual, mark.manual or 0, abs_tol=1e-5)


def rubrics_in(fact: Mapping[str, Any]) -> Iterator[tuple[RubricAdopted, str]]:
    """Each with the cell whose comment held its items."""
    for notebook, cells in fact.get("cells", {}).items():
        for cell, old in cells.items():
            items, authored = (
                tuple(Item.authored(**item) for item in old.get(key, []))
                for key in ("items", "authored")
            )
            rubric = Rubric(old.get("points", 0.0), items, authored)
            if (from_full := old.get("counts_down", False)) != (rubric.start > 0):
                rubric = replace(rubric, used_from_full=from_full)
            yield RubricAdopted(Place(notebook, cell), rubric), old.get("comment_cell", "")


@dataclass
class OldMarks:
    """One assignment's."""

    book: Gradebook
    rubrics: dict[Place, Rubric]
    comment_cells: dict[Place, str]
    removed_points: dict[str, float]

    def __post_init__(self) -> None:
        db, name = self.book.db, self.book.name
        self.signatures: dict[tuple[str, Place], list[Signature]] = defaultdict(list)
        for row in old_rows(db, "propgrade_signature", name):
            signatures = json.decode(row.signatures, type=list[Signature])
            self.signatures[row.student, Place(row.notebook, row.cell)] = signatures
        self.shelf = defaultdict(list)
        for row in old_rows(db, "propgrade_shelf", name):
            given = row.manual_score, row.extra_credit, row.manual_comment or ""
            if given[0] is not None or any(given):
                points = self.removed_points.get(row.cell, 0.0)
                self.shelf[row.student].append(OldMark(name, row.cell, points, *given))

    def of_student(
        self, record: StudentRecord, columns: ManualColumns, earlier: list[dict[str, Any]]
    ) -> list[MarkGiven]:
        student = record.student
        shelved = [replace(mark, answer=record.work) for mark in self.shelf[student]]
        marks = [*self.set_aside([*convert(earlier, list[OldMark]), *shelved])]
        marks += self.present(record, columns)
        entries = [self.signed(student, place, mark) for place, mark in marks]
        return [*self.replaced(record, entries), *entries]

    def present(self, record: StudentRecord, columns: ManualColumns) -> list[tuple[Place, Mark]]:
        marks, comments = record.by_place(), dict(columns.comments)
        for place, mark in marks.items():
            mark.manual, mark.extra = columns.scores.get(place, (None, None))
            box = Place(place.notebook, self.comment_cell(place))
            rubric = self.rubric(place, mark.points)
            mark.items, comments[box] = rubric.split(comments.get(box, ""))
        for box, comment in comments.items():
            if comment:
                marks[self.home(box)].comment = comment
        return [(p, m) for p, m in marks.items() if m.manual is not None or any(m.content)]

    def set_aside(self, old: list[OldMark]) -> Iterator[tuple[Place, Mark]]:
        """An exercise's mark and its comment were kept under two cells, and are paired in order."""
        marks: dict[Place, list[OldMark]] = defaultdict(list)
        comments: dict[Place, list[OldMark]] = defaultdict(list)
        for each in old:
            place = Place(each.notebook, each.cell)
            (marks if self.home(place) == place else comments)[self.home(place)].append(each)
        for place in {**marks, **comments}:
            for at in range(max(len(marks[place]), len(comments[place]))):
                pair = [*marks[place][at : at + 1], *comments[place][at : at + 1]]
                first, digest = pair[0], pair[0].answer or UNKNOWN
                points = first.points or self.book.points_by_place.get(place, 0.0)
                is_automatic = exercise_of(place.cell) != place.cell
                seen = Seen(digest, UNKNOWN, Answer(UNKNOWN, digest), points, None, is_automatic)
                items, comment = self.rubric(place, points).split(pair[-1].comment)
                yield place, Mark(seen, first.manual, first.extra, items, comment)

    def signed(self, student: str, place: Place, mark: Mark) -> MarkGiven:
        """The last signature that fits is used up."""
        given = entered(mark.seen, self.rubric(place, mark.points), mark)
        entry = MarkGiven(place, mark.seen, given, self.comment_cell(place), by=FORMGRADER)
        signatures = self.signatures[student, place]
        for signature in reversed(signatures):
            if signature.fits(mark):
                signatures.remove(signature)
                return replace(entry, by=signature.marker, time=naive(signature.time))
        return entry

    def replaced(self, record: StudentRecord, entries: list[MarkGiven]) -> Iterator[MarkGiven]:
        """The other signatures, for the student's history. Their answers are not known."""
        marked = {entry.place for entry in entries}
        for place, mark in record.by_place().items():
            for each in self.signatures[record.student, place]:
                if place in marked or not (each.manual is not None or each.extra):
                    nowhere = Answer(UNKNOWN, UNKNOWN)
                    seen = Seen(UNKNOWN, UNKNOWN, nowhere, each.points, None, mark.is_automatic)
                    given = Given(each.manual, extra=each.extra)
                    yield MarkGiven(place, seen, given, by=each.marker, time=naive(each.time))

    def rubric(self, place: Place, points: float) -> Rubric:
        return self.rubrics.get(place, Rubric()).out_of(points)

    def comment_cell(self, place: Place) -> str:
        return self.comment_cells.get(place) or self.book.comment_cell(place)

    def home(self, box: Place) -> Place:
        """The cell whose mark a comment goes with."""
        tests = Place(box.notebook, id_of_tests(box.cell))
        is_exercise = tests in self.book.points_by_place or tests.cell in self.removed_points
        return tests if is_exercise and box not in self.book.points_by_place else box


def old_rows(db: Database, name: str, assignment: str) -> Sequence[Any]:
    if not sql.inspect(db.connection).has_table(name):
        return []
    table = sql.Table(name, sql.MetaData(), autoload_with=db.connection)
    return db.connection.execute(table.select().filter_by(assignment=assignment)).all()


def naive(time: datetime) -> datetime:
    return time.replace(tzinfo=None)
