"""Keeps bundles on disk, and tells without importing any grader whether one is up to date."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

from propgrade.model.bundle.contents import Bundle, ClassicBundle
from propgrade.model.course.folders import Course
from propgrade.model.files import digest, write_file
from propgrade.model.home import ENGINE

DECIDING = ("model", "kit", "author", "grading", "build")


@cache
def engine_digest() -> str:
    """Of the code that decides a mark."""
    return digest(*(f.read_bytes() for p in DECIDING for f in sorted((ENGINE / p).rglob("*.py"))))


def inputs_digest(course: Course, assignment: str, sources: Iterable[str]) -> str:
    files = [course.root / name for name in sources]
    files += sorted((course.root / "cases" / assignment).glob("*.cases"))
    contents = [file.read_bytes() if file.exists() else None for file in files]
    settings = course.settings
    policy = settings.limits, settings.libraries, settings.near_miss_percent
    return digest(engine_digest(), settings.seed, policy, *contents)


def pack(bundle: Bundle | ClassicBundle) -> bytes:
    return msgspec.msgpack.encode(bundle)


def bundle_file(course: Course, assignment: str) -> Path:
    return course.root / ".propgrade" / f"{assignment}.bundle"


def store(course: Course, bundle: Bundle) -> None:
    bundle.digest = digest(engine_digest(), pack(bundle))
    bundle.inputs = inputs_digest(course, bundle.assignment, bundle.files)
    write_file(bundle_file(course, bundle.assignment), pack(bundle))


def stored_bundle(course: Course, assignment: str) -> Bundle | None:
    try:
        return msgspec.msgpack.decode(bundle_file(course, assignment).read_bytes(), type=Bundle)
    except (FileNotFoundError, msgspec.MsgspecError):
        return None


def current_bundle(course: Course, assignment: str) -> Bundle | None:
    if not (bundle := stored_bundle(course, assignment)):
        return None
    made = [
        course.folder(step, assignment) / name
        for step in ("source", "release")
        for name in (f"{assignment}.ipynb", bundle.support_file, *bundle.shipped)
    ]
    is_current = bundle.inputs == inputs_digest(course, assignment, bundle.files)
    return bundle if is_current and all(map(Path.exists, made)) else None
