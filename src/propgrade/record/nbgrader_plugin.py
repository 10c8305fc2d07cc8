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

from propgrade.course.folders import Course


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
        known = Course.at(Path(directory.root)).chosen(None)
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


class EscapeNames(Preprocessor):
    """The formgrader writes these into its marking page as they come."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        for key in "student", "first_name", "last_name", "notebook_path":
            if isinstance(resources.get(key), str):
                resources[key] = html.escape(resources[key]).replace("\\", "&#92;")
        return nb, resources
