"""Until when work can still come in, and so whether answers may go out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec.structs import replace

from propgrade.lms.remote import Remote, RemoteWork
from propgrade.model.course.times import days_after, is_same_time, latest_of, now
from propgrade.record.gradebook.facts import AwaitedDues, Due, InLms, SolutionsOut
from propgrade.record.hand_ins import HandIns
from propgrade.record.student_record import StudentRecord


@dataclass
class Open:
    """Somebody can still hand in."""

    student: str  # empty for the class
    until: datetime | None  # with any grace; None if they have no date


class Closing:
    def __init__(self, hand_ins: HandIns) -> None:
        self.hand_ins, self.facts, self.course = hand_ins, hand_ins.facts, hand_ins.course

    @property
    def due(self) -> datetime | None:
        return self.hand_ins.deadline("")[0]

    def with_grace(self, deadline: datetime) -> datetime:
        """Anybody may still have all of their grace days."""
        settings = self.course.settings
        minutes = self.course.late_policy(self.hand_ins.assignment).grace_minutes
        after_days = days_after(deadline, settings.late.grace_days, settings.zone)
        return max(deadline + timedelta(minutes=minutes), after_days)

    def deadlines(self) -> Iterator[tuple[str, datetime | None]]:
        yield "", self.due
        dues = self.facts.all(Due).items()
        dates = [(name, due.when) for name, due in dues if due.is_own]
        for student, date in [*self.hand_ins.extensions.items(), *dates]:
            if self.hand_ins.roster.gets_grades(student):
                yield student, date
        yield from self.facts.get(AwaitedDues).dates.items()

    def still_open(self) -> list[Open]:
        """All who can hand in without being late."""
        every = [Open(name, date and self.with_grace(date)) for name, date in self.deadlines()]
        return [each for each in every if each.until is None or now() <= each.until]

    def open_to(self, record: StudentRecord, live: Due | None = None) -> Open | None:
        """Whether this student could hand in again: on time, or before the LMS's cut-off.

        `live` is what the LMS says now. Where nobody has a date, nothing shows that it is open.
        """
        dues = [self.facts.get(Due, member) for member in self.hand_ins.group(record.student)]
        dues += [live] if live else []
        cutoff = latest_of(due.cutoff for due in dues)
        if not cutoff and any(due.is_own and not due.when for due in dues):
            return Open(record.student, None)
        ours = record.due and record.due + record.extension
        deadline = latest_of([ours, *(due.when for due in dues)])
        until = latest_of([cutoff, deadline and self.with_grace(deadline)])
        return Open(record.student, until) if until and now() <= until else None

    def disputed_dates(self) -> list[datetime]:
        """The LMS's due dates, unless its date for the class is the course's."""
        ours, for_class = self.course.due(self.hand_ins.assignment), self.facts.get(InLms).due
        if not ours or is_same_time(ours, for_class):
            return []
        dates = {for_class} if for_class else set()
        for due in self.facts.all(Due).values():
            if due.when and (due.when < ours or not due.is_own):  # a later own date is an extension
                dates.add(due.when)
        return sorted(date for date in dates if not is_same_time(ours, date))

    def note_solutions(self) -> None:
        """Before they are written. The first time counts."""
        hand_ins = self.hand_ins
        if self.facts.get(SolutionsOut).when:
            return
        present = hand_ins.submissions(self.course.students(hand_ins.assignment))
        works = sorted({work.digest() for work in present})
        with hand_ins.roster.db.transaction():
            self.facts.put(SolutionsOut(now(), works, bool(self.still_open())))

    def note_dates(self, remote: Remote, works: list[RemoteWork], ids: Mapping[str, str]) -> None:
        """`ids` gives our ids for those of the LMS's keys that have one."""
        own = {f"{remote.system.name} user {w.key}": w.due.when for w in works if w.due.is_own}
        with self.hand_ins.roster.db.transaction():
            self.facts.put(replace(self.facts.get(InLms), due=remote.due))
            self.facts.put(AwaitedDues(own))
            for work in works:
                if work.key in ids:
                    self.facts.put(work.due, ids[work.key])
