"""`propgrade grade`: finds what has changed, spreads it over workers, and records the results."""

from typing import Annotated

from typer import Option

from propgrade.cli.arguments import Ids, Jobs, Student, Unconfined, here
from propgrade.grading.cores import cores
from propgrade.grading.pool import Pool
from propgrade.model.bundle.store import current_bundle
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem


def grade(
    ids: Ids = None,
    jobs: Jobs = None,
    student: Student = None,
    force: Annotated[bool, Option("--force", help="Also what has not changed.")] = False,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    unconfined: Unconfined = False,
) -> None:
    course = here(or_classic=True)
    policy = course.policy("none" if unconfined else "landlock")
    handed_in = {name: course.students(name) for name in course.chosen(ids)}
    if student is not None and not any(student in all_ for all_ in handed_in.values()):
        student = id_of(course, student)
    wanted = [name for name, all_ in handed_in.items() if all_ and student in (None, *all_)]
    if student is not None and not wanted:
        raise Problem(f"There is no submission from {student!r} in submitted/.")
    if not wanted:
        print("There are no submissions in submitted/ yet.")
        return
    jobs = 1 if student else min(jobs or cores(), max(map(len, handed_in.values())))
    pool, faults = Pool(policy, jobs, scheduler, not student), set()
    with course.locked(), pool:
        expects_work = student or force or (not scheduler and has_new_work(course, wanted[0]))
        if expects_work and (ready := current_bundle(course, wanted[0])):
            pool.start(ready)
        # These load slowly, and by now the workers are loading theirs beside them.
        from propgrade.cli.building import prepare
        from propgrade.cli.grade_assignment import grade_assignment
        from propgrade.pages.publisher import Publisher

        bundles, db = prepare(course, wanted)
        for bundle in bundles:
            publisher = Publisher(course, db, bundle.assignment)
            faults |= grade_assignment(publisher, bundle, pool, student, force)
    if faults:
        raise Problem(
            "A grader is at fault, not the students. Those exercises have no mark; "
            "fix this and grade again.\n" + "\n".join(sorted(faults)[:10])
        )


def has_new_work(course: Course, assignment: str) -> bool:
    """A quick guess, for which the gradebook need not be loaded."""
    return len(course.students(assignment)) > len(course.students(assignment, "feedback"))


def id_of(course: Course, name: str) -> str:
    """For an email, or an id in the LMS. The gradebook loads slowly, so only they wait for it."""
    from propgrade.record.opening import open_gradebook
    from propgrade.record.roster.roster import Roster

    return Roster(course, open_gradebook(course, writes=False)).resolve(name)
