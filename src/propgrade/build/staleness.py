"""Tells, without importing any grader, whether an assignment's build is up to date."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

from propgrade.course.folders import Course
from propgrade.course.plan import Plan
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


def plan_file(course: Course, assignment: str) -> Path:
    return course.state(f"{assignment}.plan")


def stored_plan(course: Course, assignment: str) -> Plan | None:
    try:
        return msgspec.msgpack.decode(plan_file(course, assignment).read_bytes(), type=Plan)
    except (FileNotFoundError, msgspec.MsgspecError):
        return None


def current_plan(course: Course, assignment: str) -> Plan | None:
    if not (plan := stored_plan(course, assignment)):
        return None
    made = [
        course.folder(step, assignment) / name
        for step in ("source", "release")
        for name in (f"{assignment}.ipynb", plan.support_file)
    ]
    is_current = plan.digest == inputs_digest(course, assignment, plan.sources)
    return plan if is_current and all(map(Path.exists, made)) else None
