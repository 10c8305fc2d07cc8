"""Saves the mark in a form, unless the marker was shown something other than what is there now."""

from werkzeug.datastructures import MultiDict

from propgrade.pages.marking import actions, rubrics
from propgrade.pages.marking.answer_groups import AnswerGroup
from propgrade.pages.marking.forms import Changed, Draft, Refused, scale_of
from propgrade.pages.marking.index import Index
from propgrade.pages.marking.parts import Part
from propgrade.record.decisions import Given
from propgrade.record.marks import manual_mark


def save_mark(
    index: Index, part: Part, group: AnswerGroup, form: MultiDict[str, str], by: str, alone: bool
) -> tuple[float | None, list[str]]:
    """Gives the mark, and the students whose pages change. The caller holds the transaction."""
    rubric, seen, students = rubrics.rubric_of(index, part), group.mark.seen, []
    given = Draft.posted(form).given(rubric, seen)
    # If it has this mark, nothing changes: its marker may not have heard of the last save.
    if not (group.gist.key == form["answer"] and has_already(group, given)):
        check_unchanged(group, form)
        if form["scale"] != scale_of(rubric):
            raise Refused("Its points, or where its rubric starts, have changed. Check it.")
        if given.items:
            rubrics.adopt(index, part, by)
        students = actions.give_mark(index, part, group, given, by, is_exception=alone)
    manual = manual_mark(given, seen, given.items)
    return seen.auto if manual is None else manual, students


def has_already(group: AnswerGroup, given: Given) -> bool:
    """The same figure is another mark once the question's points have changed."""
    if not (group.is_done and (decision := group.mark.decision)):
        return False
    return decision.given == given and decision.seen.points == group.mark.points


def check_unchanged(group: AnswerGroup, form: MultiDict[str, str]) -> None:
    """`confirm` is the button by which a marker says that they have read the change."""
    if group.version == form.get("present" if form["action"] == "confirm" else "version"):
        return
    if group.gist.key != form["answer"]:
        raise Changed("This work has been graded again, and its answer has changed.")
    who = " and ".join(group.markers) or "someone else"
    raise Changed(f"It was changed by {who} while you had it open.")
