"""Where attempts arrive before the deadline, and how a practice page gets back to its student."""

import contextlib
import os
import stat
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from propgrade.lms.attempts import files_of
from propgrade.lms.downloads import from_remote
from propgrade.lms.naming import Naming
from propgrade.lms.outbox import name_in_exchange
from propgrade.lms.posting import title_of
from propgrade.lms.remote import Remote, RemoteWork
from propgrade.lms.system import keyed_name
from propgrade.lms.systems import connect
from propgrade.model.course.folders import Course
from propgrade.model.course.times import now, parse_time, zone_named
from propgrade.model.files import digest
from propgrade.model.submission.files import MAX_FILES, Submission, entries_under, read_submission
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.facts import Facts, InLms
from propgrade.record.gradebook.people import Origin
from propgrade.record.hand_ins import stamp_text
from propgrade.record.opening import open_gradebook
from propgrade.record.roster.roster import Roster

SECRET = "submission_secret.txt"
SETTLED = 5  # seconds after which a hand-in that looks unfinished is taken as it is
LEAST_PAUSE, LONGEST_PAUSE = 10, 120  # seconds between two looks at an LMS
COMMENT = "Here is practice feedback on this attempt. It is not your grade."

Answered = Mapping[str, Sequence[str]]  # the keys of each student's attempts, oldest first


@dataclass
class Attempt:
    student: str
    key: str  # it tells this one from the student's others
    time: datetime
    read: Callable[[], Submission]
    send: Callable[[bytes], None] = lambda page: None


class Inbox(ABC):
    """One assignment's. When it cannot be reached, it raises an OSError."""

    place: str  # in words
    pause = 0.5  # seconds between two looks
    warning = ""  # for the instructor

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment

    @abstractmethod
    def unanswered(self, answered: Answered) -> Iterator[Attempt]:
        """One that already has a page, of practice or a final one, is left out."""

    def time_in(self, stamp: str) -> datetime:
        try:
            zones = self.course.settings.zone, zone_named(self.course.exchange_zone)
            return parse_time(stamp, *zones)
        except ValueError:
            return now()


class Submitted(Inbox):
    """The course's own `submitted/`. Whatever differs from a student's last attempt is new."""

    def __init__(self, course: Course, assignment: str) -> None:
        super().__init__(course, assignment)
        self.place = f"{course.directories['submitted']}/"
        self.known: dict[str, tuple[str, str, datetime]] = {}  # the files' dates, digest and time

    def unanswered(self, answered: Answered) -> Iterator[Attempt]:
        for student in filter(str.isprintable, self.course.students(self.assignment)):
            work, handed_in = self.look_at(student)
            keys = answered.get(student, [])
            if not (keys and keys[-1].endswith(work)):
                key = f"{len(keys)} {work}"  # work may go back to what it once was
                yield Attempt(student, key, handed_in, partial(self.read, student))

    def look_at(self, student: str) -> tuple[str, datetime]:
        """The files are read only if their dates or sizes have changed."""
        dates = dates_under(self.course.folder("submitted", self.assignment, student))
        if student not in self.known or self.known[student][0] != dates:
            submission = self.read(student)
            stamp = stamp_text(submission.receipts.get("timestamp.txt", b""))
            self.known[student] = dates, digest(submission.digest(), stamp), self.time_in(stamp)
        return self.known[student][1:]

    def read(self, student: str) -> Submission:
        folder = self.course.folder("submitted", self.assignment, student)
        top = self.course.root / self.course.directories["submitted"]
        base = top if folder.is_relative_to(top) else self.course.root
        return read_submission(student, folder, base)


def dates_under(folder: Path) -> str:
    found = []
    with contextlib.suppress(OSError):
        for entry, _ in zip(entries_under(folder), range(MAX_FILES + 1)):
            about = entry.stat(follow_symlinks=False)
            found.append((entry.path, about.st_size, about.st_ctime_ns))
    return digest(sorted(found))


class Exchange(Inbox):
    """nbgrader's. Each `nbgrader submit` makes a folder `STUDENT+ID+TIME+RANDOM` in `inbound`."""

    def __init__(self, course: Course, assignment: str, folder: Path) -> None:
        super().__init__(course, assignment)
        self.place = str(folder)
        self.inbound, self.feedback = folder / "inbound", folder / "feedback"

    def hand_ins(self) -> Iterator[tuple[str, str, str]]:
        """The student, time and name of each folder."""
        for name in sorted(os.listdir(self.inbound)):
            student, is_ours, rest = name.partition(f"+{self.assignment}+")
            if is_ours and student and name.isprintable() and not student.startswith("."):
                yield student, rest.partition("+")[0], name

    def is_in_use(self) -> bool:
        is_released = os.path.isdir(self.inbound.with_name("outbound") / self.assignment)
        return os.path.isdir(self.inbound) and (is_released or any(self.hand_ins()))

    def unanswered(self, answered: Answered) -> Iterator[Attempt]:
        for student, stamp, name in self.hand_ins():
            folder = self.inbound / name
            if name in answered.get(student, ()) or student in self.course.excluded_students:
                continue
            if is_whole(folder) and not any(map(Path.exists, pages := self.pages_of(folder))):
                read = partial(read_submission, student, folder, self.inbound)
                yield Attempt(student, name, self.time_in(stamp), read, partial(self.send, pages))

    def pages_of(self, folder: Path) -> list[Path]:
        """Where the student looks for feedback on each notebook that they handed in."""
        try:
            if not stat.S_ISREG((folder / SECRET).lstat().st_mode):
                return []
            with (folder / SECRET).open("rb") as file:
                secret = file.read(1000)
            names = {self.assignment, *(file.stem for file in folder.glob("*.ipynb"))}
        except OSError:
            return []
        return [self.feedback / name_in_exchange(secret, name) for name in sorted(names)[:20]]

    def send(self, pages: list[Path], page: bytes) -> None:
        """The final page has the same name. It replaces this one, and is never replaced by it."""
        is_shared = self.course.is_group_shared
        with contextlib.suppress(FileExistsError):
            self.feedback.mkdir()
            self.feedback.chmod(0o2771 if is_shared else 0o711)  # as nbgrader makes it
        draft = self.feedback / f".{self.assignment}.practice"
        draft.unlink(missing_ok=True)
        draft.write_bytes(page)
        draft.chmod(0o664 if is_shared else 0o644)
        for file in pages:
            with contextlib.suppress(FileExistsError):
                os.link(draft, file)
        draft.unlink()


def is_whole(folder: Path) -> bool:
    """`nbgrader submit` ends by writing the secret, and opening the folder to everyone."""
    try:
        about = folder.lstat()
    except FileNotFoundError:
        return False
    is_finished = about.st_mode & stat.S_IWOTH and os.path.exists(folder / SECRET)
    is_settled = time.time() - about.st_ctime > SETTLED
    return stat.S_ISDIR(about.st_mode) and bool(is_finished or is_settled)


class RemoteInbox(Inbox):
    """An LMS with an API. It shows each student's latest attempt, and is asked one thing at a
    time. The longer it has been quiet, the less often it is asked."""

    def __init__(self, course: Course, assignment: str, address: str) -> None:
        super().__init__(course, assignment)
        self.place, self.title = address, f"{assignment}-practice-"
        self.remote: Remote | None = None
        self.last_busy = time.monotonic()

    def unanswered(self, answered: Answered) -> Iterator[Attempt]:
        remote = self.remote = self.remote or connect(self.place)
        works = from_remote(remote, self.assignment, {f"{self.assignment}.ipynb"}).works
        handed_in = [work for work in works if work.time]
        titles = self.title, title_of(self.assignment)
        waiting = [w for w in handed_in if not any(name.startswith(titles) for name in w.attached)]
        self.last_busy = time.monotonic() if waiting else self.last_busy
        quiet_minutes = (time.monotonic() - self.last_busy) / 60
        self.pause = min(max(LEAST_PAUSE, quiet_minutes), LONGEST_PAUSE)
        if any(work.is_hidden for work in waiting):
            self.warning = (
                f"{remote.system.name} hides the practice pages, since this assignment's grades "
                "are posted manually. Set its posting policy to automatic until the deadline."
            )
        ids = self.student_ids(remote, handed_in) if waiting else {}
        for work in waiting:
            student, key = ids[work.key], f"{work.key} {work.attempt} {work.time}"
            if key not in answered.get(student, ()):
                read, send = partial(self.read, student, work), partial(self.send, remote, work)
                yield Attempt(student, key, work.time or now(), read, send)

    def student_ids(self, remote: Remote, works: list[RemoteWork]) -> dict[str, str]:
        """Those that `collect` would give, by the LMS's key."""
        origins = [Origin(remote.system.name, work.key, work.name) for work in works]
        if not self.course.has_gradebook:
            return {origin.key: keyed_name(origin) for origin in origins}
        with gradebook_to_read(self.course) as db:
            naming = Naming(Roster(self.course, db), self.assignment, remote.system, origins)
            return {origin.key: naming.id_of(origin) for origin in origins}

    def read(self, student: str, work: RemoteWork) -> Submission:
        return Submission(student, files_of(student, work.files, []))

    def send(self, remote: Remote, work: RemoteWork, page: bytes) -> None:
        remote.attach(work, f"{self.title}{work.attempt or 1}.html", page, COMMENT)


@contextlib.contextmanager
def gradebook_to_read(course: Course) -> Iterator[Database]:
    """Without the course's lock, which `grade` may hold for minutes."""
    db = open_gradebook(course, writes=False)
    with db.connection:
        yield db


def collected_address(course: Course, assignment: str) -> str:
    if not course.has_gradebook:
        return ""
    with gradebook_to_read(course) as db:
        return Facts(db, assignment, kind=InLms.stored_as).get(InLms).address


def local_inbox(course: Course, assignment: str) -> Inbox:
    """The exchange, once the assignment has been released there."""
    exchange = course.exchange and Exchange(course, assignment, course.exchange)
    return exchange if exchange and exchange.is_in_use() else Submitted(course, assignment)
