"""Spreads an assignment's submissions over local processes or a cluster."""

import contextlib
import pickle
import resource
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from propgrade.grading.pool.jobs import Task, grade_submission, open_bundle
from propgrade.grading.pool.processes import as_finished, cluster_client, local_pool
from propgrade.model.bundle.contents import Bundle, ClassicBundle
from propgrade.model.bundle.store import engine_digest
from propgrade.model.errors import Problem
from propgrade.model.policy import Policy
from propgrade.model.report import Report
from propgrade.model.submission.files import Submission

INHERITED: list[Task] = []  # a local worker is forked with its task, so none is sent to it


class Workforce(ExitStack):
    """Started only once there is work. Each bundle gets new local workers."""

    def __init__(self, policy: Policy, jobs: int, scheduler: str | None, preloads: bool) -> None:
        super().__init__()
        self.policy, self.jobs, self.scheduler = policy, jobs, scheduler
        self.preloads = preloads
        self.pool: Any = None
        self.digest = ""
        if not scheduler:
            refuse_low_limits(policy)

    def start(self, bundle: Bundle | ClassicBundle) -> None:
        """The workers load the bundle while the caller goes on."""
        if self.digest == bundle.digest:
            return
        self.close()
        self.digest, task = bundle.digest, Task(bundle, self.policy, engine_digest(), self.preloads)
        if self.scheduler:
            self.pool = self.enter_context(cluster_client(self.scheduler))
            # As a task's result, the bundle travels once to each worker and outlives any of them.
            self.task = self.pool.submit(unpacked, zlib.compress(pickle.dumps(task), 1))
        else:
            INHERITED[:] = [task]
            self.pool = self.enter_context(local_pool(self.jobs))
            for _ in range(self.jobs):
                self.pool.submit(open_inherited)

    def grade(
        self, bundle: Bundle | ClassicBundle, submissions: Iterator[Submission]
    ) -> Iterator[tuple[str, Report]]:
        self.start(bundle)
        if not self.scheduler:
            return as_finished(self.pool, grade_inherited, zip(submissions), 3 * self.jobs)
        jobs = ((self.task, submission) for submission in submissions)
        window = max(32, 3 * sum(self.pool.nthreads().values()))
        return as_finished(self.pool.get_executor(pure=False), grade_submission, jobs, window)


def unpacked(packed: bytes) -> Task:
    task: Task = pickle.loads(zlib.decompress(packed))
    return task


def open_inherited() -> None:
    with contextlib.suppress(Problem):  # the first submission meets it again, and reports it
        open_bundle(INHERITED[0])


def grade_inherited(submission: Submission) -> tuple[str, Report]:
    return grade_submission(INHERITED[0], submission)


def refuse_low_limits(policy: Policy) -> None:
    """Students' processes would inherit such a limit, and their marks would depend on it."""
    for kind, flag in (resource.RLIMIT_AS, "-v"), (resource.RLIMIT_DATA, "-d"):
        if 0 <= (most := resource.getrlimit(kind)[0]) < policy.memory_mb << 20:
            raise Problem(
                f"This shell limits a process to {most >> 20} MB (ulimit {flag}), and the course "
                f"allows {policy.memory_mb} MB. Raise the limit. No mark was changed."
            )
