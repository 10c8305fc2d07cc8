"""`propgrade build`."""

from typing import Annotated

from typer import Option

from propgrade.cli.arguments import Ids, here
from propgrade.cli.building import build_course
from propgrade.model.terminal import say


def build(
    ids: Ids = None, redraw: Annotated[bool, Option("--redraw", help="Draw new cases.")] = False
) -> None:
    with (course := here()).locked():
        bundles, _ = build_course(course, ids, redraw)
    say(f"Up to date in release/: {', '.join(bundle.assignment for bundle in bundles)}.")
