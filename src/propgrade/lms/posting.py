"""Posts grades and feedback pages through an LMS's API, and reads back what it then holds."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from propgrade.lms.closing import Closing
from propgrade.lms.remote import Remote, RemoteWork
from propgrade.lms.sending import Kept, Why, grade_out_of, note_grades, note_pages, note_scale
from propgrade.model.course.times import as_utc
from propgrade.model.files import digest
from propgrade.record.gate import may_leave
from propgrade.record.gradebook.facts import Attempts, InLms, Sent
from propgrade.record.records import Records
from propgrade.record.student_record import StudentRecord


@dataclass
class Change:
    """What the LMS should hold for one student, and what it did hold."""

    record: StudentRecord
    work: RemoteWork
    grade: float
    waives_penalty: bool  # the grade has our late penalty, so the LMS must not take its own
    pages: list[Path] = field(default_factory=list)

    def lacks_grade(self, work: RemoteWork) -> bool:
        is_penalised_twice = self.waives_penalty and work.penalty > 0
        is_stale = work.is_score_automatic or not work.is_score_current
        return work.score != self.grade or is_stale or is_penalised_twice

    def lacking_pages(self, work: RemoteWork) -> list[Path]:
        """The LMS may add a number to the name of a file."""
        lacking = []
        for page in self.pages:
            ours = [name for name in work.attached if name.startswith(title_of(page.stem))]
            if not (ours and ours[-1].startswith(stem_of(page))):
                lacking.append(page)
        return lacking

    def is_in(self, work: RemoteWork) -> bool:
        return not (self.lacks_grade(work) or self.lacking_pages(work))


@dataclass
class Posted:
    """What the LMS holds after posting, with each student's work as it now is there."""

    confirmed: dict[str, RemoteWork] = field(default_factory=dict)  # by student
    failed: list[tuple[Change, RemoteWork | None]] = field(default_factory=list)
    disturbed: list[RemoteWork] = field(default_factory=list)  # others, whose grade has changed


def title_of(notebook: str) -> str:
    """How the name of a final feedback page starts in the LMS."""
    return re.sub(r"\W", "_", notebook) + "-feedback-"


def stem_of(page: Path) -> str:
    """A page's name in the LMS shows whether it is the present one."""
    return title_of(page.stem) + digest(page.read_bytes())[:8]


class Posting:
    """What is still to do is read from the LMS each time, so a run that stops can be repeated."""

    def __init__(self, records: Records, remote: Remote, partial: bool, overwrite: bool) -> None:
        remote.check_takes_grades()
        self.records, self.remote, self.works = records, remote, remote.works()
        self.partial, self.overwrite = partial, overwrite
        self.points = remote.points or records.worth
        self.kept: list[Kept] = []
        self.by_key = {work.key: work for work in self.works}
        self.by_alias = defaultdict(list)
        for work in self.works:
            for alias in work.aliases:
                self.by_alias[alias].append(work)

    def note_settings(self) -> None:
        """Grades and pages depend on the LMS's scale and dates, so this comes before them."""
        records, remote = self.records, self.remote
        note_scale(records, remote.system, self.points)
        if records.facts.get(InLms).address in ("", remote.address):
            found = {name: self.works_of(name) for name in sorted(records.roster.ids)}
            ids = {works[0].key: name for name, works in found.items() if len(works) == 1}
            Closing(records.hand_ins).note_dates(remote, self.works, ids)

    def works_of(self, student: str) -> list[RemoteWork]:
        roster, system = self.records.roster, self.remote.system
        every = roster.origins.get(student, {}).items()
        origins = {name: origin for name, origin in every if origin.system == system.name}
        if origin := system.origin_for(origins, self.records.assignment):
            return [self.by_key[origin.key]] if origin.key in self.by_key else []
        stated = getattr(roster.people.get(student), "lms_user_id", None)
        return self.by_alias.get((stated or student).casefold(), [])

    def plan(self, grades: Iterable[StudentRecord], even_if_open: bool) -> list[Change]:
        """A change for each student whose grade or page may go, and is not there yet."""
        changes = []
        for record, work in self.paired(grades):
            if kept := self.obstacle(record, work):
                self.kept.append(kept)
                continue
            is_ours = bool(record.total) or self.records.hand_ins.lateness_costs
            grade = grade_out_of(record, self.points)
            changes.append(Change(record, work, grade, is_ours and work.is_late))
        changes = self.without_split_groups(changes)
        closing = Closing(self.records.hand_ins)
        for change in changes:
            if not even_if_open and (still := closing.open_to(change.record, change.work.due)):
                self.kept.append(Kept(Why.STILL_OPEN, change.record, until=still.until))
            else:
                change.pages += self.records.views(change.record.student, "feedback").values()
        return [change for change in changes if not change.is_in(change.work)]

    def paired(self, grades: Iterable[StudentRecord]) -> list[tuple[StudentRecord, RemoteWork]]:
        claims = defaultdict(list)
        for record in grades:
            if len(works := self.works_of(record.student)) == 1:
                claims[works[0].key].append(record)
            else:
                self.kept.append(Kept(Why.AMBIGUOUS if works else Why.NOT_THERE, record))
        for rivals in claims.values():
            if len(rivals) > 1:
                self.kept += [Kept(Why.AMBIGUOUS, record) for record in rivals]
        return [(found[0], self.by_key[key]) for key, found in claims.items() if len(found) == 1]

    def obstacle(self, record: StudentRecord, work: RemoteWork) -> Kept | None:
        if not may_leave(record, self.partial):
            return Kept(Why.WAITS, record)
        if work.is_excused:
            return Kept(Why.EXCUSED, record)
        if not record.total and self.is_newer(work, record.student):
            return Kept(Why.OTHER_WORK, record)
        grade = grade_out_of(record, self.points)
        ours = [grade, *self.records.facts.get(Sent, record.student).grades]
        if self.overwrite or work.score is None or work.is_score_automatic or work.score in ours:
            return None
        return Kept(Why.NOT_OUR_GRADE, record, f"{work.score:g}", grade)

    def is_newer(self, work: RemoteWork, student: str) -> bool:
        """Than what we collected. A student may hand in a file that they uploaded earlier."""
        records, zone = self.records, self.records.course.settings.zone
        ours = [records.facts.get(Attempts, m).last for m in records.hand_ins.group(student)]
        times = [as_utc(attempt.time, zone) for attempt in ours if attempt.time and attempt.upload]
        if work.files and work.time and times and work.time > max(times):
            return True
        return work.last_upload > max(attempt.upload for attempt in ours)

    def without_split_groups(self, changes: list[Change]) -> list[Change]:
        grades, split = {change.work.key: change.grade for change in changes}, set()
        graded = {work.key for work in self.works if not work.is_excused}
        for keys in self.remote.graded_together(self.works):
            if len({grades.get(key) for key in keys & graded}) > 1:
                split |= keys
        self.kept += [
            Kept(Why.GROUP_GRADES_DIFFER, c.record) for c in changes if c.work.key in split
        ]
        return [change for change in changes if change.work.key not in split]

    def send(self, change: Change) -> None:
        student, work = change.record.student, change.work
        note_grades(self.records, {student: change.grade})
        if change.lacks_grade(work):
            self.remote.set_grade(work, change.grade, change.waives_penalty)
        for page in change.lacking_pages(work):
            note_pages(self.records, [student])
            self.remote.attach(work, f"{stem_of(page)}.html", page.read_bytes())

    def read_back(self, changes: list[Change]) -> Posted:
        posted, works = Posted(), {work.key: work for work in self.remote.works()}
        for change in changes:
            work = works.pop(change.work.key, None)
            if work and change.is_in(work):
                posted.confirmed[change.record.student] = work
            else:
                posted.failed.append((change, work))
        before = {work.key: work.score for work in self.works}
        posted.disturbed = [work for key, work in works.items() if work.score != before.get(key)]
        return posted
