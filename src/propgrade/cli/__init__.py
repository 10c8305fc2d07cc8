"""The command line. A command's module is imported only when that command is used."""

import atexit
import gc
import os
import pkgutil
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from propgrade.model.errors import Problem

# Under each heading of `--help`: a command's name, its "module:function" here, and its summary.
SECTIONS = {
    "To start": [
        ("tour", "tour:tour", "Make a course, simulate a class and grade it."),
        ("init", "init:init", "Make a course of your own, as a copy of the bundled one."),
        (
            "import",
            "import_master:import_master",
            "Add an otter or nbgrader notebook to the course.",
        ),
        ("update", "update:update", "Bring in the bundled course's improvements."),
    ],
    "Before an assignment goes out": [
        ("build", "build:build", "Write the students' handouts, in release/."),
        ("audit", "audit:audit", "Test the graders with right and wrong answers."),
        ("versions", "versions:versions", "List the library versions that students may use."),
        ("simulate", "simulate:simulate", "Fill submitted/ with a simulated class."),
        ("demo", "demo:demo", "Show an assignment's lecture slides."),
        ("gradescope", "gradescope:gradescope", "Pack an assignment as a Gradescope autograder."),
    ],
    "When work comes in": [
        ("watch", "watch:watch", "Give feedback on each attempt before the deadline."),
        ("collect", "collect:collect", "Put students' work from your LMS in submitted/."),
        ("grade", "grade:grade", "Grade what is new in submitted/, and write the feedback."),
        ("mark", "mark:mark", "Open the page on which people mark written answers."),
        ("report", "report:report", "Write the class report: what to reteach, whom to talk to."),
    ],
    "To hand back": [
        ("feedback", "feedback:feedback", "Update the feedback pages; with -o, zip them."),
        ("export", "export:export", "Write the grades as CSV, or into your LMS's grade sheet."),
        ("post", "post:post", "Post grades and feedback pages to Canvas."),
        ("solutions", "solutions:solutions", "Write the solved lessons, after the deadline."),
    ],
    "To settle one student's grade": [
        ("show", "show:show", "Show one student's marks, and the reasons for them."),
        (
            "history",
            "history:show_history",
            "List every attempt, mark and decision behind a grade.",
        ),
        (
            "release",
            "release:release",
            "Let grades that are held for a person go out as they stand.",
        ),
        ("total", "total:total", "Set a student's grade by hand."),
    ],
    "To keep the roster": [
        ("roster", "roster:list_roster", "List the course's students."),
        ("drop", "roster:drop", "Leave students out from now on. Nothing is deleted."),
        ("restore", "roster:restore", "Bring dropped students back."),
        ("merge", "roster:merge", "Say that two ids are one person, who keeps the second."),
    ],
}
COMMANDS = {name: (place, summary) for rows in SECTIONS.values() for name, place, summary in rows}
PASSING_ON_OPTIONS = ("demo", "mark")  # to a demo, and to JupyterLab
PLAIN: dict[str, Any] = {"add_completion": False, "rich_markup_mode": None}


class LazyGroup(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = {name: TyperCommand(name) for name in COMMANDS}  # to suggest, after a typo

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        place, summary = COMMANDS[cmd_name]
        function = pkgutil.resolve_name(f"{__name__}.{place}")
        passes_on = cmd_name in PASSING_ON_OPTIONS
        single = typer.Typer(**PLAIN)
        single.command(
            cmd_name,
            help=f"{summary}\n\n{function.__doc__ or ''}",
            context_settings={"allow_extra_args": passes_on, "ignore_unknown_options": passes_on},
        )(function)
        return typer.main.get_command(single)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for heading, rows in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), summary) for name, _, summary in rows])


app = typer.Typer(
    cls=LazyGroup,
    help="Grades Python notebooks, and shows students where their code went wrong. Start with "
    "`tour`. Run the commands after `init` in a course's folder.",
    epilog="An LMS is a learning management system: Canvas, Moodle, Blackboard or Brightspace.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    **PLAIN,
)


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
