"""Brings the bundles up to date, for each command that needs them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from propgrade.build.updating.journal import refuse_if_unfinished
from propgrade.cli.summaries import say_rescaled
from propgrade.grading.cores import cores
from propgrade.grading.pool import as_finished, local_pool
from propgrade.model.bundle.contents import Bundle, ClassicBundle
from propgrade.model.bundle.store import current_bundle
from propgrade.model.cell_ids import exercise_of
from propgrade.model.course.classic import ClassicCourse
from propgrade.model.course.folders import Course
from propgrade.model.course.nbgrader_config import write_config
from propgrade.model.errors import Problem
from propgrade.model.terminal import say, say_some, with_progress
from propgrade.record.gradebook.database import Database, create_gradebook
from propgrade.record.opening import open_gradebook
from propgrade.record.structure import register, register_classic


def prepare(
    course: Course, ids: Sequence[str] | None
) -> tuple[Sequence[Bundle | ClassicBundle], Database]:
    """Up-to-date bundles, for the commands that take work in."""
    if not isinstance(course, ClassicCourse):
        return build_course(course, ids)
    from propgrade.record.classic_bundle import classic_bundle

    db = open_gradebook(course, writes=True)
    bundles = [classic_bundle(course, db, name) for name in course.chosen(ids)]
    for bundle in bundles:
        say_rescaled(bundle.assignment, register_classic(db, course, bundle))
    return bundles, db


def build_course(
    course: Course, ids: Sequence[str] | None, redraw: bool = False
) -> tuple[list[Bundle], Database]:
    """Brings the releases, the gradebook and nbgrader's configuration up to date."""
    bundles = up_to_date(course, course.chosen(ids), redraw, lambda: start_gradebook(course))
    write_config(course.root)
    check_gradebook_moved(course)
    db = open_gradebook(course, writes=True)
    for bundle in bundles:
        say_rescaled(bundle.assignment, register(db, course, bundle))
    return bundles, db


def start_gradebook(course: Course) -> None:
    """A new one takes seconds to make, so that need not wait for the last build."""
    if course.db_file and not course.db_file.exists():
        check_gradebook_moved(course)
        create_gradebook(course.db_file, course.is_group_shared)


def say_notes(bundles: Sequence[Bundle]) -> None:
    """What the author of a master should know."""
    for bundle in (bundle for bundle in bundles if bundle.notes):
        say("\n  ".join([f"About {bundle.assignment}:", *bundle.notes]))


def check_gradebook_moved(course: Course) -> None:
    """A new `db_url` must not leave the marks behind."""
    usual = replace(course, db_url=f"sqlite:///{course.root / 'gradebook.db'}")
    if usual.db_url == course.db_url or not (course.root / "gradebook.db").exists():
        return
    if Database(usual, writes=False).has_results():
        raise Problem(
            "nbgrader_config.py sets c.CourseDirectory.db_url, but gradebook.db holds marks. "
            "Move that file to the new place, or remove the setting."
        )


def up_to_date(
    course: Course,
    ids: Sequence[str],
    redraw: bool = False,
    after_each: Callable[[], None] = lambda: None,
) -> list[Bundle]:
    """The assignments' bundles, after building those whose inputs have changed."""
    refuse_if_unfinished(course.root)
    bundles = {name: None if redraw else current_bundle(course, name) for name in ids}
    if stale := [name for name, bundle in bundles.items() if bundle is None]:
        from propgrade.build.assignment import build_assignment

        jobs = min(cores(), len(stale))
        are_many = len(stale) > 2 * jobs
        if are_many:  # later ones tend to be larger, and a large one should not be left to last
            stale.reverse()
        with local_pool(jobs) as pool:
            work = ((course, name, redraw, are_many) for name in stale)
            built = as_finished(pool, build_assignment, work, len(stale))
            for name in with_progress(built, len(stale), "Building"):
                say(f"Built {name}.")
                bundles[name] = current_bundle(course, name)
                after_each()
    if None in bundles.values():
        raise Problem("The course changed during the build. Run the command again.")
    return [bundle for bundle in bundles.values() if bundle]


def practice_bundle(course: Course, final: Bundle) -> Bundle:
    """Its cases are drawn once for each build."""
    from propgrade.build.practice_cases import build_practice, stored_practice

    names = {exercise_of(cell.id) for cell in final.cells if cell.role == "tests"}
    if (own := course.assignment(final.assignment).practice) and (unknown := {*own.also} - names):
        raise Problem(f"course.yml: `also` names {min(unknown)}, which is no exercise here.")
    if not (bundle := stored_practice(course, final)):
        say(f"Drawing practice cases for {final.assignment}.")
        with local_pool(1) as pool:
            bundle, untried = pool.submit(build_practice, course, final).result()
        say_some("Not tried in practice, since every case of theirs is a final one", untried)
    return bundle
