"""The command line."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from propgrade.errors import Problem

if TYPE_CHECKING:
    from propgrade.course.folders import Course

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

Ids = Annotated[list[str] | None, Argument(metavar="[ID]...", help="Assignments; default: all.")]
Jobs = Annotated[int | None, Option(min=1, help="Processes; default: one per core.")]


def here() -> "Course":
    from propgrade.course.folders import Course

    return Course.at(Path.cwd())


@app.command()
def build(ids: Ids = None, redraw: bool = False) -> None:
    from propgrade.commands.build import up_to_date

    up_to_date(here(), here().chosen(ids), redraw)


@app.command()
def audit(ids: Ids = None, seeds: int = 2, jobs: Jobs = None) -> None:
    from propgrade.commands.audit import audit

    audit(here(), ids, seeds, jobs)


def main() -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")
    try:
        app()
    except Problem as problem:
        sys.exit(str(problem))
