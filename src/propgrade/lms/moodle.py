"""Takes from Moodle's worksheet what its download lacks: teams, who is who, and times."""

from datetime import datetime

from propgrade.lms.dates import lms_time
from propgrade.lms.matching import Matcher
from propgrade.lms.sheets import Sheet
from propgrade.lms.worksheet import Participant
from propgrade.model.course.times import as_utc, now
from propgrade.model.holds import Hold, Reason
from propgrade.record.gradebook.facts import Attempt, Attempts, Due, Group
from propgrade.record.gradebook.people import Origin, put_origin, put_person
from propgrade.record.records import Records
from propgrade.record.roster.moves import merge, move
from propgrade.record.roster.naming import Naming

HANDED_IN_AGAIN = Hold(Reason.HANDED_IN_AGAIN)


def learn_from(sheet: Sheet, records: Records) -> list[str]:
    """Gives the students whose id has changed."""
    renamed = Identification(sheet, records).run()
    records.read_roster()
    matcher = Matcher(sheet, records.roster)
    with records.db.transaction():
        for owner in records.students():
            rows = {
                m: matcher.rows_of(m, records.assignment) for m in records.hand_ins.group(owner)
            }
            people = {m: matcher.participants[min(r)] for m, r in rows.items() if len(r) == 1}
            is_team = records.roster.person(owner).is_team
            dated = [p for member, p in people.items() if is_team or member == owner]
            note_members(records, owner, people)
            if dated:
                note_time(records, owner, max(dated, key=lambda person: bool(person.submitted)))
    records.read_roster()
    return renamed


class Identification:
    """Moodle's ids last for one assignment, so from week to week a person is their email."""

    def __init__(self, sheet: Sheet, records: Records) -> None:
        self.records, self.db, self.roster = records, records.db, records.roster
        self.assignment, self.matcher = records.assignment, Matcher(sheet, records.roster)
        people = self.matcher.participants.values()
        self.in_sheet = {person.email.casefold() for person in people}
        self.emails = {s: p.email.casefold() for s, p in self.roster.people.items() if p.email}
        self.by_email = {email: student for student, email in self.emails.items()}
        self.naming = Naming(self.roster, self.assignment, [origin_of(p) for p in people])

    def run(self) -> list[str]:
        renamed = []
        for student, origin in self.records.hand_ins.origins.items():
            if origin.system != "Moodle" or not self.records.hand_ins.has_folder(student):
                continue
            if team := self.matcher.team(origin):
                self.note_team(student, origin, [self.matcher.participants[row] for row in team])
            elif len(rows := self.matcher.moodle_rows(origin)) == 1:
                right = self.student_for(self.matcher.participants[min(rows)], student)
                if right != student and not self.records.hand_ins.has_folder(right):
                    self.rename(student, right)
                    renamed.append(f"{student} is {right}")
        return renamed

    def student_for(self, person: Participant, guess: str) -> str:
        """`guess` goes by the name. It is wrong if it is the id of someone with another email."""
        email, was = person.email.casefold(), self.emails.get(guess)
        if not email or email in self.by_email:
            return self.by_email.get(email, guess)
        is_namesake = was and (was in self.in_sheet or self.roster.is_dropped(guess))
        student = self.naming.new(origin_of(person)) if is_namesake else guess
        with self.db.transaction():
            put_person(self.db, student, email=person.email)
        self.emails[student], self.by_email[email] = email, student
        return student

    def rename(self, old: str, new: str) -> None:
        """An id that was made for this week's folder alone is merged away."""
        course, others = self.records.course, self.roster.origins[old].keys() - {self.assignment}
        folders = [
            name for name in course.chosen(None) if course.folder("submitted", name, old).exists()
        ]
        if others or old in self.emails or folders != [self.assignment]:
            move(course, self.db, self.assignment, old, new)
        else:
            merge(course, self.db, old, new)

    def note_team(self, team: str, origin: Origin, people: list[Participant]) -> None:
        members = {self.student_for(p, self.naming.id_of(origin_of(p))): p for p in people}
        with self.db.transaction():
            for member, person in members.items():
                shared = origin_of(person)._replace(prefix=origin.prefix)
                put_origin(self.db, self.assignment, member, shared)
            self.records.facts.put(Group(sorted(members)), team)
            (about := self.roster.person(team)).is_team = True
            self.roster.facts.put(about, team)


def origin_of(person: Participant) -> Origin:
    prefix = f"{person.name.replace('/', ' ')}_{person.key}_assignsubmission_file/"
    return Origin("Moodle", person.key, person.name, prefix)


def note_members(records: Records, owner: str, people: dict[str, Participant]) -> None:
    """Their own due dates, and where Moodle wants the pages of those who handed nothing in."""
    origins, zone = records.hand_ins.origins, records.course.settings.zone
    for member, person in people.items():
        due = lms_time(person.own_due)
        records.facts.put(Due(bool(due), due and as_utc(due, zone)), member)
        if member not in origins and owner in origins and origins[owner].system == "Moodle":
            put_origin(records.db, records.assignment, member, origin_of(person))
            if person.email:
                put_person(records.db, member, email=person.email)


def note_time(records: Records, owner: str, person: Participant) -> None:
    attempts, time = records.facts.get(Attempts, owner), lms_time(person.submitted)
    origin = records.hand_ins.origins.get(owner, Origin("folders", owner, owner))
    if origin.system != "Moodle" and records.hand_ins.stamp(owner):
        return
    attempts.history = attempts.history or [Attempt()]
    *earlier, last = attempts.history
    if attempts.order_hold == HANDED_IN_AGAIN and not last.time:
        attempts.order_hold = None  # it is worked out again below
    if not time:
        if person.submitted:
            attempts.time_hold = Hold(Reason.TIME_UNCLEAR, person.submitted)
    elif any(attempt.time and time <= attempt.time.replace(tzinfo=None) for attempt in earlier):
        attempts.time_hold = Hold(Reason.SHEET_OLDER)
    elif is_after(records, time, last):
        attempts.order_hold = HANDED_IN_AGAIN
    else:
        last.time, attempts.time_hold = last.time or time, None
    records.facts.put(attempts, owner)
    put_origin(records.db, records.assignment, owner, origin._replace(late=person.is_late))


def is_after(records: Records, time: datetime, last: Attempt) -> bool:
    """Whether this is the time of an attempt that we do not have."""
    zone = records.course.settings.zone
    if last.time:
        return as_utc(time, zone) > as_utc(last.time, zone)
    return bool(last.collected and last.collected < as_utc(time, zone) <= now())
