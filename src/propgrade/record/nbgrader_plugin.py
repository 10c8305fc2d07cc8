"""Makes nbgrader's commands, and the formgrader's buttons, do their work through propgrade.

Swapping the preprocessors is not enough: before they run, nbgrader has followed the links in a
submission, and written half a student to the gradebook. So each exporter here takes over the
loop of the converter that creates it.
"""

import fnmatch
import html
import subprocess
import sys
from logging import Logger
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
from propgrade.model.errors import Problem
from propgrade.model.files import saved_since_built
from propgrade.record.classic_course import classic_course
from propgrade.record.formgrader import adapt_formgrader, marking_page_extras


def run_propgrade(arguments: list[str], folder: Path | str, log: Logger) -> str:
    """Logs what the command says, and gives its error, if any."""
    command = [sys.executable, "-P", "-m", "propgrade", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    log.info("%s", done.stdout.strip())
    return (done.stderr.strip() or "propgrade failed.") if done.returncode else ""


def matching(course: Course, pattern: str) -> list[str]:
    return course.chosen(fnmatch.filter(course.chosen(None), pattern) or [pattern])


def student_option(student: str) -> list[str]:
    return [] if student in ("*", "") else [f"--student={student}"]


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
            course = Course.at(Path(directory.root))
            ids = matching(course, directory.assignment_id)
            for assignment in ids:
                self.check(course, assignment)
        except Problem as problem:
            log.error("%s", problem)
            raise NbGraderException(str(problem)) from None
        arguments = [self.command, *self.options(), "--", *ids]
        if error := run_propgrade(arguments, directory.root, log):
            log.error("%s", error)
            raise NbGraderException(error)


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
        return student_option(self.converter.coursedir.student_id)


class Grade(Feedback):
    command = "grade"

    def options(self) -> list[str]:
        return [*super().options(), "--force"] if self.converter.force else super().options()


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
        root = Path(self.coursedir.root)
        try:
            course = classic_course(self.config) if is_classic_course(root) else Course.at(root)
            ids = matching(course, self.coursedir.assignment_id)
        except Problem as problem:
            self.fail(str(problem))
        exchange = f"--exchange={Path(self.dest_path).resolve()}"
        arguments = ["feedback", exchange, *student_option(self.coursedir.student_id), "--", *ids]
        has_settings = (root / "course.yml").exists() or (root / "nbgrader_config.py").exists()
        if error := run_propgrade(arguments, root if has_settings else Path.cwd(), self.log):
            self.fail(error)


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
            extras = new_cell("markdown", marking_page_extras(), "extras")
            nb.cells.append(from_dict(extras))  # type: ignore[no-untyped-call]
        return nb, resources
