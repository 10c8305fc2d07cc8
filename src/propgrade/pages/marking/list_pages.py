"""The pages that only read: the assignments, their progress, a part's answers, a notebook."""

from flask import Blueprint, abort, render_template, request

from propgrade.pages.cells import Formatter
from propgrade.pages.marking.answers import marks_of
from propgrade.pages.marking.opening import desk, open_book, open_part
from propgrade.pages.marking.piles import Piles
from propgrade.pages.marking.rubrics import rubric_of

pages = Blueprint("lists", __name__)


@pages.get("/")
def assignments() -> str:
    names, course = desk().assignments(), desk().course
    rows = [(name, course.title(name), len(course.students(name))) for name in names]
    return render_template("assignments.html", rows=rows)


@pages.get("/mark/<assignment>")
def progress(assignment: str) -> str:
    index = desk().index(book := open_book(assignment), reads_folders=True)
    readable = set().union(*index.answers.values())
    return render_template(
        "progress.html",
        assignment=assignment,
        title=desk().course.title(assignment),
        every=[Piles(book, index, part) for part in index.parts],
        has_notebooks=len(book.notebooks) > 1,
        ungraded=len(index.students - readable),
    )


@pages.get("/mark/<assignment>/<notebook>/<cell>/all")
def answers(assignment: str, notebook: str, cell: str) -> str:
    """All; or those with one `item`, or by one `marker`; or each student of one `answer`."""
    part = open_part(book := open_book(assignment), notebook, cell)
    piles, rubric = Piles(book, desk().indexes[assignment], part), rubric_of(book, part)
    item, marker, answer = map(request.args.get, ("item", "marker", "answer"))
    rows = []
    for pile in piles.all:
        items = rubric.split(pile.given.comment)[0]
        markers = sorted({piles.marker(entry, piles.signatures) for entry in pile.entries} - {""})
        has_item = item is None or any(each.id == item for each in items)
        if has_item and marker in (None, *markers) and answer in (None, pile.answer.key):
            shown = [[entry] for entry in pile.entries] if answer else [pile.entries]
            rows += [(pile, entries, items, markers) for entries in shown]
    return render_template(
        "answers.html", part=part, rubric=rubric, rows=rows, progress=piles.progress()
    )


@pages.get("/notebook/<assignment>/<submission>")
def notebook(assignment: str, submission: str) -> str:
    index = desk().index(book := open_book(assignment))
    student = book.student_of(submission)
    if student not in index.students or student not in index.versions:
        abort(404, "There is no such work.")
    report = book.report_of(student)
    return render_template(
        "notebook.html",
        student=student,
        submission=submission,
        report=report,
        parts={part.place[1:]: (part, marks_of(part, report)) for part in index.parts},
        formatter=Formatter(),
    )
