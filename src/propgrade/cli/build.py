"""`propgrade build`."""

from typing import Annotated

from typer import Option

from propgrade.build.folders import restore_handout
from propgrade.cli.arguments import Ids, here
from propgrade.cli.building import build_course, say_notes
from propgrade.model.bundle.store import bundle_file, stored_bundle
from propgrade.model.terminal import say


def build(
    ids: Ids = None, redraw: Annotated[bool, Option("--redraw", help="Draw new cases.")] = False
) -> None:
    with (course := here()).locked():
        for name in course.chosen(ids):  # a library that a test lacked may be installed by now
            if (bundle := stored_bundle(course, name)) and bundle.has_broken_tests:
                bundle_file(course, name).unlink()
        bundles, _ = build_course(course, ids, redraw)
        for bundle in bundles:
            restore_handout(course, bundle)
    say_notes(bundles)
    say(f"Up to date in release/: {', '.join(bundle.assignment for bundle in bundles)}.")
