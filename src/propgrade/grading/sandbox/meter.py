"""Measures a student's process from outside, and stops it at a limit."""

import contextlib
import os
import sys
import time
from pathlib import Path

import psutil

from propgrade.kit.failures import Stopped
from propgrade.model.policy import Policy

TICK = 0.02  # seconds between looks
MAX_THREADS = 64
MAX_FILES = 2000
TOTAL_BUDGETS = 10  # what all calls to one exercise may take together
SLEEP_ALLOWANCE = 5.0  # seconds that one step may sleep, or its CPU budget if that is more
JUDGE_BUDGETS = 20  # what the judge spends on one step before it takes it for a flood


class OverLimit(Stopped):
    """It needed more memory, disk or threads than the course allows."""


class Meter:
    """Budgets are CPU time, of the process and its stand-ins, so a busy machine changes no mark.

    Time asleep is counted apart, and never includes waiting for a core.
    """

    def __init__(self, pid: int, scratch: Path, policy: Policy) -> None:
        self.pid, self.scratch, self.policy = pid, scratch, policy
        self.helpers: list[Meter] = []
        self.cpu = self.slept = self.still = self.excused = 0.0
        self.looked, self.cpu_at_look = time.monotonic(), 0.0
        self.allow(60.0)

    def allow(self, step: float, steps: float = 1.0) -> None:
        """From now on one step may take `step` seconds, and all together `steps` times that."""
        self.step_budget, self.total_budget, self.total_start = step, step * steps, self.spent()

    def begin_step(self, share: float = 1.0) -> None:
        self.step_start, self.slept_before, self.share = self.used(), self.slept, share
        self.judge_start, self.still = time.thread_time(), 0.0

    def spent(self) -> float:
        return self.used() + self.slept

    def used(self) -> float:
        with contextlib.suppress(OSError, psutil.Error):  # once it is gone, its last reading stands
            if sys.platform == "linux":
                self.cpu = time.clock_gettime(~self.pid << 3 | 2)  # as clock_getcpuclockid gives
            else:
                self.cpu = sum(psutil.Process(self.pid).cpu_times()[:2])
        return sum(meter.cpu - meter.excused for meter in (self, *self.helpers))

    def watch(self, stalled: bool) -> None:
        if (now := time.monotonic()) - self.looked < TICK * 0.9:
            return
        self.looked, used = now, self.used()
        # Some systems call every process running, so a long time with no progress is sleep too.
        is_still = stalled and used - self.cpu_at_look < TICK / 100
        self.still, self.cpu_at_look = self.still + TICK if is_still else 0.0, used
        with contextlib.suppress(psutil.Error), (process := psutil.Process(self.pid)).oneshot():
            if stalled and process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE):
                self.slept += TICK
            if process.num_threads() > MAX_THREADS:
                raise OverLimit(f"It started more than {MAX_THREADS} threads.")
            if process.memory_info().rss > self.policy.memory_mb << 20:
                raise OverLimit("It ran out of memory.")
        if not self.disk_is_within_limit():
            raise OverLimit(f"It wrote more than {self.policy.disk_mb} MB or {MAX_FILES} files.")
        is_flood = time.thread_time() - self.judge_start > JUDGE_BUDGETS * self.step_budget
        if used - self.step_start > self.step_budget * self.share or is_flood:
            raise Stopped(f"It was still running after {self.step_budget:g} s. Does a loop end?")
        asleep = max(self.slept - self.slept_before, self.still)
        if asleep > max(SLEEP_ALLOWANCE, self.step_budget) * self.share:
            raise Stopped("It waited or slept for too long.")
        if used + self.slept - self.total_start > self.total_budget + SLEEP_ALLOWANCE:
            raise Stopped(f"It was too slow: it took more than {self.total_budget:g} s in all.")

    def disk_is_within_limit(self) -> bool:
        """Counts the scratch folder, and the files that are deleted but still open."""
        sizes: dict[int, int] = {}
        folders = [str(self.scratch)]
        try:
            while folders and len(sizes) <= MAX_FILES:
                with contextlib.suppress(FileNotFoundError), os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        sizes[entry.inode()] = entry.stat(follow_symlinks=False).st_size
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
        except OSError:  # a folder made unreadable, or nested out of reach
            return False
        with contextlib.suppress(OSError), os.scandir(f"/proc/{self.pid}/fd") as handles:
            for status in (handle.stat() for handle in handles):
                if status.st_nlink == 0:
                    sizes[status.st_ino] = status.st_size
        return len(sizes) <= MAX_FILES and sum(sizes.values()) <= self.policy.disk_mb << 20
