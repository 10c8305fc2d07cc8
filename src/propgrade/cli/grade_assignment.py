"""Grades what has changed in one assignment, and records each report as it comes."""

import time

from propgrade.cli.summaries import say_changes, say_summary
from propgrade.grading.pool import Pool
from propgrade.model.bundle.contents import Bundle, ClassicBundle
from propgrade.model.submission.files import Submission
from propgrade.model.terminal import say_some, with_progress
from propgrade.pages.publisher import Publisher
from propgrade.record.student_record import StudentRecord


def grade_assignment(
    publisher: Publisher,
    bundle: Bundle | ClassicBundle,
    pool: Pool,
    only: str | None,
    force: bool,
) -> set[str]:
    started = time.monotonic()
    course, present = publisher.course, set(publisher.students())
    after = publisher.up_to_date(only)
    before = publisher.stored([publisher.hand_ins.owner(only)] if only else None)
    if only is None:
        publisher.tidy()
    stale = [
        student
        for student, record in after.items()
        if student in present
        and (force or record.is_outdated or needs_grading(record, bundle.digest))
    ]
    publisher.publish({student: after[student] for student in after.keys() - stale})
    if stale and isinstance(bundle, ClassicBundle):
        from propgrade.grading.test_cells.control import check_solution

        check_solution(course, bundle, pool.policy)
    waiting: dict[str, Submission] = {}
    faults: set[str] = set()
    submissions = (waiting.setdefault(s.student, s) for s in publisher.submissions(stale))
    results = pool.grade(bundle, submissions) if stale else iter(())
    for student, report in with_progress(results, len(stale), f"Grading {bundle.assignment}"):
        submission, old = waiting.pop(student), after[student]
        if report.is_engine_failure and not old.is_ungraded:
            faults.add(f"{student} keeps the earlier marks: {report.ungradable}")
            continue
        digest = "" if report.is_engine_failure else bundle.digest
        after[student] = publisher.publish_report(submission, report, digest, student not in before)
        faults.update(report.faults)
    publisher.publish_totals(publisher.grades(only, after))
    say_summary(publisher, after, len(stale), time.monotonic() - started)
    say_changes(before, after)
    say_some("Shortcut rules", [f"{s}: {hit}" for s in stale for hit in after[s].report.shortcuts])
    return faults


def needs_grading(record: StudentRecord, bundle: str) -> bool:
    """Another bundle graded it, or one of its scores has been cleared since."""
    is_cleared = record.is_ungraded and not record.report.ungradable
    return record.bundle != bundle or is_cleared
