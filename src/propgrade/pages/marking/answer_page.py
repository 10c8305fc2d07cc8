"""The page of one answer.

A button answers with the page to show next, so that a mark and the next answer are one request.
"""

from dataclasses import replace

from flask import Blueprint, abort, g, render_template, request

from propgrade.pages.marking import actions, rubrics
from propgrade.pages.marking.answer_buttons import BUTTONS, Press, View
from propgrade.pages.marking.answer_groups import AnswerGroup, AnswerGroups
from propgrade.pages.marking.answers import marks_of, shown_cells
from propgrade.pages.marking.forms import Changed, Draft, Refused
from propgrade.pages.marking.index import Index
from propgrade.pages.marking.opening import address, changing, open_index, part_in, state
from propgrade.pages.marking.parts import Part
from propgrade.pages.marking.work_pages import linking_formatter
from propgrade.record.gate import flags_in, unreleased

ITEM_KEYS = "123456789qwrtyiop"
MAX_OVERRULED = 5  # notices at once

pages = Blueprint("answer", __name__)


@pages.get("/mark/<assignment>/<notebook>/<cell>")
def page(assignment: str, notebook: str, cell: str) -> str:
    """Of the submission `s`, perhaps `alone`; or of the first unmarked answer `after` a key."""
    index = open_index(assignment, reads_folders=not request.args)
    part = part_in(index, notebook, cell)
    index.take_in_edits(part)
    return draw(index, part, view_asked_for())


@pages.post("/mark/<assignment>/<notebook>/<cell>")
def press(assignment: str, notebook: str, cell: str) -> tuple[str, int]:
    button = BUTTONS.get(request.form.get("action", "")) or abort(400, "There is no such action.")
    same = replace(view_asked_for(), draft=Draft.posted(request.form), is_as_posted=True)
    try:
        with changing(assignment) as index:
            pressed = Press(index, part_in(index, notebook, cell), same)
            view = button(pressed)
    except Refused as refusal:
        index = open_index(assignment)  # the transaction was rolled back
        index.take_in_edits(part := part_in(index, notebook, cell))
        return draw(index, part, replace(same, refusal=refusal)), 409
    state().redraw(assignment, pressed.students)
    return draw(index, pressed.part, view), 200


@pages.get("/mark/<assignment>/<notebook>/<cell>/removal")
def removal(assignment: str, notebook: str, cell: str) -> dict[str, str]:
    """What the page asks before it removes an `item`."""
    part = part_in(index := open_index(assignment), notebook, cell)
    try:
        item = rubrics.item_shown(index, part, request.args.get("item", ""))
    except Refused as refusal:
        abort(409, str(refusal))
    use = rubrics.use_of(index, part, item)
    return {
        "question": f"Remove “{item.comment}”?\n\nStudents who have it: {use.students}.\n"
        f"Left with no mark, and to be marked again: {use.only_mark}."
    }


def view_asked_for() -> View:
    return View(request.args.get("s", ""), "alone" in request.args, request.args.get("after", ""))


def draw(index: Index, part: Part, view: View) -> str:
    groups = index.groups(part)
    if group := groups.holding(view.submission, view.alone):
        return answer_page(index, groups, group, view)
    set_aside = view.set_aside or (view.draft.comment if view.draft else "")
    view = View(after=view.after, told=view.told, refusal=view.refusal, set_aside=set_aside)
    if group := groups.next_open(view.after, state().taken(g.marker, part)):
        return answer_page(index, groups, group, view)
    return finished_page(index, groups, view)


def finished_page(index: Index, groups: AnswerGroups, view: View) -> str:
    part, taken = groups.part, state().taken(g.marker, groups.part)
    state().leave(g.marker, part)
    later = index.parts[index.parts.index(part) + 1 :]
    return render_template(
        "finished.html",
        **frame(index, groups, view),
        here=address("answer.page", part),
        others={taken[each.gist.key]: each.first.id for each in groups if each.is_open},
        following=next((p for p in later if p.is_automatic == part.is_automatic), None),
    )


def answer_page(index: Index, groups: AnswerGroups, group: AnswerGroup, view: View) -> str:
    part, recorder, (student, submission, mark) = groups.part, index.recorder, group.first
    taken, rubric = state().taken(g.marker, part), rubrics.rubric_of(index, part)
    state().claim(g.marker, part, group.gist.key)
    report, histories = recorder.book.report_of(student), recorder.histories(student)
    offered = None if mark.decision or view.draft else groups.mark_to_offer(group)
    return render_template(
        "answer.html",
        **frame(index, groups, view),
        here=address("answer.page", part, s=submission, alone="1" if view.alone else None),
        group=group,
        alone=view.alone,
        first_shown=request.form if view.is_as_posted else {},
        posted=request.form if view.submission == request.args.get("s") else {},
        needs_confirming=isinstance(view.refusal, Changed),
        neighbours=groups.neighbours(group, taken),
        cells=shown_cells(part, report),
        marks=marks_of(part, report),
        report=report,
        formatter=linking_formatter(part.assignment, submission, mark.seen.work, report),
        rubric=rubric,
        keys=ITEM_KEYS,
        is_rubric_outdated=rubrics.is_outdated(rubric, part),
        draft=view.draft or Draft.for_mark(offered or mark, rubric),
        stored=Draft.for_mark(mark, rubric),
        is_typed=bool(view.draft),
        is_offered=bool(offered),
        rival=taken.get(group.gist.key),
        flags=unreleased(flags_in(histories), histories, mark.seen.work),
    )


def frame(index: Index, groups: AnswerGroups, view: View) -> dict[str, object]:
    """What both pages show at the top."""
    overruled = [
        (entry.by, groups.answers[owner].submission)
        for entry in actions.overruled(index, groups.part, g.marker)[:MAX_OVERRULED]
        for owner in sorted(index.owners(entry.students) & groups.answers.keys())[:1]
    ]
    return {
        "part": groups.part,
        "progress": groups.progress(),
        "told": view.told,
        "refusal": view.refusal,
        "set_aside": view.set_aside,
        "overruled": overruled,
    }
