"""`propgrade demo`."""

import argparse
import inspect
import io
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import matplotlib.pyplot as plt
import typer
from typer import Argument, Option

from propgrade.author.loading import import_afresh
from propgrade.author.places import blame
from propgrade.cli.arguments import (
    here,
)
from propgrade.demo import has_screen, present, save
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.terminal import say


def demo(
    context: typer.Context,
    assignment: Annotated[str | None, Argument(metavar="ID", help="An assignment.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write web pages here, and open no window.")
    ] = None,
    wants_help: Annotated[
        bool, Option("--help", help="With an ID, list that demo's options.")
    ] = False,
) -> None:
    if assignment is None:
        print(context.get_help())
        raise typer.Exit(0 if wants_help else 2)
    course, arguments = here(), ["--help"] if wants_help else context.args
    run_demo(course, course.chosen([assignment])[0], arguments, out)


def run_demo(course: Course, assignment: str, arguments: list[str], out: Path | None) -> None:
    function = import_afresh(course.root, f"demos.{assignment}").demo
    values = vars(parser_for(function, assignment).parse_args(arguments))
    if out is None and not has_screen():
        out = Path(f"demo-{assignment}")
        say("There is no screen, so the slides go to files.")
    if out:
        plt.switch_backend("agg")
    try:
        with redirect_stdout(io.StringIO()) as printed:
            slides = list(function(**values))
    except (ValueError, ArithmeticError, LookupError) as error:
        place = "" if isinstance(error, ValueError) else f" ({blame(error, course.root)})"
        raise Problem(f"The demo cannot run with those options: {error}{place}") from None
    options = " ".join(["Options:", *(f"{option(k)} {v}" for k, v in values.items())])
    notes = "\n".join([inspect.getdoc(function) or "", options, printed.getvalue()]).strip()
    say(notes)
    if out:
        *files, index = save(slides, out, course.title(assignment), notes)
        say("\n".join([*map(str, files), f"Open {index} in a browser."]))
    else:
        present(slides)


def option(name: str) -> str:
    return "--" + name.replace("_", "-")


def parser_for(function: Callable[..., Any], assignment: str) -> argparse.ArgumentParser:
    """An option for each parameter. `Annotated[float, "words"]` gives it its help."""
    about = inspect.getdoc(function)
    parser = argparse.ArgumentParser(f"propgrade demo {assignment}", description=about)
    out = "write pages and pictures there, and open no window"  # `demo` has already taken it
    parser.add_argument("--out", metavar="DIR", default=argparse.SUPPRESS, help=out)
    for name, parameter in inspect.signature(function).parameters.items():
        default, words = parameter.default, getattr(parameter.annotation, "__metadata__", [])
        parser.add_argument(
            option(name),
            type=yes_or_no if isinstance(default, bool) else type(default),
            default=default,
            help=" ".join([*map(str, words), f"(default: {default})"]).replace("%", "%%"),
        )
    return parser


def yes_or_no(text: str) -> bool:
    return text.lower() not in ("", "0", "no", "false", "off")
