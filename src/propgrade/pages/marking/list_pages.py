"""The pages that only read: the assignments, their progress, and a part's answers."""

from dataclasses import replace

from flask import Blueprint, render_template, request

from propgrade.pages.marking.opening import open_index, part_in, state
from propgrade.pages.marking.rubrics import rubric_of

pages = Blueprint("lists", __name__)


@pages.get("/")
def assignments() -> str:
    names, course = state().assignments(), state().course
    rows = [(name, course.title(name), len(course.students(name))) for name in names]
    return render_template("assignments.html", rows=rows)


@pages.get("/mark/<assignment>")
def progress(assignment: str) -> str:
    index = open_index(assignment, reads_folders=True)
    index.take_in_edits()
    every = [index.groups(part) for part in index.parts]
    readable = {student for groups in every for student in groups.answers}
    return render_template(
        "progress.html",
        assignment=assignment,
        title=state().course.title(assignment),
        every=every,
        has_notebooks=len(index.recorder.book.notebooks) > 1,
        ungraded=len(index.students - readable),
    )


@pages.get("/mark/<assignment>/<notebook>/<cell>/all")
def answers(assignment: str, notebook: str, cell: str) -> str:
    """All; or those with one `item`, or by one `marker`; or each student of one `answer`."""
    part = part_in(index := open_index(assignment), notebook, cell)
    index.take_in_edits(part)
    groups, rubric = index.groups(part), rubric_of(index, part)
    item, marker, answer = map(request.args.get, ("item", "marker", "answer"))
    rows = []
    for group in groups:
        has_item = item is None or any(each.key == item for each in group.mark.items)
        if has_item and marker in (None, *group.markers) and answer in (None, group.gist.key):
            alone = [replace(group, members=[member]) for member in group.members]
            rows += alone if answer else [group]
    return render_template(
        "answers.html", part=part, rubric=rubric, groups=rows, progress=groups.progress()
    )
