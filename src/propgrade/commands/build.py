"""`propgrade build`."""

from collections.abc import Sequence

from propgrade.bundle.contents import Bundle
from propgrade.bundle.store import current_bundle
from propgrade.course.folders import Course
from propgrade.errors import Problem
from propgrade.files import write_file
from propgrade.gradebook.database import Database
from propgrade.gradebook.structure import register
from propgrade.terminal import say, with_progress
from propgrade.workers import as_finished, cores, local_pool

CONFIG = """\
# Hands nbgrader's grading, feedback and generating to propgrade. Add your own settings below
# these lines: `propgrade build` keeps them.
import os

c = get_config()  # noqa: F821
c.CourseDirectory.root = os.path.dirname(os.path.abspath(__file__))
c.CourseDirectory.course_id = c.CourseDirectory.get("course_id") or {name!r}
c.GenerateAssignment.exporter_class = "propgrade.record.nbgrader_plugin.Build"
c.GenerateFeedback.exporter_class = "propgrade.record.nbgrader_plugin.Feedback"
c.Autograde.exporter_class = "propgrade.record.nbgrader_plugin.Grade"
c.Autograde.autograde_preprocessors = []
c.HTMLExporter.preprocessors = ["propgrade.record.nbgrader_plugin.EscapeNames"]
"""


def build(
    course: Course, ids: Sequence[str] | None, redraw: bool = False
) -> tuple[list[Bundle], Database]:
    """Brings the releases, the gradebook and nbgrader's configuration up to date."""
    bundles = up_to_date(course, course.chosen(ids), redraw)
    config = course.root / "nbgrader_config.py"
    existing = config.read_bytes() if config.exists() else b""
    if b"propgrade.record.nbgrader_plugin" not in existing:
        write_file(config, CONFIG.format(name=course.root.name).encode() + existing)
    db = Database(course, writes=True)
    for bundle in bundles:
        register(db, course, bundle)
    return bundles, db


def up_to_date(course: Course, ids: Sequence[str], redraw: bool = False) -> list[Bundle]:
    """The assignments' bundles, after building those whose inputs have changed."""
    bundles = {name: None if redraw else current_bundle(course, name) for name in ids}
    if stale := [name for name, bundle in bundles.items() if bundle is None]:
        from propgrade.build.assignment import build_assignment

        jobs = min(cores(), len(stale))
        with local_pool(jobs) as pool:
            work = ((course, name, redraw) for name in stale)
            built = as_finished(pool, build_assignment, work, jobs)
            for name in with_progress(built, len(stale), "Building"):
                say(f"Built {name}.")
                bundles[name] = current_bundle(course, name)
    if None in bundles.values():
        raise Problem("The course changed during the build. Run the command again.")
    return [bundle for bundle in bundles.values() if bundle]
