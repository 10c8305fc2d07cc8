"""Who handed in what for one assignment, with whom, and when. Nothing here writes."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from propgrade.model.course.times import as_utc, is_same_time, latest_of, parse_time, zone_named
from propgrade.model.errors import Problem
from propgrade.model.holds import Hold, Reason
from propgrade.model.submission.files import RECEIPTS, Submission, read_submission
from propgrade.record.gradebook.facts import Attempts, Due, Facts, Group, InLms, Sent, SolutionsOut
from propgrade.record.gradebook.people import Origin, origins
from propgrade.record.roster.roster import Roster

MAX_RECEIPT = 1000  # bytes


def stamp_text(content: bytes) -> str:
    is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))  # as PowerShell's `>` writes
    return content[:MAX_RECEIPT].decode("utf-16" if is_wide else "utf-8-sig", "replace").strip()


class HandIns:
    """A group's work lies in the folder of one student, its owner."""

    def __init__(self, roster: Roster, assignment: str, facts: Facts) -> None:
        self.roster, self.course, self.assignment = roster, roster.course, assignment
        self.facts, self.settings = facts, roster.course.assignment(assignment)
        self.choices: dict[tuple[str, ...], tuple[str, list[str]]] = {}
        self.folders: dict[str, Path] = {}  # paths are slow to make

    @cached_property
    def origins(self) -> dict[str, Origin]:
        return origins(self.roster.db, self.assignment)

    def folder(self, student: str) -> Path:
        if student not in self.folders:
            self.folders[student] = self.course.folder("submitted", self.assignment, student)
        return self.folders[student]

    def folder_name(self, student: str) -> str:
        return os.path.relpath(self.folder(student), self.course.root)

    def has_folder(self, student: str) -> bool:
        return os.path.lexists(self.folder(student))

    def submissions(self, students: Iterable[str]) -> Iterator[Submission]:
        top = self.course.root / self.course.directories["submitted"]
        for student in students:
            folder = self.folder(student)
            base = top if folder.is_relative_to(top) else self.course.root
            yield read_submission(student, folder, base)

    def digest(self, student: str) -> str:
        """Of the work that counts for a student; empty if there is none."""
        owner = self.owner(student)
        return next(self.submissions([owner])).digest() if self.has_folder(owner) else ""

    def is_unfinished(self, student: str) -> bool:
        """Whether collecting the work of this student's group was cut short."""
        return any(self.facts.get(Attempts, member).is_unfinished for member in self.group(student))

    def receipts(self, student: str) -> dict[str, bytes]:
        """Read apart from the work, since a submission that is refused has them too."""
        found, folder = {}, self.folder(student)
        for name in () if folder.is_symlink() else RECEIPTS:
            file = f"{folder}/{name}"
            if os.access(file, os.R_OK) and stat.S_ISREG(os.lstat(file).st_mode):
                with open(file, "rb") as stream:
                    found[name] = stream.read(MAX_RECEIPT)
        return found

    def notebook_names(self, student: str, notebooks: Collection[str]) -> dict[str, str]:
        """The notebook that is meant by each name under which the student looks for feedback."""
        names = {notebook: notebook for notebook in notebooks}
        for file in sorted(self.folder(student).glob("*.ipynb")):
            fitting = [notebook for notebook in notebooks if notebook.lower() in file.stem.lower()]
            names.setdefault(file.stem, max(fitting, key=len, default=min(notebooks)))
        return names

    # Groups

    @cached_property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """Each member's. Whoever `course.yml` puts in a group leaves the one in the LMS."""
        groups: dict[str, tuple[str, ...]] = {}
        for names in self.settings.groups:
            members = tuple(sorted({self.roster.resolve(name.strip()) for name in names}))
            if twice := [member for member in members if member in groups]:
                raise Problem(f"course.yml: {twice[0]} is in two groups of {self.assignment}.")
            groups |= dict.fromkeys(members, members)
        for student, group in self.facts.all(Group).items():
            members = tuple(sorted({student, *group.members} - groups.keys()))
            groups |= dict.fromkeys(members, members)
        return groups

    def group(self, student: str) -> tuple[str, ...]:
        return self.groups.get(student, (student,))

    def members(self, student: str) -> tuple[str, ...]:
        """All who get a grade for this student's work. A team stands in for unknown members."""
        people = [m for m in self.group(student) if not self.roster.person(m).is_team]
        return tuple(filter(self.roster.gets_grades, people or [student]))

    def owner(self, student: str) -> str:
        return self.choice(student)[0]

    def choice(self, student: str) -> tuple[str, list[str]]:
        """The owner, and the members whose other work cannot be shown to be earlier."""
        if len(group := self.group(student)) == 1:
            return student, []
        if group not in self.choices:
            present = list(filter(self.has_folder, group))
            self.choices[group] = self.latest(present) if present else ("", [])
        owner, rivals = self.choices[group]
        return owner or student, rivals

    def latest(self, students: list[str]) -> tuple[str, list[str]]:
        """Of copies of the same work, the first counts."""
        if len(students) == 1:
            return students[0], []
        times = {student: self.time(student) for student in students}
        uploads = {student: self.facts.get(Attempts, student).last.upload for student in students}
        order: dict[str, float] = dict.fromkeys(students, 0)
        if all(times.values()):
            order = {student: time.timestamp() for student, time in times.items() if time}
        elif all(uploads.values()):
            order = {student: float(upload) for student, upload in uploads.items()}
        work = {each.student: each.digest() for each in self.submissions(students)}
        last = max(students, key=order.__getitem__)
        rivals = [s for s in students if order[s] == order[last] and work[s] != work[last]]
        return min((s for s in students if work[s] == work[last]), key=order.__getitem__), rivals

    # Times

    def stamp(self, owner: str) -> str:
        return stamp_text(self.receipts(owner).get("timestamp.txt", b""))

    def time_in(self, stamp: str) -> datetime:
        return parse_time(stamp, self.course.settings.zone, zone_named(self.course.exchange_zone))

    def stated_time(self, owner: str) -> datetime | None:
        """A timestamp.txt that we did not write outranks the LMS. Raises if it is unreadable."""
        stamp, attempt = self.stamp(owner), self.facts.get(Attempts, owner).last
        if stamp and stamp != attempt.stamp:
            return self.time_in(stamp)
        return as_utc(attempt.time, self.course.settings.zone) if attempt.time else None

    def time(self, owner: str) -> datetime | None:
        try:
            return self.stated_time(owner)
        except ValueError:
            return None

    @cached_property
    def extensions(self) -> dict[str, datetime]:
        given, moment = self.settings.extensions, self.course.settings.moment
        return {self.roster.resolve(name): moment(until) for name, until in given.items()}

    def deadline(
        self, owner: str, due: datetime | None = None, extension: timedelta = timedelta()
    ) -> tuple[datetime | None, timedelta]:
        """The due date and extension, given the gradebook's. A group has its latest member's."""
        group, stated = self.group(owner), self.course.deadline(self.assignment, due)
        dues = [self.facts.get(Due, member) for member in group]
        if any(each.is_own and not each.when for each in dues):  # the LMS gives them no date at all
            return None, timedelta()
        if not (dates := [date for each in dues if (date := self.agreed_date(stated, each))]):
            return None, timedelta()
        usual = latest_of(self.agreed_date(stated, each) for each in dues if not each.is_own)
        usual = usual or self.agreed_date(stated, Due())
        dates += [self.extensions[member] for member in group if member in self.extensions]
        if usual and (granted := self.course.extension(extension)):
            dates.append(usual + granted)
        due = min(usual or max(dates), max(dates))
        return due, max(dates) - due

    def agreed_date(self, stated: datetime | None, in_lms: Due) -> datetime | None:
        """The later of the course's date and the LMS's.

        A student's own date may be the earlier only if both agree on the class's.
        """
        for_class = self.facts.get(InLms).due
        if in_lms.is_own and is_same_time(stated, for_class):
            return in_lms.when
        return latest_of([stated, in_lms.when or for_class])

    def is_late(self, owner: str, due: datetime | None) -> bool:
        (due, extension), time = self.deadline(owner, due), self.time(owner)
        return bool(due and time and self.course.late_days(self.assignment, due + extension, time))

    @cached_property
    def lateness_costs(self) -> bool:
        """An ordinary nbgrader course has a plugin for a policy, so the way to know is to ask."""
        student = next(iter(self.roster.people), "")
        return self.course.penalty(self.assignment, student, timedelta(3650), 3650, 1, 1) > 0

    # Holds

    def holds(self, owner: str, due: datetime | None) -> list[Hold]:
        """Why it is not clear which work counts, how late it was, or what its author had seen."""
        found = [self.order_hold(owner), self.time_hold(owner, due), self.rivals_hold(owner)]
        found += [self.solutions_hold(owner), self.feedback_hold(owner, due)]
        return [hold for hold in found if hold]

    def of_attempt(self, owner: str, hold: Hold) -> Hold:
        """So that a release does not cover a later attempt, even one with the same files."""
        number = max(1, len(self.facts.get(Attempts, owner).history))
        return Hold(hold.reason, hold.subject, (f"attempt {number}", *hold.details))

    def order_hold(self, owner: str) -> Hold | None:
        hold = self.facts.get(Attempts, owner).order_hold
        if self.is_unfinished(owner):
            hold = Hold(Reason.COLLECT_UNFINISHED)
        return hold and self.of_attempt(owner, hold)

    def rivals_hold(self, owner: str) -> Hold | None:
        if not (rivals := self.choice(owner)[1]):
            return None
        digests = tuple(work.digest() for work in self.submissions(rivals))
        return Hold(Reason.GROUP_RIVALS, " and ".join(rivals), digests)

    def time_hold(self, owner: str, due: datetime | None) -> Hold | None:
        """Why the late penalty cannot be worked out."""
        hold = self.time_problem(owner, due) if self.has_folder(owner) else None
        return self.of_attempt(owner, hold) if hold and self.lateness_costs else None

    def time_problem(self, owner: str, due: datetime | None) -> Hold | None:
        origin, attempts = self.origins.get(owner), self.facts.get(Attempts, owner)
        if not due:
            return Hold(Reason.LATE_WITHOUT_DUE) if origin and origin.late else None
        try:
            time = self.stated_time(owner)
        except ValueError:
            return Hold(Reason.TIMESTAMP_UNREADABLE, self.stamp(owner)[:100])
        if time:
            is_disputed = attempts.last.is_due_unknown and self.is_late(owner, due)
            return Hold(Reason.DUE_DISPUTED) if is_disputed else None
        if "timestamp.txt" in self.receipts(owner):
            return Hold(Reason.TIMESTAMP_UNREADABLE)  # it is empty
        if attempts.time_hold or not origin:
            return attempts.time_hold
        if origin.late:
            return Hold(Reason.LATE_WITHOUT_TIME)
        # A download dates each file by its upload or later, in a zone that we do not know.
        packed = attempts.last.packed
        is_early = packed and packed <= due - timedelta(days=1)
        if self.roster.traits(origin).times_in_sheet and not is_early:
            return Hold(Reason.TIME_IN_SHEET, origin.system)
        return None

    def solutions_hold(self, owner: str) -> Hold | None:
        out = self.facts.get(SolutionsOut)
        if not (out.when and self.has_folder(owner)):
            return None
        time = self.time(owner)
        if (time and time <= out.when) or self.digest(owner) in out.works:
            return None
        if time:
            return Hold(Reason.AFTER_SOLUTIONS)
        attempts, origin = self.facts.get(Attempts, owner), self.origins.get(owner)
        if attempts.last.collected and attempts.last.collected <= out.when:
            return None  # staff have repaired it since
        is_on_time = origin and self.roster.traits(origin).flags_late and not origin.late
        if is_on_time and not (out.was_open or out.works):
            return None  # the class's work was first collected after the solutions
        return Hold(Reason.PERHAPS_AFTER_SOLUTIONS)

    def feedback_hold(self, owner: str, due: datetime | None) -> Hold | None:
        sent = [when for m in self.group(owner) if (when := self.facts.get(Sent, m).first_page)]
        if sent and (time := self.time(owner)) and time > min(sent) and self.is_late(owner, due):
            return self.of_attempt(owner, Hold(Reason.AFTER_FEEDBACK))
        return None
