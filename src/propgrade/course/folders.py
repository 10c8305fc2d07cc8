"""Where a course keeps things: nbgrader's layout, with or without a `course.yml`."""

import fcntl
import glob
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from propgrade.confine.policy import Confinement, Policy
from propgrade.course.settings import AssignmentSettings, Settings, read_settings
from propgrade.errors import Problem

STEPS = ("source", "release", "submitted", "autograded", "feedback")


@dataclass
class Course:
    root: Path
    settings: Settings
    db_url: str
    course_id: str = "default_course"
    directories: Mapping[str, str] = field(default_factory=lambda: {s: s for s in STEPS})
    structure: str = "{nbgrader_step}/{student_id}/{assignment_id}"
    nbgrader: Any = None  # the configuration of a plain nbgrader course, which has no course.yml

    @classmethod
    def at(cls, root: Path) -> "Course":
        root = root.resolve()
        if not (root / "course.yml").is_file():
            raise Problem(
                "There is no course.yml here. Run this in a course's folder, "
                "or make one with `propgrade init DIR`."
            )
        return cls(root, read_settings(root / "course.yml"), f"sqlite:///{root / 'gradebook.db'}")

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

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        return self.root / self.structure.format(
            nbgrader_step=self.directories[step], student_id=student, assignment_id=assignment
        )

    def students(self, assignment: str) -> list[str]:
        """Everyone with a folder in `submitted/` for this assignment."""
        before, _, after = str(self.folder("submitted", assignment, "\n")).partition("\n")
        found = glob.glob(glob.escape(before) + "*" + glob.escape(after))
        students = {path[len(before) :].removesuffix(after) for path in found}
        return sorted(students - {*(self.nbgrader.excluded_students if self.nbgrader else [])})

    def state(self, name: str) -> Path:
        """A file that can be made again at any time."""
        (self.root / ".propgrade").mkdir(exist_ok=True)
        return self.root / ".propgrade" / name

    def policy(self, confinement: Confinement) -> Policy:
        places = [self.root]
        places += [self.root / directory for directory in self.directories.values()]
        places += [self.root / part for part in ("reference", "graders", "cases")]
        places.append(Path(self.db_url.removeprefix("sqlite:///")))
        limits = self.settings.limits
        return Policy(confinement, tuple(map(str, places)), limits.memory_mb, limits.disk_mb)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One writer at a time: the next waits. The lock dies with its process."""
        with self.state("lock").open("w") as file:
            try:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                print("Waiting for another propgrade command in this course…", flush=True)
                fcntl.lockf(file, fcntl.LOCK_EX)
            yield
