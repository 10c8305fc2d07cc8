"""The columns of nbgrader's tables that a person can edit, and our copy of what we put there."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sql

from propgrade.record.decisions import Place
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.database import FEW, reported

COPY = "propgrade_mirror"
# For each table, its columns that a person can edit, and what an empty one compares as.
COLUMNS: dict[str, dict[str, object]] = {
    "grade": {"manual_score": -1e9, "extra_credit": 0.0},
    "comment": {"manual_comment": ""},
    "submitted_notebook": {"flagged": False},
}


@dataclass
class ManualColumns:
    """One student's."""

    scores: dict[Place, tuple[float | None, float | None]] = field(default_factory=dict)
    comments: dict[Place, str] = field(default_factory=dict)
    is_flagged: bool | None = None
    members: tuple[str, ...] = ()  # the group that these marks were shown as going to


def read_edits(
    book: Gradebook, students: Sequence[str] | None = None, cells: Sequence[str] | None = None
) -> dict[str, ManualColumns]:
    """Only what differs from our copy, by student. `cells` narrows the search to those names."""
    edits: dict[str, ManualColumns] = defaultdict(ManualColumns)
    keys = [key for key, place in book.places.items() if cells is None or place.cell in cells]
    for row in select(book, "grade", students, keys, only_edited=True):
        edits[row.student].scores[book.places[row.cell_id]] = row.manual_score, row.extra_credit
    for row in select(book, "comment", students, keys, only_edited=True):
        edits[row.student].comments[book.places[row.cell_id]] = row.manual_comment or ""
    for row in select(book, "submitted_notebook", students, keys, only_edited=True):
        edits[row.student].is_flagged = row.flagged or bool(edits[row.student].is_flagged)
    if edits:
        for row in select(book, "submitted_notebook", list(edits), keys, only_edited=False):
            edits[row.student].members = tuple(json.loads(row.members or "[]"))
    return edits


def write_columns(book: Gradebook, wanted: Mapping[str, ManualColumns]) -> None:
    """The caller holds the transaction, and has taken in these students' edits."""
    for table in COLUMNS:
        changed = []
        for row in select(book, table, list(wanted), list(book.places), only_edited=False):
            values = values_for(book, table, row, wanted[row.student])
            if row.is_edited or any(getattr(row, name) != new for name, new in values.items()):
                changed.append({"id": row.id} | values)
        book.db.update_each(table, [of_table(book, table, row) for row in changed])
        book.db.replace_each(COPY, [of_table(book, COPY, row) for row in changed])


def of_table(book: Gradebook, table: str, row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name in book.db.tables[table].c}


def values_for(book: Gradebook, table: str, row: Any, wanted: ManualColumns) -> dict[str, Any]:
    if table == "submitted_notebook":
        return {"flagged": bool(wanted.is_flagged), "members": json.dumps(wanted.members)}
    place = book.places[row.cell_id]
    if table == "comment":
        return {"manual_comment": wanted.comments.get(place)}
    manual, extra = wanted.scores[place]
    is_open = manual is None and row.auto_score is None
    return {"manual_score": manual, "extra_credit": extra, "needs_manual_grade": is_open}


def select(
    book: Gradebook, table: str, students: Sequence[str] | None, cells: list[str], only_edited: bool
) -> Iterator[Any]:
    """This assignment's rows, each with its `student` and whether it `is_edited`."""
    db, is_few = book.db, students is not None and len(students) <= FEW
    shape = "manual columns", table, is_few, only_edited
    if shape not in db.statements:
        db.statements[shape] = query_for(db.tables, table, is_few, only_edited)
    values = {"assignment": book.assignment.id, "notebooks": list(book.notebooks)}
    values |= {"cells": cells, "students": students}
    with reported():
        rows = db.connection.execute(db.statements[shape], values).all()
    wanted = None if students is None else set(students)
    return (row for row in rows if wanted is None or row.student in wanted)


def query_for(tables: Mapping[str, sql.Table], name: str, is_few: bool, only_edited: bool) -> Any:
    table, copy = tables[name], tables[COPY]
    notebook, submission = tables["submitted_notebook"], tables["submitted_assignment"]
    is_edited = sql.or_(
        *(
            sql.func.coalesce(table.c[column], empty) != sql.func.coalesce(copy.c[column], empty)
            for column, empty in COLUMNS[name].items()
        )
    )
    labelled = submission.c.student_id.label("student"), is_edited.label("is_edited")
    query = sql.select(table, copy.c.members, *labelled).select_from(table)
    if table is not notebook:
        query = query.join(notebook, table.c.notebook_id == notebook.c.id)
        query = query.where(table.c.cell_id.in_(sql.bindparam("cells", expanding=True)))
    query = query.join(submission, notebook.c.assignment_id == submission.c.id)
    query = query.outerjoin(copy, copy.c.id == table.c.id)
    query = query.where(submission.c.assignment_id == sql.bindparam("assignment"))
    if is_few:  # nbgrader's index starts with the notebook
        query = query.where(notebook.c.notebook_id.in_(sql.bindparam("notebooks", expanding=True)))
        query = query.where(submission.c.student_id.in_(sql.bindparam("students", expanding=True)))
    return query.where(is_edited) if only_edited else query
