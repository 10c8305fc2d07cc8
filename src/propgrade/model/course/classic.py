"""An ordinary nbgrader course, read through its own configuration."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from propgrade.model.course.folders import Course


@dataclass(kw_only=True)
class ClassicCourse(Course):
    cell_seconds: float
    ignore: list[str]
    exclude_overwriting: dict[str, list[str]]
    late_plugin: Any

    def title(self, assignment: str) -> str:
        return assignment

    def deadline(self, assignment: str, due: datetime | None) -> datetime | None:
        return due

    def extension(self, in_gradebook: timedelta) -> timedelta:
        return in_gradebook

    def penalty(
        self, assignment: str, student: str, late: timedelta, days: int, score: float, points: float
    ) -> float:
        asked = self.late_plugin.late_submission_penalty(student, score, late.total_seconds())
        return float(min(max(asked or 0, 0), score))


def is_classic_course(root: Path) -> bool:
    signs = ("nbgrader_config.py", "gradebook.db")
    return not (root / "course.yml").exists() and any((root / name).exists() for name in signs)
