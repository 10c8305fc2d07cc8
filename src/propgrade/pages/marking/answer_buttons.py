"""What each button on the page of one answer does, and what is to be shown after it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from flask import g, request

from propgrade.pages import number
from propgrade.pages.marking import actions, rubrics
from propgrade.pages.marking.answer_groups import AnswerGroup
from propgrade.pages.marking.forms import Draft, Refused, posted_item, reason_in
from propgrade.pages.marking.index import Index
from propgrade.pages.marking.opening import name_of
from propgrade.pages.marking.parts import Part
from propgrade.pages.marking.saving import save_mark
from propgrade.record.decisions import FlagRaised, Given, ItemPut, ItemRemoved, MarkGiven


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
        index.take_in_edits_of([member.student for member in self.counted_group().members])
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
        """A mark or a flag brings its answer back."""
        if not (step := actions.last_step(self.index, self.part, g.marker)):
            raise Refused("There is nothing of yours to undo here.")
        self.students = actions.undo(self.index, step.action, g.marker)
        view, groups = replace(self.view, told=undone_words(step)), self.index.groups(self.part)
        owners = sorted(self.index.owners(step.students) & groups.answers.keys())
        if not (owners and isinstance(step, MarkGiven | FlagRaised)):
            return view
        shown, typed = groups.answers[owners[0]].submission, Draft.posted(self.form)
        if isinstance(step, FlagRaised):
            back = View(shown, alone=True, told=view.told, set_aside=typed.comment)
            return view if shown == view.submission else back
        entered = Draft.of(step.given)  # it is theirs to correct
        if shown == view.submission:
            return View(shown, step.is_exception, told=view.told, draft=typed)
        return View(
            shown, step.is_exception, told=view.told, draft=entered, set_aside=typed.comment
        )

    def put_item(self) -> View:
        draft, editing = Draft.posted(self.form), self.form.get("editing", "")
        comment, points = posted_item(self.form, self.part)
        index, part, before = self.index, self.part, self.group()
        old = rubrics.item_shown(index, part, editing) if editing else None
        told = "Added, and chosen."
        if old:
            told = f"Changed. Students who have it: {rubrics.use_of(index, part, old).students}."
        new, self.students = rubrics.put_item(index, part, old, comment, points, g.marker)
        if not old or editing in draft.items:
            draft.items.append(new.version)
        return self.after_item_changed(before, draft, told)

    def remove_item(self) -> View:
        index, part, before = self.index, self.part, self.group()
        item = rubrics.item_shown(index, part, self.form.get("editing", ""))
        use = rubrics.use_of(index, part, item)
        self.students = rubrics.remove_item(index, part, item, g.marker)
        told = f"Removed. Students who had it: {use.students}."
        if use.only_mark:
            told += f" {use.only_mark} now have no mark, and need marking again."
        return self.after_item_changed(before, Draft.posted(self.form), told)

    def after_item_changed(self, before: AnswerGroup | None, draft: Draft, told: str) -> View:
        versions = [item.version for item in rubrics.rubric_of(self.index, self.part).items]
        draft.items = [version for version in draft.items if version in versions]
        view, now = replace(self.view, told=f"{told} U undoes this.", draft=draft), self.group()
        if before and now and before.version == self.form.get("version") != now.version:
            if draft.mark == Draft.of(Given(before.mark.manual)).mark:
                draft.mark = draft.mark and Draft.of(Given(now.mark.manual)).mark
            return replace(view, is_as_posted=False)  # the marker has moved this mark themselves
        return view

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
