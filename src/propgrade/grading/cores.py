"""The CPU cores that this process may use."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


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


def cores_for_workers(jobs: int) -> list[set[int]]:
    """The cores to which each worker is tied. A worker and its sandbox take turns, and do so twice
    as fast on one core as across two. With cores to spare, no worker is tied.
    """
    if not hasattr(os, "sched_getaffinity") or jobs % len(os.sched_getaffinity(0)):
        return [set()] * jobs
    own = os.sched_getaffinity(0)
    return [{core} for core in own] * (jobs // len(own))
