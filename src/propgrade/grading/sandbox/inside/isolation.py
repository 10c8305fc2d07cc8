"""Confines the calling process. It needs only what Linux 5.15 has."""

import contextlib
import ctypes
import errno
import fcntl
import os
import resource
import signal
import socket
import sys
import termios
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from propgrade.model.policy import NOBODY, Policy, listable_paths, readable_paths

LIBC = ctypes.CDLL(None)
PR_SET_PDEATHSIG = 1
CLONE_THREAD = 0x10000
MAX_OPEN_FILES = 128

# Landlock's rights, by bit. MOVE, between folders, came with its second version.
WRITE_FILE, READ_FILE, READ_DIR, MOVE = 1 << 1, 1 << 2, 1 << 3, 1 << 13
FIRST_VERSION = (1 << 13) - 1
READ = READ_FILE | READ_DIR
EDIT = WRITE_FILE | 1 << 4 | 1 << 5 | 1 << 7 | 1 << 8  # and remove or make a folder or a file

# What libraries read to learn of the machine, and of their own process and no other.
PROCESS_FILES = (
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat"),
    *("/proc/self/maps", "/proc/self/stat", "/proc/self/statm", "/proc/self/status"),
)

# Whatever is not here fails with EPERM: the network, signals to anyone, tracing, new processes and
# programs, links, changes of mode, owner or time, truncation by name, and shared memory.
SYSTEM_CALLS = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 ftruncate
    fsync fdatasync msync flock fadvise64 sendfile copy_file_range
    sendto recvfrom getsockname poll ppoll select pselect6
    pipe pipe2 eventfd2 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask statfs fstatfs
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise futex futex_waitv membarrier
    rseq set_robust_list set_tid_address sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid getrlimit getrandom uname sysinfo
    exit exit_group
"""
# The others include F_SETOWN and F_SETLEASE, which send signals.
FILE_COMMANDS = "DUPFD DUPFD_CLOEXEC GETFD SETFD GETFL SETFL GETLK SETLK SETLKW"


class Isolation:
    """Prepared once in the fork server, and entered by each child.

    A child gets what both of two Landlock layers allow. The first lists the libraries, which takes
    long, so it is shared. The second narrows the scratch folders and /proc to the child's own.
    """

    def __init__(self, policy: Policy, scratch_root: Path, also_readable: list[Path]) -> None:
        self.policy = policy
        self.filter: Any = None
        if policy.confinement == "landlock":
            from py_landlock.landlock_sys import get_abi_version

            self.move = MOVE if get_abi_version() > 1 else 0
            libraries = [*readable_paths(policy.secrets), *also_readable]
            if policy.first_library:
                libraries.append(Path(policy.first_library))
            self.shared = ruleset(READ | self.move)
            allow(self.shared, READ, [*libraries, "/proc"])
            allow(self.shared, READ_DIR, listable_paths(policy.secrets))
            allow(self.shared, READ | self.move, [scratch_root])
            self.outer = {str(outermost(path, scratch_root)) for path in libraries}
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
        if self.policy.confinement == "landlock":
            self.restrict_files(scratch)
            drop_capabilities()
        self.limit()
        if self.policy.confinement == "landlock":
            self.filter.load()
        elif self.filter:
            with contextlib.suppress(OSError):
                self.filter.load()

    def restrict_files(self, scratch: Path) -> None:
        from py_landlock.landlock_sys import restrict_self
        from py_landlock.prctl import set_no_new_privs

        own = ruleset(FIRST_VERSION | self.move)
        for path in PROCESS_FILES:  # a rule in /proc lasts only while its file is held open
            with contextlib.suppress(OSError):
                handle = os.open(path, os.O_PATH)
                fcntl.fcntl(handle, fcntl.F_DUPFD, MAX_OPEN_FILES)
                os.close(handle)
                allow(own, READ, [path])
        allow(own, READ, self.outer)
        allow(own, READ | EDIT | self.move, [scratch, os.devnull])
        set_no_new_privs()
        for rules in self.shared, own:
            restrict_self(rules, None)
            os.close(rules)

    def limit(self) -> None:
        limits = {
            resource.RLIMIT_FSIZE: self.policy.disk_mb << 20,
            resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
            resource.RLIMIT_CORE: 0,
        }
        if sys.platform == "linux":
            limits[resource.RLIMIT_DATA] = self.policy.memory_mb << 20
            limits[resource.RLIMIT_AS] = (self.policy.memory_mb + 4096) << 20  # with libraries
            LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        for kind, most in limits.items():
            with contextlib.suppress(ValueError):  # the grader's own limit is already lower
                resource.setrlimit(kind, (most, most))


def outermost(path: Path, scratch_root: Path) -> Path:
    """The largest folder around a path that does not hold the scratch folders."""
    around = [*reversed(path.parents), path]
    return next((folder for folder in around if not scratch_root.is_relative_to(folder)), path)


def ruleset(handled: int) -> Any:
    from py_landlock.landlock_sys import RulesetAttr, create_ruleset

    return create_ruleset(RulesetAttr(handled_access_fs=handled))


def allow(rules: Any, rights: int, paths: Iterable[Path | str]) -> None:
    from py_landlock.landlock_sys import PathBeneathAttr, add_rule

    for path in paths:
        allowed = rights if os.path.isdir(path) else rights & (READ_FILE | WRITE_FILE)
        handle = os.open(path, os.O_PATH)
        add_rule(rules, PathBeneathAttr(allowed_access=allowed, parent_fd=handle))
        os.close(handle)


def system_call_filter() -> Any:
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    rules.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.ERRNO(errno.ENOSYS))

    def permit(name: str, *conditions: Any) -> None:
        with contextlib.suppress(ValueError):  # some CPUs lack old calls, some libraries new ones
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
                rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in SYSTEM_CALLS.split():
        permit(name)
    # Early Landlock does not guard truncation, so O_TRUNC must come with a request to write.
    for name, flags in ("open", 1), ("openat", 2):
        permit(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, os.O_RDONLY))
        for mode in os.O_WRONLY, os.O_RDWR:
            permit(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    for command in FILE_COMMANDS.split():
        permit("fcntl", seccomp.Arg(1, seccomp.EQ, getattr(fcntl, f"F_{command}")))
    for request in termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX:
        permit("ioctl", seccomp.Arg(1, seccomp.EQ, request))
    # A pair of stream sockets, as asyncio needs, can reach nothing but each other.
    is_local = seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX)
    permit("socketpair", is_local, seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM))
    permit("prlimit64", seccomp.Arg(0, seccomp.EQ, 0))
    permit("clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # libc then falls back to clone
    for name in "listxattr", "llistxattr", "flistxattr":  # so that a copy goes on without
        rules.add_rule(seccomp.ERRNO(errno.ENOTSUP), name)
    return rules


def drop_capabilities() -> None:
    version_3_for_this_process = (ctypes.c_uint32 * 2)(0x20080522, 0)
    if LIBC.capset(version_3_for_this_process, (ctypes.c_uint32 * 6)()):
        raise OSError("cannot drop capabilities")
