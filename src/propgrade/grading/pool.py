"""Spreads work over local processes, or over a cluster."""

import multiprocessing
import os
import pickle
import resource
import signal
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

from propgrade.grading.cores import cores_for_workers
from propgrade.grading.worker import Task, grade_submission, open_bundle
from propgrade.model.bundle.contents import Bundle, ClassicBundle
from propgrade.model.bundle.store import engine_digest
from propgrade.model.errors import Problem
from propgrade.model.policy import Policy
from propgrade.model.report import Report
from propgrade.model.submission.files import Submission

T = TypeVar("T")


INHERITED: list[Task] = []  # a local worker is forked with its task, so none is sent to it


class Pool(ExitStack):
    """The workers that grade. They start once there is work, and local ones last for one bundle."""

    def __init__(self, policy: Policy, jobs: int, scheduler: str | None, preloads: bool) -> None:
        super().__init__()
        self.policy, self.jobs, self.scheduler = policy, jobs, scheduler
        self.preloads = preloads
        self.executor: Any = None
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
            self.executor = self.enter_context(cluster_client(self.scheduler))
            # As a task's result, the bundle travels once to each worker and outlives any of them.
            self.task = self.executor.submit(unpacked, zlib.compress(pickle.dumps(task), 1))
        else:
            INHERITED[:] = [task]
            self.executor = self.enter_context(local_pool(self.jobs))
            for _ in range(self.jobs):
                self.executor.submit(open_inherited)

    def grade(
        self, bundle: Bundle | ClassicBundle, submissions: Iterator[Submission]
    ) -> Iterator[tuple[str, Report]]:
        self.start(bundle)
        if not self.scheduler:
            return as_finished(self.executor, grade_inherited, zip(submissions), 3 * self.jobs)
        jobs = ((self.task, submission) for submission in submissions)
        window = max(32, 3 * sum(self.executor.nthreads().values()))
        return as_finished(self.executor.get_executor(pure=False), grade_unwatched, jobs, window)


def unpacked(packed: bytes) -> Task:
    task: Task = pickle.loads(zlib.decompress(packed))
    return task


def grade_unwatched(task: Task, submission: Submission) -> tuple[str, Report]:
    """In a thread that Dask's profiler does not sample. Its records of our deep stacks would fill
    over 150 MB in each worker."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(grade_submission, task, submission).result()


def open_inherited() -> None:
    with suppress(Problem):  # the first submission meets it again, and reports it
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


def start_worker(places: Any) -> None:
    """A worker opens no window, leaves Ctrl-C to its parent, and dies with it."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    if own_cores := places.get():
        os.sched_setaffinity(0, own_cores)
    os.environ["MPLBACKEND"] = "agg"
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def local_pool(jobs: int) -> Iterator[Executor]:
    """Forked at once, so that the workers share what has been imported, and nothing later."""
    context = multiprocessing.get_context("fork")
    places = context.SimpleQueue()
    for own_cores in cores_for_workers(jobs):
        places.put(own_cores)
    pool = ProcessPoolExecutor(jobs, context, start_worker, (places,))
    try:
        pool.submit(int).result()
        yield pool
    except BrokenProcessPool:
        raise Problem("A worker process was killed. Run the command again to go on.") from None
    finally:
        for worker in multiprocessing.active_children():
            worker.kill()
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster_client(address: str) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise Problem(
            "--scheduler needs Dask. Install propgrade with its `cluster` extra."
        ) from None
    try:
        client = Client(address, timeout=15)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise Problem(f"Cannot reach the scheduler at {address}: {error}") from None
    with client:
        try:
            yield client
        except (KilledWorker, CancelledError) as error:
            raise Problem(
                f"The cluster lost a job: {error} Run the command again to go on."
            ) from None


def as_finished(
    pool: Executor, function: Callable[..., T], jobs: Iterable[tuple[Any, ...]], window: int
) -> Iterator[T]:
    """Results in any order. At most `window` jobs are held at once, however many there are."""
    running: set[Future[T]] = set()
    for job in jobs:
        running.add(pool.submit(function, *job))
        if len(running) >= window:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
    while running:
        done, running = wait(running, return_when=FIRST_COMPLETED)
        yield from (future.result() for future in done)
