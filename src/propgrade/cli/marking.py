"""Commands by which a person decides a grade."""

from typing import Annotated

import typer
from typer import Argument, Option

from propgrade.cli.shared import Id, Students, here
from propgrade.model.errors import Problem

app = typer.Typer()


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def mark(
    context: typer.Context,
    port: Annotated[int | None, Option(min=0, max=65535, help="Default: 8750.")] = None,
    url: Annotated[str | None, Option(help="The https:// address of your proxy for it.")] = None,
    host: Annotated[str | None, Option(help="Listen here, for a proxy on another machine.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the link.")] = False,
    formgrader: Annotated[
        bool, Option("--formgrader", help="Open nbgrader's page. Options go to JupyterLab.")
    ] = False,
) -> None:
    """Open the marking page."""
    if formgrader:
        from propgrade.commands.formgrader import open_formgrader

        if url or host:
            raise Problem("--url and --host are for our own page, not the formgrader.")
        shared = [f"--port={port}"] * (port is not None) + ["--no-browser"] * no_browser
        open_formgrader(here(or_classic=True), shared + context.args)
    elif context.args:
        raise Problem(
            f"`mark` does not take {context.args[0].partition('=')[0]}. "
            "To pass options to JupyterLab, use `propgrade mark --formgrader`."
        )
    else:
        from propgrade.commands.mark import mark

        mark(here(or_classic=True), host, port, url, opens_browser=not no_browser)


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
