"""The grades that follow from all that happened in a term. It shares no code with propgrade.

Each assignment has an exercise `f` and a written question `why`. Marks are kept as shares of the
points, and times as the course's clock shows them.
"""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from fractions import Fraction
from typing import NamedTuple

QUESTIONS = ("f", "why")
PENALTY_PER_DAY, GRACE_DAYS = Fraction(1, 4), 1


class Work(NamedTuple):
    f: tuple[int, str]  # the quarters that it returns, and a comment in the code
    why: str
    remark: str = ""  # in a cell of its own


class HandIn(NamedTuple):
    work: Work
    time: datetime


class Graders(NamedTuple):
    f: int = 4  # points
    why: int = 2
    leniency: int = 0  # quarters that every answer gets on top
    edits: int = 0

    def automatic(self, question, work):
        if question == "why":
            return None if work.why else Fraction(0)
        return clamp(Fraction(work.f[0] + self.leniency, 4))


class Given(NamedTuple):
    """What a marker entered."""

    typed: Fraction | None = None
    items: tuple = ()  # each one's key and share, as it was then
    start: Fraction = Fraction(0)  # what the items are added to
    extra: float = 0
    comment: str = ""


class Mark(NamedTuple):
    """What that comes to, under the present rubric."""

    manual: Fraction | None = None
    items: frozenset = frozenset()
    extra: float = 0
    comment: str = ""


@dataclass(eq=False)
class Action:
    """Its `kind` is mark, flag, add, edit, remove, total, clear or release."""

    kind: str
    people: frozenset = frozenset()  # every id that they had at the time
    question: str = ""
    by: str = ""
    work: Work | None = None  # what the person saw
    automatic: Fraction | None = None
    given: Given | None = None
    key: int = 0  # of an item
    share: Fraction = Fraction(0)  # of an item or a total
    words: str = ""
    holds: frozenset = frozenset()  # those released
    step: int = 0  # actions that were done together share it

    @property
    def answer(self):
        return getattr(self.work, self.question)


@dataclass
class Verdict:
    """Where a grade stands. The rules leave some cases open, and there it may go or wait."""

    share: Fraction | None = None  # of the points; None while something has no mark
    holds: set = field(default_factory=set)  # on the work, and so on its whole group
    own_holds: set = field(default_factory=set)
    may_wait: bool = False
    has_total: bool = False
    marks: dict = field(default_factory=dict)

    @property
    def must_wait(self):
        return self.share is None or bool(self.holds or self.own_holds)


def clamp(share):
    return min(Fraction(1), max(Fraction(0), share))


@dataclass
class Week:
    name: str
    due: datetime
    ids: dict  # the term's: each student's present id, and all that they have had
    graders: Graders = field(default_factory=Graders)  # as in the files
    built: Graders = field(default_factory=Graders)
    hand_ins: dict = field(default_factory=dict)  # as collected, by student
    untimed: set = field(default_factory=set)  # the LMS says only that they were late
    graded: dict = field(default_factory=dict)  # by owner: the work and the graders
    groups: list = field(default_factory=list)
    extensions: dict = field(default_factory=dict)
    actions: list = field(default_factory=list)
    undone: set = field(default_factory=set)  # steps

    # Whose work counts

    def group(self, student):
        return next((group for group in self.groups if student in group), [student])

    def people(self, student):
        return frozenset().union(*(self.ids[member] for member in self.group(student)))

    def owner(self, student):
        """The latest work counts, and of its copies the first."""
        handed_in = [member for member in self.group(student) if member in self.hand_ins]
        handed_in.sort(key=lambda member: self.hand_ins[member].time)
        works = [self.hand_ins[member].work for member in handed_in]
        return handed_in[works.index(works[-1])] if works else None

    def work(self, student):
        owner = self.owner(student)
        return owner and self.hand_ins[owner].work

    def days_late(self, student):
        if not (owner := self.owner(student)):
            return 0
        deadline = max(self.extensions.get(member, self.due) for member in self.group(student))
        return max(0, math.ceil((self.hand_ins[owner].time - deadline) / timedelta(days=1)))

    # Decisions

    def note(self, *actions):
        step = len(self.actions)
        for action in actions:
            action.step = step
        self.actions += actions

    def all_of(self, *kinds, question=None):
        standing = (action for action in self.actions if action.step not in self.undone)
        return [a for a in standing if a.kind in kinds and question in (None, a.question)]

    def last_for_each(self, people, actions):
        last = {person: action for action in actions for person in action.people & people}
        return [action for action in actions if action in last.values()]

    def rubric(self, question):
        """Each item's last change, by its key."""
        changes = self.all_of("add", "edit", "remove", question=question)
        added = {change.key for change in changes if change.kind == "add"}
        last = {change.key: change for change in changes if change.key in added}
        return {key: change for key, change in last.items() if change.kind != "remove"}

    def undo(self, marker, question):
        """An added item stays while marks have it. Gives the action, if there was one."""
        marks = self.all_of("mark", question=question)
        in_use = {key for mark in marks for key, _ in mark.given.items}
        for action in reversed(self.all_of("mark", "flag", "add", "edit", "remove")):
            is_needed = action.kind == "add" and action.key in in_use
            if (action.by, action.question) == (marker, question) and not is_needed:
                self.undone.add(action.step)
                return action
        return None

    def mark_of(self, action):
        given, rubric = action.given, self.rubric(action.question)
        items = [rubric[key] for key, _ in given.items if key in rubric]
        now = clamp(given.start + sum(item.share for item in items))
        then = clamp(given.start + sum(share for _, share in given.items))
        manual = now if items else None
        if given.typed is not None:
            manual = clamp(given.typed + now - then)
        return Mark(manual, frozenset(item.words for item in items), given.extra, given.comment)

    def marks_on(self, student, question, work):
        marks = self.all_of("mark", question=question)
        on_answer = [mark for mark in marks if mark.answer == getattr(work, question)]
        last = self.last_for_each(self.people(student), on_answer)
        is_automatic = self.graders.automatic(question, work) is not None
        return [m for m in last if is_automatic or self.mark_of(m).manual is not None] or last

    def shown(self, student, question, work):
        """The mark that markers see beside an answer."""
        actions = self.marks_on(student, question, work)
        return self.mark_of(actions[-1]) if actions else Mark()

    def totals(self, student):
        last = self.last_for_each(self.ids[student], self.all_of("total", "clear"))
        return [action for action in last if action.kind == "total"]

    def flags(self, student):
        return [flag for flag in self.all_of("flag") if flag.people & self.people(student)]

    def released(self, people, work):
        """A release is for the files that were there, but a flag stays off."""
        return {
            hold
            for release in self.all_of("release")
            for hold in release.holds
            if release.people & people and (release.work == work or hold in self.all_of("flag"))
        }

    def was_released(self, student):
        return bool(self.released(self.people(student), self.work(student)))

    def release(self, student, verdict):
        work = self.work(student)
        shared, own = frozenset(verdict.holds), frozenset(verdict.own_holds)
        self.note(
            Action("release", self.people(student), work=work, holds=shared),
            Action("release", self.ids[student], work=work, holds=own),
        )

    # Grades

    def verdict(self, student, free_days):
        """As it will be once the work has been graded by the present graders."""
        verdict, work = Verdict(), self.work(student)
        if totals := self.totals(student):
            self.judge_totals(verdict, student, totals)
        elif work:
            self.judge_work(verdict, student, max(0, self.days_late(student) - free_days))
        verdict.holds -= self.released(self.people(student), work)
        verdict.own_holds -= self.released(self.ids[student], work)
        return verdict

    def judge_totals(self, verdict, student, totals):
        last, work = totals[-1], self.work(student)
        verdict.share, verdict.has_total, verdict.may_wait = last.share, True, len(totals) > 1
        if len({total.share for total in totals}) > 1:
            verdict.own_holds.add(("totals differ", *totals))
        if work and work != last.work:
            verdict.own_holds.add(("other work", last))
        verdict.may_wait |= bool(last.work and not work)
        verdict.holds.update(flag for flag in self.flags(student) if flag.step > last.step)

    def judge_work(self, verdict, student, days):
        verdict.holds.update(self.flags(student))
        earned = [self.earned(verdict, student, question) for question in QUESTIONS]
        if None not in earned:
            share = sum(earned) / (self.graders.f + self.graders.why)
            verdict.share = max(0, share - min(1, days * PENALTY_PER_DAY))

    def earned(self, verdict, student, question):
        work = self.work(student)
        automatic, mark = self.graders.automatic(question, work), Mark()
        if actions := self.marks_on(student, question, work):
            mark = self.mark_of(actions[-1])
            self.judge_marks(verdict, actions, automatic)
        else:
            marks = self.all_of("mark", question=question)
            for earlier in self.last_for_each(self.people(student), marks):
                if self.is_missed(earlier, automatic):
                    verdict.holds.add(("answer changed", earlier.step))
        verdict.marks[question] = mark
        return self.score(mark, question, automatic)

    def score(self, mark, question, automatic):
        share = automatic if mark.manual is None else mark.manual
        return None if share is None else share * getattr(self.graders, question) + mark.extra

    def judge_marks(self, verdict, actions, automatic):
        """Those on the present answer: the last of each person."""
        last, marks = actions[-1], {self.mark_of(action) for action in actions}
        scores = {self.score(mark, last.question, automatic) for mark in marks}
        if len(scores) > 1:
            verdict.holds.add(("marks differ", *(action.step for action in actions)))
        verdict.may_wait |= len(scores) == 1 < len(marks)  # only their words differ
        manual = self.mark_of(last).manual
        has_moved = manual is not None and automatic != last.automatic
        if has_moved and manual < max(automatic, last.automatic):
            verdict.holds.add(("grader mended", last.step, automatic))

    def is_missed(self, earlier, automatic):
        """Whether a person must see that this mark, given to another answer, no longer counts."""
        mark = self.mark_of(earlier)
        if mark.manual is None and not mark.extra:
            return False
        if earlier.question == "why":
            return automatic == 0
        is_deduction = earlier.automatic == 1 and mark.manual not in (None, 1)
        return automatic < 1 or bool(mark.extra) or is_deduction


class Model:
    def __init__(self, dues):
        self.ids, self.dropped = {}, set()
        self.weeks = [Week(name, due, self.ids) for name, due in dues.items()]

    def verdict(self, week, student):
        if student in self.dropped:
            return Verdict()
        earlier = [each for each in self.weeks if each.due < week.due and not each.totals(student)]
        used = sum(each.days_late(student) for each in earlier)
        verdict = week.verdict(student, max(0, GRACE_DAYS - used))
        timed = [week, *earlier] if week.days_late(student) else [week]
        verdict.may_wait |= any(each.owner(student) in each.untimed for each in timed)
        return verdict

    def verdicts(self):
        return {(w.name, s): self.verdict(w, s) for w in self.weeks for s in self.ids}

    def merge(self, old, new):
        self.ids[new] = self.ids.get(new, frozenset([new])) | self.ids.pop(old)
        if old in self.dropped:
            self.dropped = self.dropped - {old} | {new}
        for week in self.weeks:
            if new not in week.hand_ins:
                week.graded.pop(new, None)
                if old in week.graded:
                    week.graded[new] = week.graded[old]
            if old in week.hand_ins:
                week.hand_ins[new] = week.hand_ins.pop(old)
            if old in week.extensions:
                week.extensions[new] = week.extensions.pop(old)
            week.graded.pop(old, None)
            week.untimed = {new if student == old else student for student in week.untimed}
            week.groups = [[new if m == old else m for m in group] for group in week.groups]
