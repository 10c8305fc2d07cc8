"""`propgrade build`."""

from collections.abc import Sequence

from propgrade.build.staleness import current_plan
from propgrade.course.folders import Course
from propgrade.course.plan import Plan
from propgrade.errors import Problem
from propgrade.terminal import say, with_progress
from propgrade.workers import as_finished, cores, local_pool


def up_to_date(course: Course, ids: Sequence[str], redraw: bool = False) -> list[Plan]:
    """The assignments' plans, after building those whose inputs have changed."""
    plans = {name: None if redraw else current_plan(course, name) for name in ids}
    if stale := [name for name, plan in plans.items() if plan is None]:
        from propgrade.build.assignment import build_assignment

        jobs = min(cores(), len(stale))
        with local_pool(jobs) as pool:
            work = ((course, name, redraw) for name in stale)
            built = as_finished(pool, build_assignment, work, jobs)
            for name in with_progress(built, len(stale), "Building"):
                say(
                    f"Built {name}: hand out {course.folder('release', name).relative_to(course.root)}/"
                )
                plans[name] = current_plan(course, name)
    if None in plans.values():
        raise Problem("The course changed during the build. Run the command again.")
    return [plan for plan in plans.values() if plan]
