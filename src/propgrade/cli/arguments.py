"""The arguments that several commands take, and the course that they run in."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from propgrade.model.course.classic import is_classic_course
from propgrade.model.course.folders import Course
from propgrade.model.course.sharing import share

Id = Annotated[str, Argument(metavar="ID", help="An assignment.")]
Ids = Annotated[list[str] | None, Argument(metavar="[ID]...", help="Assignments; default: all.")]
Jobs = Annotated[int | None, Option(min=1, help="Processes; default: one per core.")]
Student = Annotated[str | None, Option(help="Only this student.")]
Output = Annotated[Path, Option("--output", "-o", help="The file to write.")]
Students = Annotated[list[str], Argument(metavar="STUDENT...")]
Partial = Annotated[bool, Option("--partial", help="Also totals that still lack manual marks.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Also over grades that we did not write.")]
EvenIfOpen = Annotated[
    bool, Option("--even-if-open", help="Also pages for students who can still hand in.")
]
Unconfined = Annotated[
    bool, Option("--unconfined", envvar="PROPGRADE_UNCONFINED", help="For trusted code only.")
]
StudentId = Annotated[str, Argument(metavar="STUDENT")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]
OptionalOutput = Annotated[Path | None, Option("--output", "-o", help="The file to write.")]


def here(or_classic: bool = False) -> Course:
    """The course in the current folder. With `or_classic`, an ordinary nbgrader course will do."""
    course: Course
    if or_classic and is_classic_course(Path.cwd()):
        from propgrade.record.classic_course import classic_course

        course = classic_course()
    else:
        course = Course.at(Path.cwd())
    share(course)
    return course
