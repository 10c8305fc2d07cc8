"""Measures a student's process from outside, and stops it at a limit."""

import contextlib
import os
import time
from pathlib import Path

import psutil

from propgrade.kit.trial import Stopped

TICK = 0.02  # seconds between looks
MAX_THREADS = 64
MAX_FILES = 2000
TOTAL_BUDGETS = 10  # what all calls to one exercise may take together
SLEEP_ALLOWANCE = 5.0  # seconds that one step may sleep, or its CPU budget if that is more


class Meter:
    """Budgets are CPU time, so a busy machine changes no mark.

    The clock counts the process, its stand-ins, and the judge's time in serving it. Time asleep
    is counted apart, and never includes waiting for a core.
    """

    def __init__(self, pid: int, scratch: Path, disk_mb: int) -> None:
        self.process = psutil.Process(pid)
        self.scratch, self.disk_mb = scratch, disk_mb
        self.helpers: list[Meter] = []
        self.started = time.thread_time()
        self.cpu = self.used = self.slept = 0.0
        self.looked = time.monotonic()
        self.allow(60.0)

    def allow(self, step: float, steps: float = 1.0) -> None:
        """From now on one step may take `step` seconds, and all together `steps` times that."""
        self.read_clock()
        self.step_budget, self.total_budget = step, step * steps
        self.total_start = self.used + self.slept
        self.begin_step()

    def begin_step(self) -> None:
        if time.monotonic() - self.looked > TICK:  # the judge's own work is not part of the step
            self.read_clock()
        self.step_start, self.slept_before = self.used, self.slept

    def spent(self) -> float:
        return self.read_clock() + self.slept

    def read_clock(self) -> float:
        with contextlib.suppress(psutil.Error):
            self.cpu = sum(self.process.cpu_times()[:2])
        helpers = sum(helper.cpu for helper in self.helpers)
        self.used = self.cpu + helpers + time.thread_time() - self.started
        return self.used

    def watch(self, stalled: bool) -> None:
        now = time.monotonic()
        if now - self.looked < TICK * 0.9:
            return
        self.looked = now
        with contextlib.suppress(psutil.Error), self.process.oneshot():
            self.read_clock()
            if stalled and self.process.status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE):
                self.slept += TICK
            if self.process.num_threads() > MAX_THREADS:
                raise Stopped(f"It started more than {MAX_THREADS} threads.")
        if self.used - self.step_start > self.step_budget:
            raise Stopped(f"It was still running after {self.step_budget:g} s. Does a loop end?")
        if self.slept - self.slept_before > max(SLEEP_ALLOWANCE, self.step_budget):
            raise Stopped("It waited or slept for too long.")
        if self.used + self.slept - self.total_start > self.total_budget + SLEEP_ALLOWANCE:
            raise Stopped(f"It was too slow: it took more than {self.total_budget:g} s in all.")
        if not self.disk_is_within_limit():
            raise Stopped(f"It wrote more than {self.disk_mb} MB or {MAX_FILES} files.")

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
        with contextlib.suppress(OSError), os.scandir(f"/proc/{self.process.pid}/fd") as handles:
            for status in (handle.stat() for handle in handles):
                if status.st_nlink == 0:
                    sizes[status.st_ino] = status.st_size
        return len(sizes) <= MAX_FILES and sum(sizes.values()) <= self.disk_mb << 20
