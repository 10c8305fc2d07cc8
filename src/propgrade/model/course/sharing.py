"""nbgrader's `groupshared`: every instructor in the course's Unix group can write."""

import os
import stat
from pathlib import Path

from propgrade.model.course.folders import Course

GROUP_FOLDER, GROUP_FILE = 0o2770, 0o660


def share(course: Course) -> None:
    """What this process makes from now on is the group's, and so is what we made before."""
    if not course.is_group_shared:
        return
    os.umask(os.umask(0o077) & ~0o070)
    state = course.root / ".propgrade"
    if state.exists() and state.stat().st_mode & GROUP_FOLDER == GROUP_FOLDER:
        return
    made = [*course.directories.values(), "cases", "practice", "superseded"]
    for top in [course.root / name for name in made]:
        for path in [top, *top.rglob("*")]:
            open_to_group(path)
    # The state's folder comes last, since it is the sign that all this has been done.
    for path in [course.root, *filter(None, [course.db_file]), *state.rglob("*"), state]:
        open_to_group(path)


def open_to_group(path: Path) -> None:
    """Only an owner can, and a link is never followed."""
    if path.exists() and not path.is_symlink() and (about := path.stat()).st_uid == os.geteuid():
        path.chmod(stat.S_IMODE(about.st_mode) | (GROUP_FOLDER if path.is_dir() else GROUP_FILE))
