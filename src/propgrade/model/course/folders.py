"""Where a course keeps things, in nbgrader's layout, and what its settings mean for a student."""

import fcntl
import glob
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from propgrade.model.course.lessons import first_heading, lesson_file
from propgrade.model.course.nbgrader_config import STEPS, honoured_settings
from propgrade.model.course.settings import (
    AssignmentSettings,
    LatePolicy,
    Practice,
    Settings,
    read_settings,
)
from propgrade.model.errors import Problem
from propgrade.model.policy import Confinement, Policy


@dataclass
class Course:
    root: Path
    settings: Settings
    db_url: str
    course_id: str = "default_course"
    directories: Mapping[str, str] = field(default_factory=lambda: {s: s for s in STEPS})
    structure: str = "{nbgrader_step}/{student_id}/{assignment_id}"
    admits_anyone: bool = True  # or only the students whom the gradebook already knows
    excluded_students: Sequence[str] = ()
    exchange: Path | None = None  # the course's folder there, which may not exist
    exchange_zone: str = "UTC"
    is_group_shared: bool = False

    @classmethod
    def at(cls, root: Path) -> "Course":
        root = root.resolve()
        if not (root / "course.yml").is_file():
            raise Problem(
                "There is no course.yml here. Run this in a course's folder, "
                "or make one with `propgrade init DIR`."
            )
        return cls(root, read_settings(root / "course.yml"), **honoured_settings(root))

    def chosen(self, ids: Sequence[str] | None) -> list[str]:
        """The given assignments, or all, in the course's order."""
        known = [assignment.id for assignment in self.settings.assignments]
        spelled = {name.lower(): name for name in known} | {name: name for name in known}
        wanted = [spelled.get(name) or spelled.get(name.lower(), name) for name in ids or known]
        for name in wanted:
            if name not in known:
                raise Problem(f"There is no assignment {name!r}. Choose from: {', '.join(known)}.")
        return [name for name in known if name in wanted]

    def assignment(self, name: str) -> AssignmentSettings:
        return next(entry for entry in self.settings.assignments if entry.id == name)

    @property
    def db_file(self) -> Path | None:
        """None for a database server, whose address may hold a password."""
        scheme, _, file = self.db_url.partition(":///")
        return Path(file) if scheme.startswith("sqlite") else None

    @property
    def has_gradebook(self) -> bool:
        return not self.db_file or self.db_file.exists()

    def title(self, assignment: str) -> str:
        """The lesson's first heading."""
        return first_heading(lesson_file(self.root, assignment)) or assignment

    def due(self, assignment: str) -> datetime | None:
        text = self.assignment(assignment).due
        return self.settings.moment(text) if text else None

    def deadline(self, assignment: str, due: datetime | None) -> datetime | None:
        """The class's due date. The one in `course.yml` replaces the gradebook's."""
        return self.due(assignment)

    def extension(self, in_gradebook: timedelta) -> timedelta:
        """Only those in `course.yml` count."""
        return timedelta()

    def late_policy(self, assignment: str) -> LatePolicy:
        return self.assignment(assignment).late or self.settings.late

    def practice(self, assignment: str) -> Practice:
        """An assignment's own keys replace the course's. Its `practice: on` takes the defaults."""
        own, usual = self.assignment(assignment).practice, self.settings.practice
        if own is None:
            return usual
        return usual.model_copy(update=own.model_dump(exclude_unset=True)) if usual.is_on else own

    def late_days(self, assignment: str, deadline: datetime, handed_in: datetime) -> int:
        return self.late_policy(assignment).days(deadline, handed_in, self.settings.zone)

    def penalty(
        self, assignment: str, student: str, late: timedelta, days: int, score: float, points: float
    ) -> float:
        """`days` are the late days that no grace day covers."""
        return self.late_policy(assignment).penalty(days, score, points)

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        return self.root / self.structure.format(
            nbgrader_step=self.directories[step], student_id=student, assignment_id=assignment
        )

    def students(self, assignment: str, step: str = "submitted") -> list[str]:
        """Everyone with a folder for this assignment."""
        before, _, after = str(self.folder(step, assignment, "\n")).partition("\n")
        found = glob.glob(glob.escape(before) + "*" + glob.escape(after))
        students = {path[len(before) :].removesuffix(after) for path in found}
        return sorted(students.difference(self.excluded_students))

    def state(self, name: str) -> Path:
        """A file that can be made again at any time."""
        (self.root / ".propgrade").mkdir(exist_ok=True)
        return self.root / ".propgrade" / name

    def policy(self, confinement: Confinement) -> Policy:
        places = [self.root]
        places += [self.root / directory for directory in self.directories.values()]
        places += [self.root / part for part in ("assignments", "reference", "graders", "cases")]
        places += filter(None, [self.db_file])
        limits = self.settings.limits
        return Policy(confinement, tuple(map(str, places)), limits.memory_mb, limits.disk_mb)

    @contextmanager
    def locked(self, writes: bool = True) -> Iterator[None]:
        """One writer at a time, or any number of readers. The lock dies with its process."""
        lock = self.state("lock") if writes else self.root / ".propgrade" / "lock"
        if not (writes or lock.exists()):  # no writer is at work, and a reader makes no file
            yield
            return
        mode = fcntl.LOCK_EX if writes else fcntl.LOCK_SH
        with lock.open("a" if writes else "r") as file:
            try:
                fcntl.lockf(file, mode | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                print("Waiting for another propgrade command in this course…", file=sys.stderr)
                fcntl.lockf(file, mode)
            yield
