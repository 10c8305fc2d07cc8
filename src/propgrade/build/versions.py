"""Installs the oldest library versions that a course allows, apart from the grader's own."""

import subprocess
import sys
import tempfile
from pathlib import Path

from propgrade.kit.versions import release_of
from propgrade.model.course.folders import Course
from propgrade.model.course.versions import installed_version, older_folder, oldest_versions
from propgrade.model.errors import Problem


def checked_oldest(course: Course) -> dict[str, str]:
    for package, oldest in (versions := oldest_versions(course)).items():
        if release_of(installed := installed_version(package)) < release_of(oldest):
            raise Problem(
                f"course.yml: oldest_versions: students need {package} {oldest}, but grading has "
                f"{installed}. Upgrade it, or allow that version."
            )
    return versions


def install_oldest(course: Course) -> None:
    """The folder appears whole, or not at all."""
    folder = older_folder(course)
    wanted = [f"{package}=={version}.*" for package, version in checked_oldest(course).items()]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        target = Path(scratch, "packages")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile"]
        options = ["--only-binary", ":all:", "--target", str(target)]
        run = subprocess.run([*pip, *options, *wanted], capture_output=True, text=True)
        if run.returncode:
            cause = run.stderr.strip().rpartition("\n")[2]
            raise Problem(
                f"pip could not install {' and '.join(wanted)}: {cause}\n"
                "Check the network. If this Python is too new for those versions, raise "
                "`oldest_versions` in course.yml. Until then, doubtful answers are held."
            )
        target.rename(folder)
