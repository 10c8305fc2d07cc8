"""Takes from a worksheet what its LMS's download lacks: who is who, teams, times and dates."""

from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from propgrade.lms.dates import lms_time
from propgrade.lms.matching import Matcher
from propgrade.lms.naming import Naming
from propgrade.lms.sheets import Participant, Sheet
from propgrade.model.course.times import as_utc, is_same_time, latest_of, now
from propgrade.model.holds import Hold, Reason
from propgrade.record.gradebook.facts import Attempt, Attempts, AwaitedDues, Due, Group, InLms
from propgrade.record.gradebook.people import Origin, put_origin, put_person
from propgrade.record.records import Records
from propgrade.record.roster.moves import merge, move

HANDED_IN_AGAIN = Hold(Reason.HANDED_IN_AGAIN)


def learn_from(sheet: Sheet, records: Records) -> dict[str, str]:
    """Gives the new id of each student whose id has changed, by the old."""
    renamed = dict(Identification(sheet, records).run())
    records.read_roster()
    with records.db.transaction():
        Timing(sheet, records).run()
    records.read_roster()
    return renamed


def origin_of(sheet: Sheet, person: Participant) -> Origin:
    return Origin(sheet.system.name, person.key, person.name, person.prefix)


class Identification:
    """A participant's key lasts for one assignment, so from week to week they are their email."""

    def __init__(self, sheet: Sheet, records: Records) -> None:
        self.sheet, self.records, self.db, self.roster = sheet, records, records.db, records.roster
        self.assignment, self.matcher = records.assignment, Matcher(sheet, records.roster)
        people = sheet.participants.values()
        self.in_sheet = {person.email.casefold() for person in people}
        self.emails = {s: p.email.casefold() for s, p in self.roster.people.items() if p.email}
        self.by_email = {email: student for student, email in self.emails.items()}
        arrivals = [origin_of(sheet, person) for person in people]
        self.naming = Naming(self.roster, self.assignment, sheet.system, arrivals)

    def run(self) -> Iterator[tuple[str, str]]:
        hand_ins, people = self.records.hand_ins, self.sheet.participants
        origins = {
            student: origin
            for student, origin in hand_ins.origins.items()
            if origin.system == self.sheet.system.name and hand_ins.has_folder(student)
        }
        teams = {name: rows for name, o in origins.items() if (rows := self.matcher.in_team(o))}
        self.naming.forget_keys_of(teams)
        for student, origin in origins.items():
            if student in teams:
                self.note_team(student, origin, [people[row] for row in teams[student]])
            elif len(rows := self.sheet.system.rows_for(self.matcher, student, origin)) == 1:
                right = self.student_for(people[min(rows)], student)
                if right != student and not hand_ins.has_folder(right):
                    self.rename(student, right)
                    yield student, right

    def student_for(self, person: Participant, guess: str) -> str:
        """`guess` goes by the name. It is wrong if it is the id of someone with another email."""
        email, was = person.email.casefold(), self.emails.get(guess)
        if not email or email in self.by_email:
            return self.by_email.get(email, guess)
        is_namesake = was and (was in self.in_sheet or self.roster.is_dropped(guess))
        student = self.naming.new(origin_of(self.sheet, person)) if is_namesake else guess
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
        members = {}
        for person in people:
            own = origin_of(self.sheet, person)
            member = self.student_for(person, self.naming.id_of(own))
            members[member] = own._replace(prefix=origin.prefix)
        with self.db.transaction():
            for member, shared in members.items():
                put_origin(self.db, self.assignment, member, shared)
            self.records.facts.put(Group(sorted(members)), team)
            self.roster.facts.put(replace(self.roster.person(team), is_team=True), team)


class Timing:
    """When each piece of work came in, and when it was due. The caller holds the transaction."""

    def __init__(self, sheet: Sheet, records: Records) -> None:
        self.sheet, self.records, self.facts = sheet, records, records.facts
        self.hand_ins, self.zone = records.hand_ins, records.course.settings.zone
        self.matcher, self.people = Matcher(sheet, records.roster), sheet.participants.values()
        self.dates = {self.moment(person.due) for person in self.people}
        self.calls_any_late = any(person.is_late for person in self.people)

    def run(self) -> None:
        self.note_dates()
        for owner in self.records.students():
            people = self.participants_in(self.hand_ins.group(owner))
            for member, person in people.items():
                self.note_member(owner, member, person)
            is_team = self.records.roster.person(owner).is_team
            if dated := [person for name, person in people.items() if is_team or name == owner]:
                self.note_time(owner, max(dated, key=lambda person: bool(person.submitted)))

    def participants_in(self, group: tuple[str, ...]) -> dict[str, Participant]:
        found = {name: self.matcher.rows_of(name, self.records.assignment) for name in group}
        people = self.sheet.participants
        return {name: people[min(rows)] for name, rows in found.items() if len(rows) == 1}

    def moment(self, text: str) -> datetime | None:
        time = lms_time(text)
        return time and as_utc(time, self.zone)

    def due_of(self, person: Participant) -> Due:
        """The worksheet does not say which date is the class's, unless it has only one."""
        due, ours = self.moment(person.due), self.records.course.due(self.records.assignment)
        when = latest_of([due, self.moment(person.extension)])
        is_usual = when == due and (len(self.dates) == 1 or is_same_time(due, ours))
        return Due(bool(when) and not is_usual, when, self.moment(person.cutoff))

    def note_dates(self) -> None:
        """A worksheet may be an old one, or one group's, so it takes no awaited date away."""
        ours = self.records.course.due(self.records.assignment)
        agreed = next((date for date in self.dates if is_same_time(date, ours)), None)
        self.facts.put(replace(self.facts.get(InLms), due=agreed))
        awaited = self.facts.get(AwaitedDues).dates
        for person in self.people:
            when = self.due_of(person).when
            if (person.due or person.extension) and not is_same_time(when, ours):
                awaited[person.email or person.name] = when
        self.facts.put(AwaitedDues(awaited))

    def note_member(self, owner: str, member: str, person: Participant) -> None:
        """Their dates, and where the LMS wants their page if they handed nothing in."""
        db, origins = self.records.db, self.hand_ins.origins
        self.facts.put(self.due_of(person), member)
        is_from_here = owner in origins and origins[owner].system == self.sheet.system.name
        if is_from_here and member not in origins:
            put_origin(db, self.records.assignment, member, origin_of(self.sheet, person))
            if person.email:
                put_person(db, member, email=person.email)

    def note_time(self, owner: str, person: Participant) -> None:
        origin = self.hand_ins.origins.get(owner, Origin("folders", owner, owner))
        if origin.system != self.sheet.system.name and self.hand_ins.stamp(owner):
            return
        attempts = self.facts.get(Attempts, owner)
        attempts.history = attempts.history or [Attempt()]
        if attempts.order_hold == HANDED_IN_AGAIN and not attempts.last.time:
            attempts.order_hold = None  # it is worked out again below
        if time := lms_time(person.submitted):
            self.date_last(attempts, time)
        elif person.submitted:
            attempts.time_hold = Hold(Reason.TIME_UNCLEAR, person.submitted)
        attempts.last.is_due_unknown = self.has_unknown_date(person)
        self.facts.put(attempts, owner)
        origin = origin._replace(late=person.is_late)
        put_origin(self.records.db, self.records.assignment, owner, origin)

    def has_unknown_date(self, person: Participant) -> bool:
        """One that cannot be read, or one that shows only in who is called late."""
        if stated := [text for text in (person.due, person.extension) if text]:
            return not all(map(lms_time, stated))
        return person.is_on_time or (self.calls_any_late and not person.is_late)

    def date_last(self, attempts: Attempts, time: datetime) -> None:
        *earlier, last = attempts.history
        moment = as_utc(time, self.zone)
        if any(each.time and moment <= as_utc(each.time, self.zone) for each in earlier):
            attempts.time_hold = Hold(Reason.SHEET_OLDER)
        elif self.is_after(moment, last):
            attempts.order_hold = HANDED_IN_AGAIN
        else:
            last.time, attempts.time_hold = last.time or time, None

    def is_after(self, time: datetime, last: Attempt) -> bool:
        """Whether this is the time of an attempt that we do not have."""
        if last.time:
            return time > as_utc(last.time, self.zone)
        return bool(last.collected and last.collected < time <= now())
