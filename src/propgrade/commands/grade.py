"""`propgrade grade`: finds what has changed, spreads it over workers, and records the results."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from propgrade.bundle.contents import Bundle, ClassicBundle
from propgrade.bundle.store import engine_digest
from propgrade.commands.changes import say_changes, say_summary
from propgrade.commands.prepare import prepare
from propgrade.course.folders import Course
from propgrade.errors import Problem
from propgrade.gradebook.student_record import StudentRecord
from propgrade.grading.report import Report
from propgrade.record.recorder import Recorder
from propgrade.sandbox.policy import Confinement
from propgrade.submission.files import Submission
from propgrade.terminal import say, with_progress
from propgrade.workers import as_finished, cluster_client, cores, local_pool


@dataclass
class Workforce:
    """Local processes or a cluster, started only once there is work."""

    course: Course
    confinement: Confinement
    jobs: int
    scheduler: str | None
    resources: ExitStack = field(default_factory=ExitStack)

    @cached_property
    def pool(self) -> Any:
        opened = cluster_client(self.scheduler) if self.scheduler else local_pool(self.jobs)
        return self.resources.enter_context(opened)

    def grade(
        self, bundle: Bundle | ClassicBundle, submissions: Iterator[Submission]
    ) -> Iterator[tuple[str, Report]]:
        from propgrade import jobs

        policy = self.course.policy(self.confinement)
        task = jobs.Task(self.course.root, bundle.assignment, bundle.digest, policy)
        if not self.scheduler:
            work = ((task, submission) for submission in submissions)
            return as_finished(self.pool, jobs.grade_submission, work, 2 * self.jobs)
        # As a task's result, the bundle travels once to each worker and outlives any of them.
        files = self.pool.submit(
            jobs.unpack, jobs.pack(jobs.bundle_files(self.course.root, bundle))
        )
        remote = ((files, engine_digest(), task, submission) for submission in submissions)
        window = max(32, 3 * sum(self.pool.nthreads().values()))
        return as_finished(self.pool.get_executor(pure=False), jobs.grade_remotely, remote, window)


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
    workforce, faults = Workforce(course, confinement, jobs, scheduler), set()
    with course.locked(), workforce.resources:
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
    course, before = recorder.course, recorder.book.records(only)
    after, present = recorder.current(only), set(recorder.students())
    for student in sorted(set(course.students(bundle.assignment)) - present):
        say(f"Skipped {student!r}: the name is not valid text, or is not on the course's roster.")
    stale = [
        student
        for student, record in after.items()
        if student in present
        and (force or record.is_outdated or needs_grading(record, bundle.digest))
    ]
    recorder.publish({student: after[student] for student in after.keys() - stale})
    if stale and isinstance(bundle, ClassicBundle):
        from propgrade.classic.bundle import check_solution

        check_solution(course, bundle, workforce.confinement)
    held: dict[str, Submission] = {}
    submissions = (held.setdefault(s.student, s) for s in recorder.submissions(stale))
    results = workforce.grade(bundle, submissions) if stale else iter(())
    for student, report in with_progress(results, len(stale), f"Grading {bundle.assignment}"):
        after[student] = recorder.record(
            held.pop(student), report, bundle.digest, before.get(student)
        )
    say_changes(before, after)
    say_summary(recorder, after, len(stale), time.monotonic() - started)
    return {fault for student in stale for fault in after[student].report.faults}


def needs_grading(record: StudentRecord, bundle: str) -> bool:
    """Another bundle graded it, or one of its scores has been cleared since."""
    is_cleared = record.status == "ungraded" and not record.report.ungradable
    return record.bundle != bundle or is_cleared
