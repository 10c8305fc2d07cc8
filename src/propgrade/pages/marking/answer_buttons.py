"""What each button on the page of one answer does, and what is to be shown after it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from flask import g, request

from propgrade.pages import number
from propgrade.pages.marking import actions, rubrics
from propgrade.pages.marking.answer_groups import AnswerGroup
from propgrade.pages.marking.forms import Draft, Refused, in_box, posted_item, reason_in
from propgrade.pages.marking.index import Index
from propgrade.pages.marking.opening import name_of
from propgrade.pages.marking.parts import Part
from propgrade.pages.marking.saving import save_mark
from propgrade.record.decisions import FlagRaised, ItemPut, ItemRemoved, MarkGiven
from propgrade.record.rubric import Rubric


@dataclass(frozen=True)
class View:
    """What the page is to show: a submission's group, or failing that the next unmarked answer."""

    submission: str = ""
    alone: bool = False  # without the rest of its group
    after: str = ""  # the key of the answer from which to look for the next
    told: str = ""
    refusal: Refused | None = None
    draft: Draft | None = None  # in place of the mark that it has
    is_as_posted: bool = False  # a save must still be checked against what was first shown
    set_aside: str = ""  # a comment that was typed for another answer than is now shown


class Before(NamedTuple):
    """What was there before a change to the rubric."""

    group: AnswerGroup | None
    rubric: Rubric


class Press:
    """One press of a button. The caller holds the transaction, and then redraws `students`."""

    def __init__(self, index: Index, part: Part, view: View) -> None:
        self.index, self.part, self.view = index, part, view
        self.form, self.students = request.form, list[str]()

    def group(self) -> AnswerGroup | None:
        return self.index.groups(self.part).holding(self.view.submission, self.view.alone)

    def counted_group(self) -> AnswerGroup:
        if group := self.group():
            return group
        raise Refused("That work no longer counts: it was replaced, or its student has left.")

    def save(self) -> View:
        index, part = self.index, self.part
        members, team = self.counted_group().members, index.recorder.hand_ins.group
        index.recorder.take_in_edits([student for m in members for student in team(m.student)])
        group = self.counted_group()
        mark, self.students = save_mark(index, part, group, self.form, g.marker, self.view.alone)
        count = len(group.members)
        who = name_of(*group.first[:2]) if count == 1 else f"{count} students"
        told = f"Saved {number(mark)} / {number(part.points)} for {who}."
        return View(after=group.gist.key, told=told)

    def flag(self) -> View:
        """Only the student who is shown."""
        shown, reason = self.counted_group().first, reason_in(self.form)
        self.students = actions.raise_flag(self.index, self.part, shown, reason, g.marker)
        return replace(self.view, told="Flagged: the grade is held for the instructor.")

    def undo(self) -> View:
        if not (step := actions.last_step(self.index, self.part, g.marker)):
            raise Refused("There is nothing of yours to undo here.")
        before = self.before()
        self.students = actions.undo(self.index, step.action, g.marker)
        if isinstance(step, MarkGiven | FlagRaised):
            return replace(self.back_to(step), told=undone_words(step))
        return self.after_rubric_changed(before, undone_words(step))

    def back_to(self, step: MarkGiven | FlagRaised) -> View:
        """The answer that an undone step was about. What was entered is there to correct."""
        answers, typed = self.index.groups(self.part).answers, Draft.posted(self.form)
        if not (owners := sorted(self.index.owners(step.students) & answers.keys())):
            return self.view
        shown = answers[owners[0]].submission
        is_same = shown == self.view.submission
        if isinstance(step, FlagRaised):
            return self.view if is_same else View(shown, set_aside=typed.comment)
        if is_same:
            return View(shown, step.is_exception, draft=typed)
        return View(shown, step.is_exception, draft=Draft.of(step.given), set_aside=typed.comment)

    def put_item(self) -> View:
        index, part, before = self.index, self.part, self.before()
        comment, points = posted_item(self.form, part)
        editing = self.form.get("editing", "")
        old = rubrics.item_shown(index, part, editing) if editing else None
        new, self.students = rubrics.put_item(index, part, old, comment, points, g.marker)
        if not old:
            return self.after_rubric_changed(before, "Added, and chosen.", new.key)
        count = rubrics.use_of(index, part, new).students
        told = f"Changed. Students who have it: {count}. U undoes this."
        return self.after_rubric_changed(before, told)

    def remove_item(self) -> View:
        index, part, before = self.index, self.part, self.before()
        item = rubrics.item_shown(index, part, self.form.get("editing", ""))
        use = rubrics.use_of(index, part, item)
        self.students = rubrics.remove_item(index, part, item, g.marker)
        told = f"Removed. Students who had it: {use.students}."
        if use.only_mark:
            told += f" {use.only_mark} now have no mark, and need marking again."
        return self.after_rubric_changed(before, f"{told} U undoes this.")

    def before(self) -> Before:
        return Before(self.group(), rubrics.rubric_of(self.index, self.part))

    def after_rubric_changed(self, before: Before, told: str, *also_chosen: str) -> View:
        """The form follows the marker's own change, so that they are not warned of it."""
        draft, rubric = Draft.posted(self.form), rubrics.rubric_of(self.index, self.part)
        chosen = {item.key for item in before.rubric.items if item.version in draft.items}
        was, now = before.group, self.group()
        is_as_posted = True
        if was and now and was.version == self.form.get("version"):
            is_as_posted = False
            if chosen == {item.key for item in was.mark.items}:
                chosen = {item.key for item in now.mark.items}
            if draft.mark and draft.mark == in_box(was.mark.manual):
                draft.mark = in_box(now.mark.manual)
        chosen.update(also_chosen)
        draft.items = [item.version for item in rubric.items if item.key in chosen]
        return replace(self.view, told=told, draft=draft, is_as_posted=is_as_posted)

    def keep_our_rubric(self) -> View:
        rubrics.keep_ours(self.index, self.part, g.marker)
        return self.view


BUTTONS: dict[str, Callable[[Press], View]] = {
    "save": Press.save,
    "confirm": Press.save,
    "flag": Press.flag,
    "undo": Press.undo,
    "item": Press.put_item,
    "remove": Press.remove_item,
    "seen": Press.keep_our_rubric,
}


def undone_words(step: actions.Step) -> str:
    match step:
        case MarkGiven():
            return "Undone: your mark for this answer."
        case FlagRaised():
            return "Undone: your flag."
        case ItemPut():
            return f"Undone: {'adding' if step.is_new else 'editing'} “{step.item.comment}”"
        case ItemRemoved():
            return f"Undone: removing “{step.item.comment}”"
    return "Undone: keeping the rubric as it is."
