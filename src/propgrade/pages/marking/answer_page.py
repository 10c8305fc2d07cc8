"""The page of one answer, and everything that a marker can do there.

Each action answers with the page to show next, so that a mark and the next answer are one request.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, abort, g, render_template, request

from propgrade.pages import number
from propgrade.pages.cells import Formatter
from propgrade.pages.marking import actions, rubrics
from propgrade.pages.marking.answer_groups import AnswerGroup, AnswerGroups
from propgrade.pages.marking.answers import marks_of, shown_cells
from propgrade.pages.marking.forms import Changed, Draft, Refused, posted_item, reason_in
from propgrade.pages.marking.opening import address, name_of, open_index, part_in, state
from propgrade.record.decisions import FlagRaised, Given, MarkGiven
from propgrade.record.gate import flags_in, unreleased
from propgrade.record.marks import Mark, manual_mark, start_of
from propgrade.record.rubric import Rubric

ITEM_KEYS = "123456789qwrtyiop"

pages = Blueprint("answer", __name__)


@pages.route("/mark/<assignment>/<notebook>/<cell>", methods=["GET", "POST"])
def page(assignment: str, notebook: str, cell: str) -> tuple[str, int]:
    visit = Visit(assignment, notebook, cell)
    if request.method != "POST":
        return visit.look(), 200
    buttons = {
        "save": visit.save,
        "confirm": visit.confirm,
        "undo": visit.undo,
        "item": visit.put_item,
        "remove": visit.remove_item,
        "seen": visit.keep_our_rubric,
        "flag": visit.flag,
    }
    action = buttons.get(request.form.get("action", "")) or abort(400, "There is no such action.")
    try:
        return action(), 200
    except Refused as refusal:
        visit.index.log.catch_up()  # the transaction was rolled back
        visit.refusal = refusal
        return visit.again(), 409


class Visit:
    """One request. It is about the group that holds the submission `s`, or `s` alone."""

    def __init__(self, assignment: str, notebook: str, cell: str) -> None:
        self.state, self.index = state(), open_index(assignment)
        self.part = part_in(self.index, notebook, cell)
        self.index.take_in_edits(self.part)
        self.submission, self.alone = request.args.get("s", ""), "alone" in request.args
        self.told = ""
        self.refusal: Refused | None = None

    @contextmanager
    def changing(self) -> Iterator[None]:
        """The answers and their marks stay as they are until this ends, whatever `grade` does."""
        with self.state.db.transaction():
            self.index.recorder.book.lock()
            self.index = open_index(self.part.assignment)
            self.part = part_in(self.index, *self.part.place)
            yield

    def group(self) -> AnswerGroup:
        groups = AnswerGroups(self.index, self.part, like=self.submission)
        if group := groups.holding(self.submission, self.alone):
            return group
        raise Refused("That work no longer counts: it was replaced, or its student has left.")

    def redraw(self, students: list[str]) -> None:
        self.state.redraw(self.part.assignment, students)

    # Actions

    def look(self) -> str:
        groups = AnswerGroups(self.index, self.part)
        if group := groups.holding(self.submission, self.alone):
            return self.show(groups, group)
        return self.show_next(groups, request.args.get("after", ""))

    def confirm(self) -> str:
        """Saves, although the answer or its mark has changed: the marker has now seen how."""
        return self.save(request.form.get("present", ""))

    def save(self, version: str | None = None) -> str:
        form, students = request.form, []
        with self.changing():
            group, rubric = self.group(), rubrics.rubric_of(self.index, self.part)
            given = Draft.posted(form).given(rubric, group.mark.seen)
            # If it has this mark, nothing changes: its marker may not have heard of the last save.
            if not (group.gist.key == form["answer"] and has_already(group, given)):
                self.check_unchanged(group, form["version"] if version is None else version)
                if form["scale"] != scale_of(rubric):
                    raise Refused("Its points, or where its rubric starts, have changed. Check it.")
                if given.items:
                    rubrics.adopt(self.index, self.part, g.marker)
                students = actions.give_mark(
                    self.index, self.part, group, given, g.marker, is_exception=self.alone
                )
        self.redraw(students)
        self.state.drafts.pop(self.draft_key(), None)
        manual = manual_mark(given, group.mark.seen, given.items)
        mark, count = group.mark.auto if manual is None else manual, len(group.members)
        who = name_of(*group.first[:2]) if count == 1 else f"{count} students"
        self.told = f"Saved {number(mark)} / {number(self.part.points)} for {who}."
        return self.show_next(AnswerGroups(self.index, self.part), group.gist.key)

    def check_unchanged(self, group: AnswerGroup, version: str) -> None:
        if group.version == version:
            return
        if group.gist.key != request.form["answer"]:
            raise Changed("This work has just been graded again, and its answer has changed.")
        who = " and ".join(group.markers) or "someone else"
        raise Changed(f"It was changed by {who} while you had it open.")

    def undo(self) -> str:
        with self.changing():
            if not (step := actions.last_step(self.index, self.part, g.marker)):
                raise Refused("There is nothing of yours to undo here.")
            students = actions.undo(self.index, step.action, g.marker)
        self.redraw(students)
        self.told = "Undone."
        if not (isinstance(step, MarkGiven | FlagRaised) and students):
            return self.again()
        groups, shown = AnswerGroups(self.index, self.part), self.index.submissions[students[0]]
        is_alone = isinstance(step, FlagRaised) or step.is_exception
        if not (group := groups.holding(shown, is_alone)):
            return self.again()
        if isinstance(step, FlagRaised) and shown == self.submission:
            return self.again()
        self.keep_draft()
        self.submission, self.alone = shown, is_alone
        if isinstance(step, MarkGiven):  # what they had entered is theirs to correct
            self.state.drafts[self.draft_key()] = Draft.of(step.given)
        return self.show(groups, group)

    def put_item(self) -> str:
        draft, editing = Draft.posted(request.form), request.form.get("editing", "")
        comment, points = posted_item(request.form, self.part)
        with self.changing():
            old = rubrics.item_shown(self.index, self.part, editing) if editing else None
            before = AnswerGroups(self.index, self.part)
            new, students = rubrics.put_item(self.index, self.part, old, comment, points, g.marker)
        self.redraw(students)
        if not old or editing in draft.items:
            draft.items.append(new.version)
        self.told = "Changed." if old else "Added, and chosen."
        return self.after_item_changed(before, draft)

    def remove_item(self) -> str:
        with self.changing():
            item = rubrics.item_shown(self.index, self.part, request.form.get("editing", ""))
            before = AnswerGroups(self.index, self.part)
            students = rubrics.remove_item(self.index, self.part, item, g.marker)
        self.redraw(students)
        self.told = "Removed."
        return self.after_item_changed(before, Draft.posted(request.form))

    def after_item_changed(self, before: AnswerGroups, draft: Draft) -> str:
        groups = AnswerGroups(self.index, self.part)
        versions = [item.version for item in rubrics.rubric_of(self.index, self.part).items]
        draft.items = [version for version in draft.items if version in versions]
        if request.form.get("editing"):
            self.told += effect_of_change(before, groups)
        was, now = (each.holding(self.submission, self.alone) for each in (before, groups))
        if was and now and was.version == request.form.get("version") != now.version:
            draft.mark = draft.mark and Draft.of(Given(now.mark.manual)).mark
            return self.show(groups, now, draft)  # the marker has moved this mark themselves
        return self.again(draft)

    def keep_our_rubric(self) -> str:
        with self.changing():
            rubrics.keep_ours(self.index, self.part, g.marker)
        return self.again()

    def flag(self) -> str:
        """Only the student who is shown."""
        reason = reason_in(request.form)
        with self.changing():
            shown = self.group().first
            students = actions.raise_flag(self.index, self.part, shown, reason, g.marker)
        self.redraw(students)
        self.told = "Flagged: the grade is held for the instructor."
        return self.again()

    # Pages

    def draft_key(self) -> tuple[str, str, str, str]:
        return g.marker, self.submission, *self.part.place

    def keep_draft(self) -> None:
        """Before another answer is shown. It is there again when this one is."""
        if not (draft := Draft.posted(request.form)).is_empty:
            self.state.drafts[self.draft_key()] = draft
            self.told += " What you had typed stays with that answer."

    def again(self, draft: Draft | None = None) -> str:
        """The same answer, with what the marker had typed, and as they first saw it."""
        groups, draft = AnswerGroups(self.index, self.part), draft or Draft.posted(request.form)
        if group := groups.holding(self.submission, self.alone):
            return self.show(groups, group, draft, is_as_posted=True)
        g.unsaved = draft.comment
        return self.show_next(groups, "")

    def show_next(self, groups: AnswerGroups, after: str) -> str:
        self.alone, taken = False, self.state.taken(g.marker, self.part)
        if group := groups.next_open(after, taken):
            self.submission = group.first.id
            return self.show(groups, group)
        self.state.leave(g.marker, self.part)
        parts = self.index.parts
        later = parts[parts.index(self.part) + 1 :]
        return self.render(
            "finished.html",
            groups,
            here=address("answer.page", self.part),
            others={taken[each.gist.key]: each.first.id for each in groups.all if each.is_open},
            following=next((p for p in later if p.is_automatic == self.part.is_automatic), None),
        )

    def show(
        self,
        groups: AnswerGroups,
        group: AnswerGroup,
        draft: Draft | None = None,
        is_as_posted: bool = False,
    ) -> str:
        part, recorder, mark = self.part, self.index.recorder, group.mark
        taken, rubric = self.state.taken(g.marker, part), rubrics.rubric_of(self.index, part)
        self.state.claim(g.marker, part, group.gist.key)
        report, histories = (
            recorder.book.report_of(group.first.student),
            recorder.histories(group.first.student),
        )
        offered = None if mark.decision else groups.mark_to_offer(group)
        draft = draft or self.state.drafts.get(self.draft_key())
        posted = request.form if is_as_posted else {}
        return self.render(
            "answer.html",
            groups,
            here=address("answer.page", part, s=group.first.id, alone="1" if self.alone else None),
            group=group,
            answer_key=posted.get("answer", group.gist.key),
            version=posted.get("version", group.version),
            neighbours=groups.neighbours(group, taken),
            cells=shown_cells(part, report),
            marks=marks_of(part, report),
            report=report,
            formatter=Formatter(report.notebooks.get(part.notebook, [])),
            rubric=rubric,
            scale=scale_of(rubric),
            start=start_of(mark.seen, rubric),
            keys=ITEM_KEYS,
            is_rubric_outdated=rubrics.is_outdated(rubric, part),
            draft=draft or Draft.for_mark(offered or mark, rubric),
            is_offered=bool(offered and not draft),
            rival=taken.get(group.gist.key),
            flags=unreleased(flags_in(histories), histories, mark.seen.work),
        )

    def render(self, template: str, groups: AnswerGroups, **values: object) -> str:
        overruled = [
            (entry, self.index.submissions.get(students[0]))
            for entry in actions.overruled(self.index, self.part, g.marker)[:5]
            if (students := actions.touched_by(self.index, [entry]))
        ]
        return render_template(
            template,
            part=self.part,
            progress=groups.progress(),
            told=self.told,
            refusal=self.refusal,
            needs_confirming=isinstance(self.refusal, Changed),
            overruled=overruled,
            **values,
        )


def scale_of(rubric: Rubric) -> str:
    return f"{rubric.start:g} of {rubric.points:g}"


def has_already(group: AnswerGroup, given: Given) -> bool:
    decision = group.mark.decision
    return group.is_done and bool(decision and decision.given == given)


def effect_of_change(before: AnswerGroups, after: AnswerGroups) -> str:
    """In words: how many students an edited or removed item reached."""

    def marks(groups: AnswerGroups) -> dict[str, Mark]:
        return {member.student: member.mark for each in groups.all for member in each.members}

    was, now = marks(before), marks(after)
    changed = [now[student] for student in now if now[student].content != was[student].content]
    words = f" Students who had it: {len(changed)}."
    if unmarked := sum(mark.score is None for mark in changed):
        words += f" {unmarked} now have no mark, and need marking again."
    return f"{words} U undoes this."
