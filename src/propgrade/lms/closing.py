"""When an assignment closes: the last moment at which anybody's work is not late."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta

from propgrade.lms.dates import lms_time
from propgrade.lms.sheets import Sheet
from propgrade.lms.worksheet import participants
from propgrade.model.course.folders import Course
from propgrade.model.course.times import as_utc, local_time, now
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.facts import AwaitedDues, Due, Facts
from propgrade.record.hand_ins import HandIns
from propgrade.record.records import Records
from propgrade.record.roster.roster import Roster


def note_canvas_dues(records: Records, dues: Mapping[str, datetime | None]) -> None:
    zone = records.course.settings.zone
    dates = {f"Canvas user {key}": due and as_utc(due, zone) for key, due in dues.items()}
    with records.db.transaction():
        records.facts.put(AwaitedDues(dates))


def note_moodle_dues(records: Records, sheet: Sheet) -> None:
    """A worksheet may be an old one, or one group's, so it takes no date away."""
    dates, zone = records.facts.get(AwaitedDues).dates, records.course.settings.zone
    for person in participants(sheet).values():
        if person.own_due:
            due = lms_time(person.own_due)
            dates[person.email or person.name] = due and as_utc(due, zone)
    with records.db.transaction():
        records.facts.put(AwaitedDues(dates))


class Closing:
    def __init__(self, course: Course, db: Database, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.hand_ins = HandIns(Roster(course, db), assignment, Facts(db, assignment))

    @property
    def due(self) -> datetime | None:
        return self.hand_ins.deadline("")[0]

    def own_deadlines(self) -> Iterator[tuple[str, datetime | None]]:
        hand_ins, facts = self.hand_ins, self.hand_ins.facts
        dates = [(student, due.when) for student, due in facts.all(Due).items() if due.is_own]
        for student, time in [*hand_ins.extensions.items(), *dates]:
            if hand_ins.roster.gets_grades(student):
                yield student, time
        yield from facts.get(AwaitedDues).dates.items()

    def why_open(self) -> list[str]:
        """Empty once it is closed. Anybody may still have all of their grace days."""
        if not self.due:
            return ["It has no due date. Set `due` in course.yml."]
        minutes = timedelta(minutes=self.course.late_policy(self.assignment).grace_minutes)
        days = timedelta(days=self.course.settings.late.grace_days)
        grace, kind = max((minutes, "grace minutes"), (days, "grace days"))
        reasons = []
        for whose, time in [("The class", self.due), *self.own_deadlines()]:
            if time is None:
                reasons.append(f"{whose} has no known due date in the LMS.")
            elif now() <= time + grace:
                until = local_time(time + grace, self.course.settings.zone)
                reasons.append(f"{whose} has until {until}{f', with {kind}' if grace else ''}.")
        return reasons
