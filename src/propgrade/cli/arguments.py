"""The arguments that several commands take, and the course that they run in."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from propgrade.model.course.classic import is_classic_course
from propgrade.model.course.folders import Course
from propgrade.model.course.sharing import share

Id = Annotated[str, Argument(metavar="ID", help="An assignment's id, as in course.yml.")]
Ids = Annotated[
    list[str] | None, Argument(metavar="[ID]...", help="Assignments' ids. Default: all.")
]
Jobs = Annotated[int | None, Option(min=1, help="How many processes. Default: one per core.")]
Student = Annotated[str | None, Option(help="Only this student.")]
Output = Annotated[Path, Option("--output", "-o", help="The file to write.")]
Students = Annotated[list[str], Argument(metavar="STUDENT...", help="Ids, as `roster` lists them.")]
Partial = Annotated[
    bool, Option("--partial", help="Also send grades that are still awaiting marking.")
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Also replace grades that propgrade did not write.")
]
EvenIfOpen = Annotated[
    bool, Option("--even-if-open", help="Also send feedback to students who can still hand in.")
]
Unconfined = Annotated[
    bool,
    Option(
        "--unconfined",
        envvar="PROPGRADE_UNCONFINED",
        help="Run students' code without the sandbox. Only for code that you trust.",
    ),
]
StudentId = Annotated[str, Argument(metavar="STUDENT", help="An id, as `roster` lists it.")]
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
