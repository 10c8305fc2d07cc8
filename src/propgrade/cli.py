"""The command line. Each command imports its module only when it runs."""

import atexit
import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from propgrade.errors import Problem

if TYPE_CHECKING:
    from propgrade.course.folders import Course

app = typer.Typer(
    help="Property-based autograding for nbgrader. Run commands in a course's folder.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Id = Annotated[str, Argument(metavar="ID", help="An assignment.")]
Ids = Annotated[list[str] | None, Argument(metavar="[ID]...", help="Assignments; default: all.")]
Jobs = Annotated[int | None, Option(min=1, help="Processes; default: one per core.")]
Student = Annotated[str | None, Option(help="Only this student.")]
Output = Annotated[Path, Option("--output", "-o", help="The file to write.")]
Students = Annotated[list[str], Argument(metavar="STUDENT...")]
Partial = Annotated[bool, Option("--partial", help="Also totals that still lack manual marks.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Also over grades that we did not write.")]
OptionalOutput = Annotated[Path | None, Option("--output", "-o", help="The file to write.")]


def here(or_classic: bool = False) -> "Course":
    from propgrade.classic.course import classic_course, is_classic_course
    from propgrade.course.folders import Course
    from propgrade.course.sharing import share

    is_classic = or_classic and is_classic_course(Path.cwd())
    course = classic_course() if is_classic else Course.at(Path.cwd())
    share(course)
    return course


@app.command()
def tour(folder: Annotated[Path, Argument(metavar="[DIR]")] = Path("propgrade-tour")) -> None:
    """Make a course, simulate a class and grade it."""
    from propgrade.commands.tour import tour

    tour(folder)


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    empty: Annotated[bool, Option("--empty", help="A tiny course to write your own from.")] = False,
) -> None:
    """Copy the bundled course, with a fresh seed."""
    from propgrade.commands.init import init

    init(folder, empty)
    print(f"The course is in {folder}. Go there and run `propgrade build`.")


@app.command()
def build(
    ids: Ids = None,
    redraw: Annotated[bool, Option("--redraw", help="Draw new cases.")] = False,
) -> None:
    """Write the releases, and enter them in the gradebook."""
    from propgrade.commands.build import build

    with (course := here()).locked():
        bundles, _ = build(course, ids, redraw)
    print(f"Up to date in release/: {', '.join(bundle.assignment for bundle in bundles)}.")


@app.command()
def audit(
    ids: Ids = None,
    seeds: Annotated[int, Option(min=0, help="Fresh seeds for the right answers.")] = 2,
    first_seed: Annotated[int | None, Option(help="To repeat a run; default: random.")] = None,
    jobs: Jobs = None,
) -> None:
    """Grade the graders."""
    from propgrade.commands.audit import audit

    audit(here(), ids, seeds, first_seed, jobs)


@app.command()
def simulate(
    ids: Ids = None,
    students: Annotated[int, Option(min=1, max=100_000, help="The size of the class.")] = 30,
    seed: int = 0,
    answers: Annotated[
        Path | None,
        Option(metavar="DIR", exists=True, file_okay=False, help="More right answers, as ID.py."),
    ] = None,
    tidy: Annotated[bool, Option("--tidy", help="No saved outputs or scratch cells.")] = False,
) -> None:
    """Fill submitted/ with a simulated class."""
    from propgrade.commands.build import build
    from propgrade.commands.practice import practice_course
    from propgrade.commands.simulate import simulate

    with (course := practice_course(here())).locked():
        for bundle in build(course, ids)[0]:
            simulate(course, bundle, students, seed, answers, tidy)


@app.command()
def collect(
    assignment: Id,
    source: Annotated[str, Argument(metavar="ZIP_DIR_OR_URL")],
    sheet: Annotated[Path | None, Option(help="Moodle's worksheet, for times and teams.")] = None,
    student: Student = None,
    force: Annotated[bool, Option("--force", help="Take it, whatever is there now.")] = False,
) -> None:
    """Turn an LMS download, or an assignment's address in Canvas, into submitted/."""
    from propgrade.commands.collect import collect

    collect(here(or_classic=True), assignment, source, sheet, student, force)


@app.command()
def grade(
    ids: Ids = None,
    jobs: Jobs = None,
    student: Student = None,
    force: Annotated[bool, Option("--force", help="Also what has not changed.")] = False,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    unconfined: Annotated[
        bool,
        Option("--unconfined", envvar="PROPGRADE_UNCONFINED", help="For trusted code only."),
    ] = False,
) -> None:
    """Grade what is new in submitted/, and write the feedback."""
    from propgrade.commands.grade import grade

    grade(
        here(or_classic=True),
        ids,
        student=student,
        force=force,
        jobs=jobs,
        scheduler=scheduler,
        confinement="none" if unconfined else "landlock",
    )


@app.command()
def show(
    assignment: Id,
    student: Annotated[str, Argument(metavar="STUDENT")],
    inputs: Annotated[bool, Option("--inputs", help="List every case that was tried.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Show one student's verdicts, with the inputs behind them."""
    from propgrade.commands.show import show

    show(here(or_classic=True), assignment, student, inputs, as_json)


@app.command()
def release(assignment: Id, students: Students) -> None:
    """Let held grades go out as they stand."""
    from propgrade.commands.release import release

    release(here(or_classic=True), assignment, students)


@app.command()
def total(
    assignment: Id,
    student: Annotated[str, Argument(metavar="STUDENT")],
    score: Annotated[str | None, Argument(metavar="[SCORE]", help="As it is exported.")] = None,
    reason: Annotated[str, Option(help="Why. The student sees it.")] = "",
    new: Annotated[bool, Option("--new", help="The student is not on the roster yet.")] = False,
    clear: Annotated[bool, Option("--clear", help="Go back to the marks.")] = False,
) -> None:
    """Set a student's grade by hand."""
    from propgrade.commands.total import clear_total, set_total

    if clear == (score is not None):
        raise Problem("Give either a score and --reason, or --clear.")
    if score is None:
        clear_total(here(or_classic=True), assignment, student)
    else:
        set_total(here(or_classic=True), assignment, student, score, reason, new)


@app.command()
def roster() -> None:
    """List the course's students."""
    from propgrade.commands.roster import list_roster

    list_roster(here(or_classic=True))


@app.command()
def drop(students: Students) -> None:
    """Leave students out of grading, exports and reports. Nothing is deleted."""
    from propgrade.commands.roster import set_dropped

    set_dropped(here(or_classic=True), students, True)


@app.command()
def restore(students: Students) -> None:
    """Bring dropped students back."""
    from propgrade.commands.roster import set_dropped

    set_dropped(here(or_classic=True), students, False)


@app.command()
def merge(
    old: Annotated[str, Argument(metavar="OLD")], new: Annotated[str, Argument(metavar="NEW")]
) -> None:
    """Say that two ids are one person, who keeps the second."""
    from propgrade.commands.roster import merge

    merge(here(or_classic=True), old, new)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def mark(context: typer.Context) -> None:
    """Open nbgrader's formgrader. Options go to JupyterLab."""
    from propgrade.commands.mark import mark

    mark(here(or_classic=True), context.args)


@app.command()
def feedback(ids: Ids = None, student: Student = None, output: OptionalOutput = None) -> None:
    """Put manual marks on the feedback pages; with -o, zip the pages."""
    from propgrade.commands.feedback import feedback

    feedback(here(or_classic=True), ids, student, output)


@app.command()
def export(
    output: Output,
    ids: Ids = None,
    template: Annotated[Path | None, Option(help="The LMS's grade sheet, to fill in.")] = None,
    column: Annotated[str | None, Option(help="The title of the column to fill in.")] = None,
    partial: Partial = False,
    overwrite: Overwrite = False,
) -> None:
    """Write the grades as CSV, or into the LMS's own sheet."""
    from propgrade.commands.export import export

    export(here(or_classic=True), ids, output, template, column, partial, overwrite)


@app.command()
def post(
    assignment: Id,
    address: Annotated[str | None, Argument(metavar="[URL]", help="Default: as collected.")] = None,
    partial: Partial = False,
    overwrite: Overwrite = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Post grades and feedback pages to Canvas."""
    from propgrade.commands.post import post

    post(here(or_classic=True), assignment, address, partial, overwrite, yes)


@app.command()
def report(ids: Ids = None, output: Output = Path("report.html")) -> None:
    """Write the class report."""
    from propgrade.commands.report import report

    report(here(or_classic=True), ids, output)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def demo(
    context: typer.Context,
    assignment: Id,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write files, not a window.")] = None,
) -> None:
    """Show a demo. It lists its own options, such as --eta and --seed."""
    from propgrade.commands.demo import demo

    demo(here(), assignment, out, context.args)


@app.command()
def gradescope(assignment: Id, output: OptionalOutput = None) -> None:
    """Pack an assignment as a Gradescope autograder."""
    from propgrade.commands.gradescope import pack
    from propgrade.course.outputs import ZIPS, check_output

    output = output or Path(f"{assignment}-gradescope.zip")
    check_output(course := here(), output, ZIPS)
    pack(course, assignment, output)


def main() -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    gc.set_threshold(50_000)  # imports and cases make many objects and little garbage
    atexit.register(gc.freeze)  # nor is it worth collecting them on the way out
    # jsonschema would spend two seconds on this grammar of addresses, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if not hasattr(os, "fork"):
        sys.exit("propgrade needs Linux. On Windows, run it in WSL 2.")
    try:
        app()
    except (Problem, OSError) as error:
        from propgrade.terminal import say

        say(error, stderr=True)
        sys.exit(1)
