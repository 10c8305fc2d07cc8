"""Commands that make a course and teach from it."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from propgrade.cli.shared import (
    Id,
    Ids,
    Jobs,
    OptionalOutput,
    here,
)

app = typer.Typer()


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


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    add_help_option=False,
)
def demo(
    context: typer.Context,
    assignment: Annotated[str | None, Argument(metavar="ID", help="An assignment.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write pages, not a window.")] = None,
    wants_help: Annotated[bool, Option("--help", help="With an ID, that demo's options.")] = False,
) -> None:
    """Show a demo. `demo ID --help` lists its options."""
    if assignment is None:
        print(context.get_help())
        raise typer.Exit(0 if wants_help else 2)
    from propgrade.commands.demo import demo

    demo(here(), assignment, out, ["--help"] if wants_help else context.args)


@app.command()
def solutions(
    ids: Annotated[list[str], Argument(metavar="ID...", help="Assignments.")],
    force: Annotated[bool, Option("--force", help="Even if work can still come in.")] = False,
    allow_overlap: Annotated[
        bool, Option("--allow-overlap", help="Even if they solve part of an open assignment.")
    ] = False,
) -> None:
    """After the deadline, write the solved lessons for students."""
    from propgrade.commands.solutions import solutions

    with (course := here()).locked():
        solutions(course, ids, force, allow_overlap)


@app.command()
def update(
    take: Annotated[
        list[str] | None, Option(metavar="NAME", help="The bundled version, over your edits.")
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="NAME", help="Your edited files, and the rest updated.")
    ] = None,
    skip: Annotated[list[str] | None, Option(metavar="NAME", help="Leave it as it is.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would change.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Bring in the bundled course's improvements.

    A NAME is an assignment, or the path of a file. Each option can be repeated.
    """
    from propgrade.build.updating.plan import Choices
    from propgrade.commands.update import refuse_classic_course, update

    refuse_classic_course(Path.cwd())
    with (course := here()).locked():
        update(course, Choices(take or [], keep or [], skip or []), dry_run, yes)


@app.command()
def gradescope(assignment: Id, output: OptionalOutput = None) -> None:
    """Pack an assignment as a Gradescope autograder."""
    from propgrade.commands.gradescope import pack
    from propgrade.model.course.outputs import ZIPS, check_output

    output = output or Path(f"{assignment}-gradescope.zip")
    check_output(course := here(), output, ZIPS)
    pack(course, assignment, output)
