"""`propgrade versions`."""

from typing import Annotated

from typer import Option

from propgrade.build.versions import checked_oldest, install_oldest
from propgrade.cli.arguments import here
from propgrade.model.course.versions import installed_version, older_libraries
from propgrade.model.terminal import say, say_table


def versions(
    install: Annotated[
        bool, Option("--install", help="Install the oldest, and try failing answers with them too.")
    ] = False,
) -> None:
    course = here()
    rows = [[name, old, installed_version(name)] for name, old in checked_oldest(course).items()]
    say_table("Library versions", ("library", "oldest allowed", "in grading"), rows)
    with course.locked():
        if install and not older_libraries(course):
            say("Installing the oldest versions…")
            install_oldest(course)
    if older_libraries(course):
        say("The oldest are installed. `propgrade grade` tries each failing answer with them too.")
    else:
        say("A failing answer that may depend on a version is held. --install has it tried.")
