"""`propgrade grade`: finds what has changed, spreads it over workers, and records the results."""

import time
from collections.abc import Sequence

from propgrade.bundle.contents import Bundle, ClassicBundle
from propgrade.commands.changes import say_changes, say_summary
from propgrade.commands.prepare import prepare
from propgrade.course.folders import Course
from propgrade.errors import Problem
from propgrade.gradebook.student_record import StudentRecord
from propgrade.record.recorder import Recorder
from propgrade.sandbox.policy import Confinement
from propgrade.submission.files import Submission
from propgrade.terminal import say, say_some, with_progress
from propgrade.workers import cores
from propgrade.workforce import Workforce


def grade(
    course: Course,
    ids: Sequence[str] | None,
    *,
    student: str | None = None,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    confinement: Confinement = "landlock",
) -> None:
    handed_in = {name: course.students(name) for name in course.chosen(ids)}
    wanted = [name for name, all_ in handed_in.items() if all_ and student in (None, *all_)]
    if student is not None and not wanted:
        raise Problem(f"There is no submission from {student!r} in submitted/.")
    if not wanted:
        say("There are no submissions in submitted/ yet.")
        return
    jobs = 1 if student else min(jobs or cores(), max(map(len, handed_in.values())))
    workforce, faults = Workforce(course.policy(confinement), jobs, scheduler), set()
    with course.locked(), workforce:
        bundles, db = prepare(course, wanted)
        for bundle in bundles:
            recorder = Recorder(course, db, bundle.assignment)
            faults |= grade_assignment(recorder, bundle, workforce, student, force)
    if faults:
        raise Problem(
            "A grader is at fault, not the students. Those exercises have no mark; "
            "fix this and grade again.\n" + "\n".join(sorted(faults)[:10])
        )


def grade_assignment(
    recorder: Recorder,
    bundle: Bundle | ClassicBundle,
    workforce: Workforce,
    only: str | None,
    force: bool,
) -> set[str]:
    started = time.monotonic()
    course, before = recorder.course, recorder.book.records(only and recorder.hand_ins.owner(only))
    after, present = recorder.current(only), set(recorder.students())
    if only is None:
        recorder.tidy()
    stale = [
        student
        for student, record in after.items()
        if student in present
        and (force or record.is_outdated or needs_grading(record, bundle.digest))
    ]
    recorder.publish({student: after[student] for student in after.keys() - stale})
    if stale and isinstance(bundle, ClassicBundle):
        from propgrade.classic.control import check_solution

        check_solution(course, bundle, workforce.policy)
    waiting: dict[str, Submission] = {}
    faults: set[str] = set()
    submissions = (waiting.setdefault(s.student, s) for s in recorder.submissions(stale))
    results = workforce.grade(bundle, submissions) if stale else iter(())
    for student, report in with_progress(results, len(stale), f"Grading {bundle.assignment}"):
        submission, old = waiting.pop(student), after[student]
        if report.is_engine_failure and not old.is_ungraded:
            faults.add(f"{student} keeps the earlier marks: {report.ungradable}")
            continue
        digest = "" if report.is_engine_failure else bundle.digest
        after[student] = recorder.record(submission, report, digest, before.get(student))
        faults.update(report.faults)
    say_changes(before, after)
    say_summary(recorder, after, len(stale), time.monotonic() - started)
    say_some("Shortcut rules", [f"{s}: {hit}" for s in stale for hit in after[s].report.shortcuts])
    return faults


def needs_grading(record: StudentRecord, bundle: str) -> bool:
    """Another bundle graded it, or one of its scores has been cleared since."""
    is_cleared = record.is_ungraded and not record.report.ungradable
    return record.bundle != bundle or is_cleared
