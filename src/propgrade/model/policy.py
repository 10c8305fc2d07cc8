"""What a student's process may use. It is decided outside, and applied by `isolation`."""

import mimetypes
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

import msgspec

from propgrade.model.home import BUNDLED, ENGINE

# "landlock" is full confinement. "user" only switches to an unprivileged user, for containers
# without Landlock. "none" keeps the separate process and the limits.
Confinement = Literal["landlock", "user", "none"]

NOBODY = 65534
OUT_OF_MEMORY = 86  # a child's exit status

SYSTEM_PATHS = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/localtime", "/dev/null", "/dev/urandom"),
    *("/etc/os-release", "/sys/devices/system/cpu", "/sys/fs/cgroup/cpu.max"),
    *("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"),
    *mimetypes.knownfiles,
)


class Policy(msgspec.Struct, frozen=True):
    confinement: Confinement
    secrets: tuple[str, ...] = ()  # unreadable even where they lie under a library folder
    memory_mb: int = 2048
    disk_mb: int = 256
    first_library: str = ""  # a folder of packages that take the place of the installed ones


def library_paths() -> list[str]:
    """The folders of installed packages, and the engine's own: never a course's."""
    return [*filter(is_library_path, sys.path), str(ENGINE.parent)]


def is_library_path(path: str) -> bool:
    return path.endswith(("site-packages", "dist-packages"))


def readable_paths(secrets: Iterable[str]) -> list[Path]:
    """Python's and the system's libraries, less the secrets and every copy of propgrade."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    installed = [
        *(prefix / part for prefix in prefixes for part in ("lib", "lib64")),
        *(
            Path(sysconfig.get_path(part))
            for part in ("stdlib", "platstdlib", "purelib", "platlib")
        ),
        *(Path(path) for path in sys.path if is_library_path(path)),
        *map(Path, SYSTEM_PATHS),
    ]
    # Such a folder may be anywhere and hold anything, so only its libraries are opened.
    for folder in os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep):
        installed += Path(folder).glob("*.so*") if os.path.isabs(folder) else ()
    copies = [copy for path in installed for copy in path.glob("python3*/*-packages/propgrade")]
    hidden = [path.resolve() for path in (*map(Path, secrets), BUNDLED, ENGINE, *copies)]
    return [part for path in {p.resolve() for p in installed} for part in around(path, hidden)]


def listable_paths(secrets: Iterable[str]) -> list[Path]:
    """Python finds packages by listing these. Listing reaches all the way down, so it is allowed
    where that shows propgrade's file names, but not where it would show a course's."""
    folders = {Path(path).resolve() for path in sys.path if is_library_path(path)}
    hidden = [Path(secret).resolve() for secret in secrets]
    return [f for f in folders if f.is_dir() and not any(s.is_relative_to(f) for s in hidden)]


def around(path: Path, hidden: list[Path]) -> Iterator[Path]:
    """The largest parts of a tree that hold nothing hidden: Landlock can only allow."""
    if path in hidden or path.is_symlink() or not path.exists():
        return
    if any(secret.is_relative_to(path) for secret in hidden):
        for child in path.iterdir():
            yield from around(child, hidden)
    else:
        yield path
