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
