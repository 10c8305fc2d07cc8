"""Confines the calling process. It uses only what Linux 5.15 has, on every kernel."""

import contextlib
import ctypes
import errno
import os
import resource
import signal
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from propgrade.sandbox.policy import NOBODY, Policy, readable_paths

PR_SET_PDEATHSIG = 1
CLONE_THREAD = 0x10000

# Landlock's first set of rights, by bit.
WRITE_FILE, READ_FILE, READ_DIR = 1 << 1, 1 << 2, 1 << 3
EVERYTHING = (1 << 13) - 1
READ = READ_FILE | READ_DIR
EDIT = WRITE_FILE | 1 << 4 | 1 << 5 | 1 << 7 | 1 << 8  # and remove or make a folder or a file

# Whatever is not here fails with EPERM: sockets, signals to anyone, tracing, new processes and
# programs, links, changes of mode, owner or time, truncation by name, and shared memory.
SYSTEM_CALLS = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 ftruncate
    fsync fdatasync sendto recvfrom poll ppoll select pselect6
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise futex futex_waitv membarrier
    rseq set_robust_list set_tid_address sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid getrlimit getrandom uname sysinfo
    exit exit_group
"""


class Isolation:
    """Prepared once in the fork server, and entered by each child."""

    def __init__(self, policy: Policy, scratch_root: Path) -> None:
        self.policy = policy
        self.filter: Any = None
        if policy.confinement == "landlock":
            self.reading = ruleset(READ, READ, [*readable_paths(policy.secrets), scratch_root])
            self.filter = system_call_filter()
        elif policy.confinement == "user":
            with contextlib.suppress(Exception):  # such a container may lack seccomp too
                self.filter = system_call_filter()

    def enter(self, scratch: Path) -> None:
        if self.policy.confinement == "user":
            os.setgroups([])
            os.setgid(NOBODY)
            os.setuid(NOBODY)
            resource.setrlimit(resource.RLIMIT_NPROC, (256, 256))
        self.limit()
        if self.policy.confinement == "landlock":
            from py_landlock.landlock_sys import restrict_self
            from py_landlock.prctl import set_no_new_privs

            writing = ruleset(EVERYTHING & ~READ, EDIT, [scratch, Path(os.devnull)])
            set_no_new_privs()
            for rules in (self.reading, writing):
                restrict_self(rules, None)
                os.close(rules)
            drop_capabilities()
            self.filter.load()
        elif self.filter:
            with contextlib.suppress(OSError):
                self.filter.load()

    def limit(self) -> None:
        limits = {
            resource.RLIMIT_FSIZE: self.policy.disk_mb << 20,
            resource.RLIMIT_NOFILE: 128,
            resource.RLIMIT_CORE: 0,
        }
        if sys.platform == "linux":
            limits[resource.RLIMIT_AS] = self.policy.memory_mb << 20
            ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        for kind, most in limits.items():
            with contextlib.suppress(ValueError):  # the grader's own limit is already lower
                resource.setrlimit(kind, (most, most))


def ruleset(handled: int, allowed: int, paths: Iterable[Path]) -> Any:
    from py_landlock.landlock_sys import PathBeneathAttr, RulesetAttr, add_rule, create_ruleset

    rules = create_ruleset(RulesetAttr(handled_access_fs=handled))
    for path in paths:
        rights = allowed if path.is_dir() else allowed & (READ_FILE | WRITE_FILE)
        handle = os.open(path, os.O_PATH)
        add_rule(rules, PathBeneathAttr(allowed_access=rights, parent_fd=handle))
        os.close(handle)
    return rules


def system_call_filter() -> Any:
    import fcntl

    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.ERRNO(errno.ENOSYS))

    def allow(name: str, *conditions: Any) -> None:
        with contextlib.suppress(ValueError):  # some CPUs lack old calls, some libraries new ones
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
                rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in SYSTEM_CALLS.split():
        allow(name)
    # Early Landlock does not guard truncation, so O_TRUNC must come with a request to write.
    for name, flags in ("open", 1), ("openat", 2):
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY))
        for mode in os.O_WRONLY, os.O_RDWR:
            allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    # The other commands include F_SETOWN, which sends signals, and locks.
    for command in "DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL":
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, getattr(fcntl, f"F_{command}")))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0))
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # libc then falls back to clone
    rules.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl")
    return rules


def drop_capabilities() -> None:
    version_3_for_this_process = (ctypes.c_uint32 * 2)(0x20080522, 0)
    if ctypes.CDLL(None).capset(version_3_for_this_process, (ctypes.c_uint32 * 6)()):
        raise OSError("cannot drop capabilities")
