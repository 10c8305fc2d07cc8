"""One student's work as it was handed in: the whole notebook, and the other files."""

from flask import Blueprint, Response, abort, g, render_template, url_for

from propgrade.model.report import Report
from propgrade.pages.attachments import (
    UNKNOWN,
    Attachment,
    LinkingFormatter,
    attachments_of,
    content_of,
)
from propgrade.pages.marking.answers import marks_of
from propgrade.pages.marking.index import Index
from propgrade.pages.marking.opening import open_index

pages = Blueprint("work", __name__)


def linking_formatter(
    assignment: str, submission: str, work: str, report: Report, in_order: bool = False
) -> LinkingFormatter:
    """`in_order` says that the page shows every cell, from the first."""

    def address(file: Attachment) -> str:
        return url_for("work.file", assignment=assignment, submission=submission, key=file.key)

    cells = [] if in_order else [cell for cells in report.notebooks.values() for cell in cells]
    return LinkingFormatter(attachments_of(report.attached, report.notebooks, work), address, cells)


def owner_of(index: Index, submission: str) -> str:
    student = index.recorder.book.student_of(submission)
    if student not in index.students or student not in index.versions:
        abort(404, "There is no such work.")
    return student


@pages.get("/notebook/<assignment>/<submission>")
def notebook(assignment: str, submission: str) -> str:
    student = owner_of(index := open_index(assignment), submission)
    report, work = index.recorder.book.report_of(student), index.versions[student][0]
    return render_template(
        "notebook.html",
        assignment=assignment,
        student=student,
        submission=submission,
        report=report,
        parts={part.place: (part, marks_of(part, report)) for part in index.parts},
        formatter=linking_formatter(assignment, submission, work, report, in_order=True),
    )


@pages.get("/file/<assignment>/<submission>/<key>")
def file(assignment: str, submission: str, key: str) -> Response:
    """A marker may open what is attached to the graded work, and the instructor any file in it."""
    student = owner_of(index := open_index(assignment), submission)
    (handed_in,) = index.recorder.submissions([student])
    report = index.recorder.book.report_of(student)
    names = handed_in.files if g.is_instructor else report.attached
    known = attachments_of(names, report.notebooks, handed_in.digest())
    found = next((each for each in known if each.key == key), None)
    if not found or (content := content_of(found, handed_in.files)) is None:
        abort(404, "There is no such file. The work may have been replaced since it was graded.")
    manner = "attachment" if found.media_type == UNKNOWN else "inline"
    headers = {"Content-Disposition": f"{manner}; filename={key[:8]}.{found.ending}"}
    return Response(content, content_type=found.media_type, headers=headers)
