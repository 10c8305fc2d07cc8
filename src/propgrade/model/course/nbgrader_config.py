"""`nbgrader_config.py`: the lines that we write, and the settings that people add to them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from propgrade.model import upgrade
from propgrade.model.course.times import zone_named
from propgrade.model.errors import Problem
from propgrade.model.files import write_file

FILE = "nbgrader_config.py"
STEPS = ("source", "release", "submitted", "autograded", "feedback")
USUAL_EXCHANGE = "/usr/local/share/nbgrader/exchange"
PLUGIN = "propgrade.record.nbgrader_plugin"
HOOKS = {
    "GenerateAssignment.exporter_class": f"{PLUGIN}.Build",
    "GenerateFeedback.exporter_class": f"{PLUGIN}.Feedback",
    "Autograde.exporter_class": f"{PLUGIN}.Grade",
    "Autograde.autograde_preprocessors": [],
    "HTMLExporter.preprocessors": [f"{PLUGIN}.EscapeNames"],
    "ExchangeFactory.release_feedback": f"{PLUGIN}.ReleaseFeedback",
}
HEAD = """\
# Hands nbgrader's grading, feedback and generating to propgrade. Add your own settings below
# these lines: `propgrade build` keeps them.
import os

c = get_config()  # noqa: F821
c.CourseDirectory.root = os.path.dirname(os.path.abspath(__file__))
c.CourseDirectory.course_id = c.CourseDirectory.get("course_id") or {name!r}
"""

# What propgrade does in nbgrader's place, so that nbgrader's settings for it would be ignored.
REPLACED = {
    "set `late` in course.yml": "LateSubmissionPlugin AssignLatePenalties",
    "set `limits` in course.yml": "Execute ExecutePreprocessor LimitOutput Propgrade",
    "name the assignment or student on the command line": """CourseDirectory.assignment_id
        CourseDirectory.student_id CourseDirectory.notebook_id""",
    "propgrade builds, grades and writes feedback itself": """Autograde GenerateAssignment
        GenerateFeedback BaseConverter ClearSolutions ClearHiddenTests ClearMarkScheme ClearOutput
        IncludeHeaderFooter LockCells OverwriteCells InstantiateTests IgnorePattern GetGrades""",
}
HARMLESS = ("Autograde.create_student", "Autograde.force", "GenerateAssignment.force")


def hook_lines() -> list[str]:
    return [f"c.{name} = {value!r}\n".replace("'", '"') for name, value in HOOKS.items()]


def generated(root: Path) -> bytes:
    return (HEAD.format(name=root.name) + "".join(hook_lines())).encode()


def write_config(root: Path) -> None:
    """Our lines come first."""
    file = root / FILE
    text = file.read_bytes() if file.exists() else b""
    if PLUGIN.encode() not in text:
        write_file(file, generated(root) + text)
    elif (upgraded := upgrade.nbgrader_config(text, hook_lines())) != text:
        write_file(file, upgraded)


def honoured_settings(root: Path) -> dict[str, Any]:
    """The fields of a `Course` that nbgrader's configuration decides, here and machine-wide."""
    from jupyter_core.paths import jupyter_config_path

    own, config = root / FILE, dict[str, Any]()
    for file in [*(Path(folder, FILE) for folder in reversed(jupyter_config_path())), own]:
        if os.access(file, os.R_OK) and file.read_bytes() != generated(root):
            sections = load(file)
            if file == own:
                refuse_ignored(root, sections)
            for name, section in sections.items():
                config[name] = config.get(name, {}) | section
    return course_fields(root, config)


def load(file: Path) -> dict[str, dict[str, Any]]:
    from traitlets.config.loader import PyFileConfigLoader

    try:
        config = PyFileConfigLoader(str(file)).load_config()
    except Exception as error:  # the file is a program, and may raise anything
        raise Problem(f"{file} cannot be read: {type(error).__name__}: {error}") from None
    return {name: dict(section) for name, section in config.items() if isinstance(section, dict)}


def refuse_ignored(root: Path, sections: Mapping[str, Mapping[str, Any]]) -> None:
    for section, settings in sections.items():
        for key, value in settings.items():
            name = f"{section}.{key}"
            if name in HARMLESS or HOOKS.get(name, object()) == value:
                continue
            for advice, names in REPLACED.items():
                if {section, name} & {*names.split()}:
                    raise Problem(f"{FILE}: c.{name} cannot be honoured; remove it: {advice}.")
            if name == "CourseDirectory.root" and (root / value).resolve() != root:
                raise Problem(f"{FILE}: c.{name} must be the folder of course.yml; remove it.")


def course_fields(root: Path, config: Mapping[str, Any]) -> dict[str, Any]:
    directory = config.get("CourseDirectory", {})
    db_url = directory.get("db_url") or "sqlite:///gradebook.db"
    scheme, _, file = db_url.partition(":///")
    excluded = directory.get("student_id_exclude", "")
    if not isinstance(excluded, str):
        raise Problem(f'{FILE}: write c.CourseDirectory.student_id_exclude as "ada,bob".')
    exchange = config.get("Exchange", {}).get("root", USUAL_EXCHANGE)
    fields = {
        "db_url": f"sqlite:///{root / file}" if scheme == "sqlite" else db_url,
        "directories": {step: directory.get(f"{step}_directory", step) for step in STEPS},
        "admits_anyone": config.get("Autograde", {}).get("create_student", True),
        "excluded_students": [name.strip() for name in excluded.split(",") if name.strip()],
        "exchange": root / exchange / (directory.get("course_id") or root.name),
        "exchange_zone": exchange_zone(config),
        "is_group_shared": directory.get("groupshared", False),
    }
    if "directory_structure" in directory:
        fields["structure"] = directory["directory_structure"]
    return fields


def exchange_zone(config: Mapping[str, Any]) -> str:
    """nbgrader also takes names that are no place's. The stamps then say enough themselves."""
    try:
        return zone_named(config.get("Exchange", {}).get("timezone", "UTC")).key
    except ValueError:
        return "UTC"
