"""Finds what an address names. Nothing in an address is ever used as a path."""

from flask import abort, g, url_for

from propgrade.pages.marking.desk import Desk
from propgrade.pages.marking.parts import Part
from propgrade.record.gradebook.assignment import Gradebook
from propgrade.record.gradebook.people import full_name


def desk() -> Desk:
    found: Desk = g.desk
    return found


def open_book(assignment: str) -> Gradebook:
    if assignment not in desk().assignments():
        abort(404, "There is no such assignment.")
    return Gradebook(desk().db, assignment)


def open_part(book: Gradebook, notebook: str, cell: str, is_fresh: bool = True) -> Part:
    """An action passes `is_fresh=False`: it refreshes the index itself, once it has the lock."""
    known = [] if is_fresh else desk().indexes[book.name].parts
    parts = (
        part for part in known or desk().index(book).parts if part.place[1:] == (notebook, cell)
    )
    return next(parts, None) or abort(404, "There is no such question.")


def address(page: str, part: Part, **query: str | None) -> str:
    names = dict(zip(("assignment", "notebook", "cell"), part.place))
    return url_for(page, **names, **query)  # type: ignore[arg-type]


def alias(submission: str) -> str:
    """What a student is called while names are hidden."""
    return f"#{submission[:6]}"


def name_of(student: str, submission: str) -> str:
    if not g.shows_names:
        return alias(submission)
    name = full_name(desk().db, student)
    return f"{name} ({student})" if name else student
