"""Tells, without importing any grader, whether an assignment's build is up to date."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

from propgrade.bundle.contents import Bundle
from propgrade.course.folders import Course
from propgrade.files import digest
from propgrade.home import ENGINE


@cache
def engine_digest() -> str:
    """Of the code that decides a mark."""
    parts = ("author", "build", "confine", "judge", "kit")
    return digest(*(f.read_bytes() for p in parts for f in sorted((ENGINE / p).glob("*.py"))))


def inputs_digest(course: Course, assignment: str, sources: Iterable[str]) -> str:
    files = [course.root / name for name in sources]
    files += sorted((course.root / "cases" / assignment).glob("*.cases"))
    contents = [file.read_bytes() if file.exists() else None for file in files]
    return digest(engine_digest(), course.settings.seed, course.settings.limits, *contents)


def bundle_file(course: Course, assignment: str) -> Path:
    return course.state(f"{assignment}.bundle")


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
        for name in (f"{assignment}.ipynb", bundle.support_file)
    ]
    is_current = bundle.digest == inputs_digest(course, assignment, bundle.sources)
    return bundle if is_current and all(map(Path.exists, made)) else None
