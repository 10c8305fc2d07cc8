"""Puts a student's attempt into `submitted/`, if it is later than the one that is there."""

import contextlib
import errno
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import Literal

from propgrade.lms.recognition import Recogniser
from propgrade.model.course.times import as_utc, now, parse_time
from propgrade.model.errors import Problem
from propgrade.model.files import digest, replace_folder
from propgrade.model.holds import Hold, Reason
from propgrade.model.submission.files import RECEIPTS
from propgrade.record.gradebook.facts import Attempt, Attempts
from propgrade.record.gradebook.people import Origin, put_origin
from propgrade.record.records import Records

Order = Literal["earlier", "same", "later", "unknown"]
KEPT = "Kept as it was (--force takes the download's)"


@dataclass
class Arrival:
    origin: Origin
    attempt: Attempt
    read: Callable[[], dict[str, bytes]]
    order_hold: Hold | None = None  # as in `Attempts`
    time_hold: Hold | None = None


def content_digest(files: Mapping[str, bytes]) -> str:
    """Names are left out, since an LMS changes them."""
    return digest(*sorted(content for name, content in files.items() if name not in RECEIPTS))


class Intake:
    def __init__(self, records: Records, force: bool) -> None:
        self.course, self.db, self.assignment = records.course, records.db, records.assignment
        self.hand_ins, self.facts, self.force = records.hand_ins, records.facts, force
        self.recogniser = Recogniser(self.course, self.db, self.assignment)
        self.told: dict[str, list[str]] = defaultdict(list)  # what happened, and to whom

    def take(self, student: str, arrival: Arrival) -> None:
        attempts, new = self.facts.get(Attempts, student), arrival.attempt
        has_folder = self.hand_ins.has_folder(student)
        is_whole = has_folder and not (attempts.is_unfinished or self.force)
        last = attempts.last
        is_known = new.upload and new.time and (new.upload, new.time) == (last.upload, last.time)
        if is_whole and is_known:
            self.confirm(student, arrival, attempts)  # without fetching it again
            return
        files = self.files_of(arrival)
        new.content = content_digest(files)
        order = self.order(new, attempts) if attempts.history else self.first_order(student, new)
        if self.force or not (attempts.history or has_folder):
            self.place(student, arrival, files, attempts)
        elif order != "same" and (other := self.recogniser.other_assignment(files)):
            self.told[KEPT].append(f"{student}: the download's work is for {other}")
        elif order == "same" and is_whole:
            self.confirm(student, arrival, attempts)
        elif order == "earlier":
            self.told[KEPT].append(f"{student}: the download's attempt is an earlier one")
        elif order == "unknown":
            attempts.order_hold = Hold(Reason.ATTEMPTS_UNORDERED)
            with self.db.transaction():
                self.facts.put(attempts, student)
            self.told[KEPT].append(f"{student}: nothing shows which is later, so it is held")
        else:
            if is_whole and new.content == last.content:  # handed in again: repairs still apply
                (kept,) = self.hand_ins.submissions([student])
                files = (kept.files or files) | {n: files[n] for n in RECEIPTS if n in files}
            self.place(student, arrival, files, attempts)

    def files_of(self, arrival: Arrival) -> dict[str, bytes]:
        """Only the LMS, or staff who made the folders, can say when work came in."""
        files, attempt, zone = arrival.read(), arrival.attempt, self.course.settings.zone
        if arrival.origin.system != "folders":
            files |= {f"uploaded-{name}": files.pop(name) for name in RECEIPTS if name in files}
            if attempt.time:
                attempt.stamp = f"{as_utc(attempt.time, zone)} UTC"
                files["timestamp.txt"] = attempt.stamp.encode()
        elif "timestamp.txt" in files:
            with contextlib.suppress(ValueError):  # the gate will name the cause
                stamp = files["timestamp.txt"][:100].decode("utf-8-sig")
                attempt.time = parse_time(stamp, zone).replace(tzinfo=UTC)
        return files

    def order(self, new: Attempt, attempts: Attempts) -> Order:
        """By the best evidence that both have. With none, what is collected last is the latest."""
        last, zone = attempts.last, self.course.settings.zone
        if new.upload and last.upload and new.upload != last.upload:
            return "later" if new.upload > last.upload else "earlier"
        if new.time and last.time and as_utc(new.time, zone) != as_utc(last.time, zone):
            return "later" if as_utc(new.time, zone) > as_utc(last.time, zone) else "earlier"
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
        was = self.hand_ins.time(student)
        if was and new.time and was != (time := as_utc(new.time, self.course.settings.zone)):
            if new.content == content_digest(present.files):
                return "same"
            return "later" if time > was else "earlier"
        is_same = new.content == content_digest(present.files) or (was and new.time)
        return "same" if is_same else "unknown"

    def confirm(self, student: str, arrival: Arrival, attempts: Attempts) -> None:
        """The same attempt again. The folder is left alone, but this source may know more."""
        new = arrival.attempt
        attempts.history = attempts.history or [new]
        last = attempts.last
        last.time, last.upload = new.time or last.time, new.upload or last.upload
        if new.packed and last.packed and new.packed > last.packed:
            last.packed, last.collected = new.packed, now()
        origin = self.hand_ins.origins.get(student, arrival.origin)
        if arrival.origin.system != "folders":
            is_late = arrival.origin.late or (origin.late and origin.system == "Moodle")
            origin = arrival.origin._replace(late=is_late)
        with self.db.transaction():
            self.facts.put(attempts, student)
            put_origin(self.db, self.assignment, student, origin)
        self.told["unchanged"].append(student)

    def place(
        self, student: str, arrival: Arrival, files: dict[str, bytes], attempts: Attempts
    ) -> None:
        """The attempt is noted first, so that after a crash its grade waits."""
        new, folder = arrival.attempt, self.hand_ins.folder(student)
        (old,) = self.hand_ins.submissions([student])
        is_edited = attempts.history and content_digest(old.files) != attempts.last.content
        is_edited = is_edited and not attempts.is_unfinished
        is_typed = self.hand_ins.stamp(student) not in ("", attempts.last.stamp)
        is_again = bool(attempts.history) and self.order(new, attempts) == "same"
        new.collected = now()
        if is_again:
            new.time = new.time or attempts.last.time
        history = [*attempts.history[: -1 if is_again else None], new]
        with self.db.transaction():
            self.facts.put(Attempts(history, True, arrival.order_hold, arrival.time_hold), student)
            put_origin(self.db, self.assignment, student, arrival.origin)
        shelf = self.course.root / "superseded" / student / self.assignment / str(time.time_ns())
        if folder.exists() and old.files | old.receipts == files:
            self.told["unchanged"].append(student)
        elif folder.exists():
            write(folder, files, shelf)
            staffs = ", with staff's corrections" if is_edited or is_typed else ""
            where = shelf.relative_to(self.course.root)
            self.told["Replaced"].append(f"{student}: the earlier work{staffs} is in {where}")
        else:
            write(folder, files, shelf)
            self.told["new"].append(student)
        with self.db.transaction():
            self.facts.put(Attempts(history, False, arrival.order_hold, arrival.time_hold), student)


def write(folder: Path, files: dict[str, bytes], shelf: Path) -> None:
    try:
        replace_folder(folder, files, keep_as=shelf)
    except (FileExistsError, NotADirectoryError, IsADirectoryError, ValueError) as error:
        raise Problem(f"its file names clash: {error}") from None
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        raise Problem("a file name is too long.") from None
