"""Keeps nbgrader's tables true to the log, and reads the formgrader's edits back as decisions.

What we last wrote to each row is kept beside it, so a row that differs was edited by someone else.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from msgspec.structs import replace as replace_fields

from propgrade.model.cell_ids import id_of_tests
from propgrade.record.decisions import MarkGiven, Place
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.manual_columns import ManualColumns
from propgrade.record.log import Log
from propgrade.record.marks import Mark, entered, from_items, start_of
from propgrade.record.rubric import TICK, joined
from propgrade.record.student_record import StudentRecord


def comment_cell(book: Gradebook, place: Place, mark: Mark) -> str:
    return (mark.decision and mark.decision.comment_cell) or book.comment_cell(place)


def as_columns(
    book: Gradebook, record: StudentRecord, is_flagged: bool, group: tuple[str, ...]
) -> ManualColumns:
    """A test has no comment in nbgrader, so its own goes with the answer that it tests."""
    columns, said = ManualColumns(is_flagged=is_flagged, members=group), defaultdict(list)
    for place, mark in record.by_place().items():
        columns.scores[place] = mark.manual, mark.extra
        if words := joined(mark.items, mark.comment):
            said[Place(place.notebook, comment_cell(book, place, mark))].append(words)
    columns.comments = {place: "\n\n".join(words) for place, words in said.items()}
    return columns


def marks_in(
    edits: ManualColumns,
    record: StudentRecord,
    book: Gradebook,
    log: Log,
    points_shown: Mapping[Place, float],
) -> Iterator[MarkGiven]:
    """`points_shown` are the points that the cells had when we last wrote the tables."""
    before = record.by_place()
    after = {place: replace(mark) for place, mark in before.items()}
    for place, (manual, extra) in edits.scores.items():
        after[place].manual, after[place].extra = manual, extra or None
    for place, text in edits.comments.items():
        share_out(text, place, after, book, log)
    for place, mark in after.items():
        if mark.content == before[place].content and place not in edits.scores:
            continue
        points = points_shown.get(place, mark.points) if place in edits.scores else mark.points
        seen, rubric = replace_fields(mark.seen, points=points), log.rubric(place, points)
        mark.items = rubric.present_form(mark.items)
        if mark.manual is None and from_items(mark.items, start_of(seen, rubric), seen) is not None:
            mark.items = ()  # the mark was cleared, and its items would bring it back
        yield MarkGiven(
            place,
            seen,
            entered(seen, rubric, mark),
            comment_cell(book, place, mark),
            is_exception=mark.is_automatic,
            is_scale_unsure=points != mark.points,
        )


def share_out(text: str, at: Place, marks: dict[Place, Mark], book: Gradebook, log: Log) -> None:
    """Several marks can be shown in one of nbgrader's comments. A test's keeps those of its own
    lines that are still in the edited text, and the answer's gets the rest."""
    tests = Place(at.notebook, id_of_tests(at.cell))
    home, lines = tests if at not in marks else at, [line.rstrip() for line in text.splitlines()]
    for place, mark in marks.items():
        if place != home and Place(place.notebook, comment_cell(book, place, mark)) == at:
            mark.items = tuple(item for item in mark.items if take(lines, TICK + item.comment))
            mark.comment = mark.comment if take(lines, mark.comment) else ""
    rubric = log.rubric(home, marks[home].points)
    marks[home].items, marks[home].comment = rubric.split("\n".join(lines))


def take(lines: list[str], text: str) -> bool:
    """Removes one copy of the text, if it is there as whole lines."""
    wanted = [line.rstrip() for line in text.splitlines()]
    for at in range(len(lines)):
        if lines[at : at + len(wanted)] == wanted:
            del lines[at : at + len(wanted)]
            return True
    return False
