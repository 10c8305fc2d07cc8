"""Opens an ordinary nbgrader course, whose assignments are listed in its gradebook."""

from pathlib import Path
from typing import Any

from propgrade.model.course.classic import ClassicCourse
from propgrade.model.course.nbgrader_config import course_fields
from propgrade.model.course.settings import AssignmentSettings, Settings, read_limits
from propgrade.model.errors import Problem
from propgrade.record.gradebook.database import Database


def classic_course(config: Any = None) -> ClassicCourse:
    """The course of this configuration, or the one that nbgrader finds from the working folder."""
    from nbgrader.apps import AutogradeApp
    from nbgrader.converters import Autograde
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.preprocessors import AssignLatePenalties, Execute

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
