"""Puts a student's attempt into `submitted/`, if it is later than the one that is there."""

import contextlib
import errno
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC
from enum import Enum, auto
from pathlib import Path
from typing import Literal

from propgrade.lms.recognition import Recogniser
from propgrade.lms.system import System
from propgrade.model.course.times import as_utc, now
from propgrade.model.errors import Problem
from propgrade.model.files import digest, replace_folder
from propgrade.model.holds import Hold, Reason
from propgrade.model.submission.files import RECEIPTS
from propgrade.record.gradebook.facts import Attempt, Attempts
from propgrade.record.gradebook.people import Origin, put_origin
from propgrade.record.hand_ins import stamp_text
from propgrade.record.records import Records

Order = Literal["earlier", "same", "later", "unknown"]
Files = dict[str, bytes]


class Outcome(Enum):
    NEW = auto()
    UNCHANGED = auto()
    REPLACED = auto()  # the detail is where the earlier work went
    CORRECTED_REPLACED = auto()  # likewise, and staff had changed that work or its time
    EARLIER = auto()
    UNORDERED = auto()
    OTHER_ASSIGNMENT = auto()  # the detail is its name


@dataclass
class Taken:
    student: str
    outcome: Outcome
    detail: str = ""


@dataclass
class Arrival:
    origin: Origin
    attempt: Attempt
    read: Callable[[], Files]
    order_hold: Hold | None = None  # as in `Attempts`
    time_hold: Hold | None = None


def content_digest(files: Mapping[str, bytes]) -> str:
    """Names are left out, since an LMS changes them."""
    return digest(*sorted(content for name, content in files.items() if name not in RECEIPTS))


class Intake:
    def __init__(self, records: Records, system: System, force: bool) -> None:
        self.course, self.db, self.assignment = records.course, records.db, records.assignment
        self.hand_ins, self.facts = records.hand_ins, records.facts
        self.system, self.force = system, force
        self.recogniser = Recogniser(self.course, self.db, self.assignment)

    def take(self, student: str, arrival: Arrival) -> Taken:
        attempts, new = self.facts.get(Attempts, student), arrival.attempt
        is_first = not (attempts.history or self.hand_ins.has_folder(student))
        if self.force or is_first:
            return self.place(student, arrival, self.files_of(arrival))
        is_whole = self.hand_ins.has_folder(student) and not attempts.is_unfinished
        if is_whole and is_same_upload(new, attempts.last):
            return self.confirm(student, arrival)  # without fetching it again
        files = self.files_of(arrival)
        order = self.order(new, attempts) if attempts.history else self.first_order(student, new)
        if order == "same" and is_whole:
            return self.confirm(student, arrival)
        if order != "same" and (other := self.recogniser.other_assignment(files)):
            return Taken(student, Outcome.OTHER_ASSIGNMENT, other)
        if order == "earlier":
            return Taken(student, Outcome.EARLIER)
        if order == "unknown":
            attempts.order_hold = Hold(Reason.ATTEMPTS_UNORDERED, details=(new.content,))
            with self.db.transaction():
                self.facts.put(attempts, student)
            return Taken(student, Outcome.UNORDERED)
        if is_whole and new.content == attempts.last.content:
            files = self.with_repairs(student, files)
        return self.place(student, arrival, files)

    def with_repairs(self, student: str, files: Files) -> Files:
        """The same work was handed in again, so what staff did to it still applies."""
        (present,) = self.hand_ins.submissions([student])
        return (present.files or files) | {name: files[name] for name in RECEIPTS if name in files}

    def files_of(self, arrival: Arrival) -> Files:
        """Only the LMS, or staff who made the folders, can say when work came in."""
        files, attempt, zone = arrival.read(), arrival.attempt, self.course.settings.zone
        if self.system.is_lms:
            files |= {f"uploaded-{name}": files.pop(name) for name in RECEIPTS if name in files}
            if attempt.time:
                attempt.stamp = f"{as_utc(attempt.time, zone)} UTC"
                files["timestamp.txt"] = attempt.stamp.encode()
        elif "timestamp.txt" in files:
            with contextlib.suppress(ValueError):  # the work will be held, with the cause
                stamp = stamp_text(files["timestamp.txt"])
                attempt.time = self.hand_ins.time_in(stamp).replace(tzinfo=UTC)
        attempt.content = content_digest(files)
        return files

    def order(self, new: Attempt, attempts: Attempts) -> Order:
        """By the best evidence that both have. With none, what is collected last is the latest."""
        last, zone = attempts.last, self.course.settings.zone
        if new.upload > last.upload > 0:
            return "later"
        if new.time and last.time and as_utc(new.time, zone) != as_utc(last.time, zone):
            return "later" if as_utc(new.time, zone) > as_utc(last.time, zone) else "earlier"
        if 0 < new.upload < last.upload:  # only a time shows that an old file was handed in again
            return "earlier"
        if new.content == last.content:
            return "same"
        packed = (new.packed, last.packed) if new.packed and last.packed else None
        if any(new.content == attempt.content for attempt in attempts.history):
            # In a fresh download, the student may have gone back to their earlier work.
            return "unknown" if packed and packed[0] > packed[1] else "earlier"
        return "earlier" if packed and packed[0] < packed[1] else "later"

    def first_order(self, student: str, new: Attempt) -> Order:
        """Against a folder that staff made, or that version 0.1 collected."""
        (present,) = self.hand_ins.submissions([student])
        if new.content == content_digest(present.files):
            return "same"
        if not (new.time and (was := self.hand_ins.time(student))):
            return "unknown"
        if (time := as_utc(new.time, self.course.settings.zone)) == was:
            return "same"
        return "later" if time > was else "earlier"

    def confirm(self, student: str, arrival: Arrival) -> Taken:
        """The same attempt again. The folder is left alone, but this source may know more."""
        attempts, new = self.facts.get(Attempts, student), arrival.attempt
        attempts.history = attempts.history or [new]
        last = attempts.last
        last.time, last.upload = new.time or last.time, new.upload or last.upload
        if new.packed and last.packed and new.packed > last.packed:
            last.packed, last.collected = new.packed, now()
        origin = self.hand_ins.origins.get(student, arrival.origin)
        if self.system.is_lms:
            is_late_in_sheet = origin.late and self.system.traits.times_in_sheet
            origin = arrival.origin._replace(late=arrival.origin.late or is_late_in_sheet)
        with self.db.transaction():
            self.facts.put(attempts, student)
            put_origin(self.db, self.assignment, student, origin)
        return Taken(student, Outcome.UNCHANGED)

    def place(self, student: str, arrival: Arrival, files: Files) -> Taken:
        """The attempt is noted first, so that after a crash its grade waits."""
        before, folder = self.facts.get(Attempts, student), self.hand_ins.folder(student)
        shelf = Path("superseded", student, self.assignment, str(time.time_ns()))
        outcome = self.outcome(student, before, files)
        history = self.history_with(arrival.attempt, before)
        attempts = Attempts(history, True, arrival.order_hold, arrival.time_hold)
        with self.db.transaction():
            self.facts.put(attempts, student)
            put_origin(self.db, self.assignment, student, arrival.origin)
        if outcome is not Outcome.UNCHANGED:
            write(folder, files, self.course.root / shelf)
        attempts.is_unfinished = False
        with self.db.transaction():
            self.facts.put(attempts, student)
        return Taken(student, outcome, str(shelf))

    def outcome(self, student: str, attempts: Attempts, files: Files) -> Outcome:
        if not self.hand_ins.folder(student).exists():
            return Outcome.NEW
        (present,) = self.hand_ins.submissions([student])
        if present.files | present.receipts == files:
            return Outcome.UNCHANGED
        was_collected = bool(attempts.history) and not attempts.is_unfinished
        is_edited = was_collected and content_digest(present.files) != attempts.last.content
        is_typed = self.hand_ins.stamp(student) not in ("", attempts.last.stamp)
        return Outcome.CORRECTED_REPLACED if is_edited or is_typed else Outcome.REPLACED

    def history_with(self, new: Attempt, attempts: Attempts) -> list[Attempt]:
        new.collected = now()
        if attempts.history and self.order(new, attempts) == "same":
            new.time = new.time or attempts.last.time
            return [*attempts.history[:-1], new]
        return [*attempts.history, new]


def is_same_upload(new: Attempt, last: Attempt) -> bool:
    return bool(new.upload and new.time) and (new.upload, new.time) == (last.upload, last.time)


def write(folder: Path, files: Files, shelf: Path) -> None:
    try:
        replace_folder(folder, files, keep_as=shelf)
    except (FileExistsError, NotADirectoryError, IsADirectoryError, ValueError) as error:
        raise Problem(f"its file names clash: {error}") from None
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        raise Problem("a file name is too long.") from None
