"""Grades what has changed in one assignment, and records each report as it comes."""

import time

from propgrade.cli.summaries import say_changes, say_summary
from propgrade.grading.pool import Pool
from propgrade.model.bundle.contents import Bundle, ClassicBundle
from propgrade.model.submission.files import Submission
from propgrade.model.terminal import say_some, with_progress
from propgrade.record.gradebook.student_record import StudentRecord
from propgrade.record.recorder import Recorder


def grade_assignment(
    recorder: Recorder,
    bundle: Bundle | ClassicBundle,
    pool: Pool,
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
        from propgrade.grading.test_cells.control import check_solution

        check_solution(course, bundle, pool.policy)
    waiting: dict[str, Submission] = {}
    faults: set[str] = set()
    submissions = (waiting.setdefault(s.student, s) for s in recorder.submissions(stale))
    results = pool.grade(bundle, submissions) if stale else iter(())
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
