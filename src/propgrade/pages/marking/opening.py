"""Finds what an address names. Nothing in an address is ever used as a path."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import abort, g, url_for

from propgrade.pages.marking.index import Index
from propgrade.pages.marking.parts import Part
from propgrade.pages.marking.state import MarkingState
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.people import full_name


def state() -> MarkingState:
    found: MarkingState = g.state
    return found


def known(assignment: str) -> str:
    if assignment not in state().assignments():
        abort(404, "There is no such assignment.")
    return assignment


def open_index(assignment: str, reads_folders: bool = False) -> Index:
    return state().index(Gradebook(state().db, known(assignment)), reads_folders)


@contextmanager
def changing(assignment: str, reads_folders: bool = False) -> Iterator[Index]:
    """A transaction, in which answers and marks stay as they are, whatever `grade` does."""
    with state().db.transaction():
        book = Gradebook(state().db, known(assignment))
        book.lock()
        yield state().index(book, reads_folders)


def part_in(index: Index, notebook: str, cell: str) -> Part:
    parts = (part for part in index.parts if part.place == (notebook, cell))
    return next(parts, None) or abort(404, "There is no such question.")


def address(page: str, part: Part, **query: str | None) -> str:
    names = {"assignment": part.assignment, **part.place._asdict()}
    return url_for(page, **names, **query)  # type: ignore[arg-type]


def alias(submission: str) -> str:
    """What a student is called while names are hidden."""
    return f"#{submission[:6]}"


def name_of(student: str, submission: str) -> str:
    if not g.shows_names:
        return alias(submission)
    name = full_name(state().db, student)
    return f"{name} ({student})" if name else student
