"""The command line. Each command imports its module only when it runs."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from propgrade.cli import course, grading, marking, results, roster
from propgrade.model.errors import Problem

app = typer.Typer(
    help="Property-based autograding for nbgrader. Run commands in a course's folder.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (course, grading, marking, roster, results):
    app.add_typer(group.app)


def print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"propgrade {version('propgrade')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """The options that come before a command."""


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
        from propgrade.model.terminal import say

        say(error, stderr=True)
        sys.exit(1)
