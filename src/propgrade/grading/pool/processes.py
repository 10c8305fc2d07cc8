"""Spreads jobs over processes."""

import math
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from propgrade.model.errors import Problem

T = TypeVar("T")


def cores() -> int:
    """Those that this process may use, or fewer if a cgroup's CPU quota allows fewer."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, math.ceil(min([count or 1, *quotas(Path("/"))])))


def quotas(root: Path) -> Iterator[float]:
    """In cores: of this process's cgroups, in either version, and of those above them."""
    membership, mount = root / "proc/self/cgroup", root / "sys/fs/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else ():
        group = Path(line.split(":", 2)[2].lstrip("/"))
        for folder in group, *group.parents:
            version_1 = [mount / "cpu" / folder / f"cpu.cfs_{x}_us" for x in ("quota", "period")]
            for files in [mount / folder / "cpu.max"], version_1:
                with suppress(OSError, ValueError):  # no such file, or "max"
                    quota, period = map(int, " ".join(f.read_text() for f in files).split())
                    if quota > 0:
                        yield quota / period


def home_cores(jobs: int) -> list[set[int]]:
    """A judge and its student take turns, and do so twice as fast on one core as across two.

    With cores to spare, the system is left to find the idle ones.
    """
    if not hasattr(os, "sched_getaffinity") or jobs % len(os.sched_getaffinity(0)):
        return [set()] * jobs
    own = os.sched_getaffinity(0)
    return [{core} for core in own] * (jobs // len(own))


def start_worker(homes: Any) -> None:
    """A worker opens no window, leaves Ctrl-C to its parent, and dies with it."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    if home := homes.get():
        os.sched_setaffinity(0, home)
    os.environ["MPLBACKEND"] = "agg"
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def local_pool(jobs: int) -> Iterator[Executor]:
    """Forked at once, so that the workers share what has been imported, and nothing later."""
    context = multiprocessing.get_context("fork")
    homes = context.SimpleQueue()
    for home in home_cores(jobs):
        homes.put(home)
    pool = ProcessPoolExecutor(jobs, context, start_worker, (homes,))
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
