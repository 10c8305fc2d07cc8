"""The library versions that a course allows, and where the oldest of them are installed."""

import importlib.metadata
from pathlib import Path

from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem

USUALLY_OLDEST = {"numpy": "2.0", "pandas": "2.2"}


def oldest_versions(course: Course) -> dict[str, str]:
    return USUALLY_OLDEST | course.settings.oldest_versions


def installed_version(package: str) -> str:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        raise Problem(
            f"course.yml: oldest_versions: {package} is not installed beside propgrade."
        ) from None


def older_folder(course: Course) -> Path:
    """It is named for its versions, so a change to them leaves it behind."""
    name = "_".join(f"{package}-{version}" for package, version in oldest_versions(course).items())
    return course.root / ".propgrade" / "versions" / name


def older_libraries(course: Course) -> str:
    """That folder, or "" until it is installed."""
    return str(folder) if (folder := older_folder(course)).is_dir() else ""
