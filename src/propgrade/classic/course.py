"""An ordinary nbgrader course, read through its own configuration."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from propgrade.course.folders import Course
from propgrade.course.nbgrader_config import course_fields
from propgrade.course.settings import AssignmentSettings, Settings, read_limits
from propgrade.errors import Problem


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
        self,
        assignment: str,
        student: str,
        late: timedelta,
        score: float,
        points: float,
        grace_days: int = 0,
    ) -> float:
        asked = self.late_plugin.late_submission_penalty(student, score, late.total_seconds())
        return float(min(max(asked or 0, 0), score))


def is_classic_course(root: Path) -> bool:
    signs = ("nbgrader_config.py", "gradebook.db")
    return not (root / "course.yml").exists() and any((root / name).exists() for name in signs)


def classic_course(config: Any = None) -> ClassicCourse:
    """The course of this configuration, or the one that nbgrader finds from the working folder."""
    from nbgrader.apps import AutogradeApp
    from nbgrader.converters import Autograde
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.preprocessors import AssignLatePenalties, Execute

    from propgrade.gradebook.database import Database

    app = AutogradeApp()
    if config is None:
        app.load_config_file()
    else:
        app.update_config(config)
    directory = CourseDirectory(parent=app)
    autograde = Autograde(coursedir=directory, parent=app)
    lateness = AssignLatePenalties(parent=autograde)
    timeout = Execute(parent=autograde).timeout
    root = Path(directory.root).resolve()
    fields = course_fields(root, app.config)
    limits = read_limits({**app.config.get("Propgrade", {})}, "nbgrader_config.py: c.Propgrade")
    course = ClassicCourse(
        root,
        Settings.model_construct(
            seed=0, assignments=[], limits=limits, timezone=fields["exchange_zone"]
        ),
        **fields,
        cell_seconds=timeout if timeout and timeout > 0 else 3600,
        ignore=list(directory.ignore),
        exclude_overwriting=dict(autograde.exclude_overwriting),
        late_plugin=lateness.plugin_class(parent=lateness),
    )
    if course.db_file and not course.db_file.exists():
        raise Problem("This nbgrader course has no gradebook. Run `nbgrader generate_assignment`.")
    for name in Database(course, writes=False).assignments():
        course.settings.assignments.append(AssignmentSettings.model_construct(id=name))
    return course
