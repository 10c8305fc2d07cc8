"""Makes nbgrader's commands, and the formgrader's buttons, do their work through propgrade.

Swapping the preprocessors is not enough: before they run, nbgrader has followed the links in a
submission, and written half a student to the gradebook. So each exporter here takes over the
loop of the converter that creates it.
"""

import fnmatch
import html
import subprocess
import sys
from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbconvert.preprocessors import Preprocessor
from nbgrader.converters.base import NbGraderException
from nbgrader.exchange.default import ExchangeReleaseFeedback

from propgrade.classic.course import classic_course, is_classic_course
from propgrade.course.folders import Course
from propgrade.course.sharing import share
from propgrade.errors import Problem
from propgrade.files import write_file
from propgrade.terminal import inert


class Build(NotebookExporter):
    command = "build"

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        self.converter = parent
        parent.convert_notebooks = self.run

    def options(self) -> list[str]:
        return []

    def run(self) -> None:
        directory, log = self.converter.coursedir, self.converter.log
        try:
            known = Course.at(Path(directory.root)).chosen(None)
        except Problem as problem:
            log.error("%s", problem)
            raise NbGraderException(str(problem)) from None
        ids = fnmatch.filter(known, directory.assignment_id) or [directory.assignment_id]
        command = [
            sys.executable,
            "-P",
            "-m",
            "propgrade",
            self.command,
            *self.options(),
            "--",
            *ids,
        ]
        done = subprocess.run(command, cwd=directory.root, capture_output=True, text=True)
        log.info("%s", done.stdout.strip())
        if done.returncode:
            log.error("%s", done.stderr.strip())
            raise NbGraderException(done.stderr.strip())


class Feedback(Build):
    command = "feedback"

    def options(self) -> list[str]:
        student = self.converter.coursedir.student_id
        return [] if student in ("*", "") else [f"--student={student}"]


class Grade(Feedback):
    command = "grade"

    def options(self) -> list[str]:
        return super().options() + ["--force"] * self.converter.force


class ReleaseFeedback(ExchangeReleaseFeedback):  # type: ignore[misc]
    """Releases the pages as they are now, past the gate, and stops for no one submission."""

    def copy_files(self) -> None:
        try:
            self.release(Path(self.coursedir.root))
        except Problem as problem:
            self.fail(str(problem))

    def release(self, root: Path) -> None:
        from propgrade.record.opening import recorders
        from propgrade.record.outbox import Outbox

        course = classic_course(self.config) if is_classic_course(root) else Course.at(root)
        share(course)
        wanted, student = self.coursedir.assignment_id, self.coursedir.student_id
        ids = fnmatch.filter(course.chosen(None), wanted) or [wanted]
        for recorder in recorders(course, ids):
            outbox = Outbox(recorder, None if student in ("*", "") else student)
            pages = dict(outbox.for_exchange())
            for name, page in pages.items():
                write_file(file := Path(self.dest_path, name), page.read_bytes())
                file.chmod(0o664 if course.is_group_shared else 0o644)
            self.log.info("Released %d pages of %s.", len({*pages.values()}), recorder.assignment)
            for words in outbox.waiting:
                self.log.warning("Not released: %s", inert(words))


class EscapeNames(Preprocessor):
    """The formgrader writes these into its marking page as they come."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        for key in "student", "first_name", "last_name", "notebook_path":
            if isinstance(resources.get(key), str):
                resources[key] = html.escape(resources[key]).replace("\\", "&#92;")
        return nb, resources
