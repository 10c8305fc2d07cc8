"""Keeps bundles on disk, and tells without importing any grader whether one is up to date."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

from propgrade.model.bundle.contents import Bundle, ClassicBundle
from propgrade.model.course.folders import Course
from propgrade.model.course.versions import older_libraries
from propgrade.model.files import digest, write_file
from propgrade.model.home import ENGINE

# These decide no mark. Any other part is in the engine's digest, so a new or moved one is too.
NOT_DECIDING = ("record", "lms", "pages", "cli", "demo", "starter", "bundled")
DECIDING_SETTINGS = {"seed", "limits", "libraries", "near_miss_percent", "oldest_versions"}


def deciding_files() -> list[Path]:
    folders = (p for p in ENGINE.iterdir() if p.name not in NOT_DECIDING)
    return sorted([*ENGINE.glob("*.py"), *(file for p in folders for file in p.rglob("*.py"))])


@cache
def engine_digest() -> str:
    """Of the code that decides a mark."""
    return digest(*(file.read_bytes() for file in deciding_files()))


def course_digest(course: Course, assignment: str, sources: Iterable[str]) -> str:
    """Of all in the course that decides a mark. It is stored, so a setting that is left at its
    default does not count, and neither does the engine."""
    files = [course.root / name for name in sorted(sources)]
    files += sorted((course.root / "cases" / assignment).glob("*.cases"))
    contents = [file.read_bytes() if file.exists() else None for file in files]
    settings = course.settings.model_dump(include=DECIDING_SETTINGS, exclude_defaults=True)
    return digest(msgspec.json.encode(settings, order="sorted"), *contents)


def pack(bundle: Bundle | ClassicBundle) -> bytes:
    return msgspec.msgpack.encode(bundle)


def bundle_file(course: Course, assignment: str) -> Path:
    return course.root / ".propgrade" / f"{assignment}.bundle"


def store(course: Course, bundle: Bundle) -> None:
    bundle.engine = engine_digest()
    bundle.digest = digest(pack(bundle))
    bundle.inputs = course_digest(course, bundle.assignment, bundle.files)
    write_file(bundle_file(course, bundle.assignment), pack(bundle))


def stored_bundle(course: Course, assignment: str) -> Bundle | None:
    try:
        return msgspec.msgpack.decode(bundle_file(course, assignment).read_bytes(), type=Bundle)
    except (FileNotFoundError, msgspec.MsgspecError):
        return None


def current_bundle(course: Course, assignment: str) -> Bundle | None:
    bundle = stored_bundle(course, assignment)
    if not bundle or bundle.engine != engine_digest():
        return None
    if bundle.older_libraries != older_libraries(course):
        return None
    if bundle.releases_url != course.settings.releases_url:
        return None
    if any((course.root / name).exists() for name in bundle.awaited):
        return None
    made = [
        course.folder(step, assignment) / name
        for step, files in (("source", bundle.graders_files), ("release", bundle.handout))
        for name in (f"{assignment}.ipynb", *files, *bundle.stub_files)
    ]
    is_current = bundle.inputs == course_digest(course, assignment, bundle.files)
    return bundle if is_current and all(map(Path.exists, made)) else None
