"""An ordinary nbgrader course, read through its own configuration and gradebook."""

import os
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from propgrade.course.folders import STEPS, Course
from propgrade.course.settings import AssignmentSettings, Settings
from propgrade.errors import Problem


@dataclass
class NbgraderSettings:
    """What the course's own configuration says about grading."""

    cell_seconds: float
    ignore: list[str]
    exclude_overwriting: dict[str, list[str]]
    excluded_students: list[str]
    create_student: bool
    late_plugin: Any

    def penalty(self, student: str, score: float, late: timedelta) -> float:
        asked = self.late_plugin.late_submission_penalty(student, score, late.total_seconds())
        return float(min(max(asked or 0, 0), score))


def is_plain_course(root: Path) -> bool:
    signs = ("nbgrader_config.py", "gradebook.db")
    return not (root / "course.yml").exists() and any((root / name).exists() for name in signs)


def plain_course() -> Course:
    """The course that `nbgrader autograde` would grade from the working folder."""
    from nbgrader.api import Gradebook
    from nbgrader.apps import AutogradeApp
    from nbgrader.converters import Autograde
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.preprocessors import AssignLatePenalties, Execute

    app = AutogradeApp()
    app.load_config_file()
    directory = CourseDirectory(parent=app)
    autograde = Autograde(coursedir=directory, parent=app)
    lateness = AssignLatePenalties(parent=autograde)
    timeout = Execute(parent=autograde).timeout
    root = Path(directory.root).resolve()
    scheme, _, file = directory.db_url.partition(":///")
    if scheme == "sqlite" and not os.path.exists(root / file):
        raise Problem("This nbgrader course has no gradebook. Run `nbgrader generate_assignment`.")
    db_url = f"sqlite:///{root / file}" if scheme == "sqlite" else directory.db_url
    with Gradebook(db_url) as gradebook:
        names = [assignment.name for assignment in gradebook.assignments]
    assignments = [AssignmentSettings.model_construct(id=name) for name in names]
    return Course(
        root,
        Settings.model_construct(seed=0, assignments=assignments),
        db_url,
        directories={step: getattr(directory, f"{step}_directory") for step in STEPS},
        structure=directory.directory_structure,
        nbgrader=NbgraderSettings(
            cell_seconds=timeout if timeout and timeout > 0 else 3600,
            ignore=list(directory.ignore),
            exclude_overwriting=dict(autograde.exclude_overwriting),
            excluded_students=directory.student_id_exclude.split(","),
            create_student=autograde.create_student,
            late_plugin=lateness.plugin_class(parent=lateness),
        ),
    )
