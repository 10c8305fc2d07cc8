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
from nbformat import from_dict
from nbgrader.converters.base import NbGraderException
from nbgrader.exchange.default import ExchangeReleaseFeedback

from propgrade.model.bundle.notebooks import new_cell
from propgrade.model.course.classic import is_classic_course
from propgrade.model.course.folders import Course
from propgrade.model.course.sharing import share
from propgrade.model.errors import Problem
from propgrade.model.files import saved_since_built, write_file
from propgrade.model.terminal import inert
from propgrade.pages import render
from propgrade.record.classic_course import classic_course
from propgrade.record.formgrader import adapt_formgrader


class Command(NotebookExporter):
    command: str

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        self.converter = parent
        parent.convert_notebooks = self.run

    def options(self) -> list[str]:
        return []

    def check(self, course: Course, assignment: str) -> None:
        """Raises a `Problem` if the command would not do what its button says."""

    def run(self) -> None:
        directory, log = self.converter.coursedir, self.converter.log
        try:
            course, wanted = Course.at(Path(directory.root)), directory.assignment_id
            ids = course.chosen(fnmatch.filter(course.chosen(None), wanted) or [wanted])
            for assignment in ids:
                self.check(course, assignment)
        except Problem as problem:
            log.error("%s", problem)
            raise NbGraderException(str(problem)) from None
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


class Build(Command):
    command = "build"

    def check(self, course: Course, assignment: str) -> None:
        for step in "source", "release":
            for file in saved_since_built(course.folder(step, assignment)):
                raise Problem(
                    f"Nothing was generated: {step}/{assignment}/{file.name} has been saved since "
                    f"the last build, and changes there are never used. Make them in "
                    f"assignments/{assignment}.md, graders/ or reference/. Then delete that file, "
                    f"and run `propgrade build {assignment}`."
                )


class Feedback(Command):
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

    def ensure_root(self) -> None:
        if not Path(self.root).is_dir():
            self.fail(
                f"This course has no exchange: {self.root} does not exist. To return feedback "
                "through an LMS, run `propgrade feedback -o feedback.zip` and upload that. To use "
                "an exchange, make its folder and set c.Exchange.root in nbgrader_config.py."
            )
        super().ensure_root()

    def copy_files(self) -> None:
        try:
            self.release(Path(self.coursedir.root))
        except Problem as problem:
            self.fail(str(problem))

    def release(self, root: Path) -> None:
        from propgrade.lms.outbox import Outbox
        from propgrade.pages.publisher import publishers

        course = classic_course(self.config) if is_classic_course(root) else Course.at(root)
        share(course)
        wanted, student = self.coursedir.assignment_id, self.coursedir.student_id
        ids = fnmatch.filter(course.chosen(None), wanted) or [wanted]
        released = 0
        for recorder in publishers(course, ids):
            outbox = Outbox(recorder, None if student in ("*", "") else student)
            pages = dict(outbox.for_exchange())
            for name, page in pages.items():
                write_file(file := Path(self.dest_path, name), page.read_bytes())
                file.chmod(0o664 if course.is_group_shared else 0o644)
            self.log.info("Released %d pages of %s.", len({*pages.values()}), recorder.assignment)
            for words in outbox.waiting:
                self.log.warning("Not released: %s", inert(words))
            released += len(pages)
        if not released:
            raise Problem("No feedback was released: no graded work is ready for the exchange.")


class EscapeNames(Preprocessor):
    """Prepares the formgrader's marking page, which writes names into itself as they come."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        adapt_formgrader()  # this is the only object of ours that it makes as it starts

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        for key in "student", "first_name", "last_name", "notebook_path":
            if isinstance(resources.get(key), str):
                resources[key] = html.escape(resources[key]).replace("\\", "&#92;")
        if "submission_id" in resources:
            extras = new_cell("markdown", render("formgrade.html"), "extras")
            nb.cells.append(from_dict(extras))  # type: ignore[no-untyped-call]
        return nb, resources
