"""The settings of an otter master as a whole."""

from dataclasses import dataclass
from typing import Any

from propgrade.author.masters.master import Master, SavedCell
from propgrade.author.masters.otter_blocks import yaml_in
from propgrade.author.masters.otter_tests import amount
from propgrade.model.errors import Problem

SEED_GENERATORS = '__import__("numpy").random.seed({0}); __import__("random").seed({0})'
USED = {
    *("name", "config_file", "files", "autograder_files", "student_files", "seed", "tests"),
    *("generate", "show_question_points", "strip_solutions_from_all_cells"),
}
USED_IN_GENERATE = {"seed", "seed_variable", "points_possible"}
# These set up otter's own runs, and mean nothing for students or marks.
IDLE = {"run_tests", "init_cell", "suppress_no_tests_warning", "overwrite_requirements"}
ADVICE = {
    "requirements": "Install those libraries beside propgrade.",
    "environment": "Install those libraries beside propgrade.",
    "export_cell": "Students hand in the notebook itself.",
    "solutions_pdf": "`propgrade solutions` writes a page.",
    "plugins": "No plugin runs, so marks that one changed will differ.",
    "generate.score_threshold": "Students get their points, and not a pass or a fail.",
}


@dataclass
class Config:
    is_doctest: bool = True
    shows_points: bool = False
    strips_all_cells: bool = False
    seed_variable: str = ""
    student_seed: Any = None
    points_possible: float | None = None


def read_config(master: Master, cells: list[SavedCell]) -> Config:
    if not cells:
        return Config()
    cell, given = cells[0], dict[str, Any]()
    for each in cells:
        own = yaml_in(each, each.source)
        given = merged(merged(given, shared_defaults(master, each, own.get("config_file"))), own)
    generate, seed = section(given, "generate"), section(given, "seed")
    note_unused(master, cell, given)
    master.shared_files = listed(cell, given, "files")
    master.grader_files = listed(cell, given, "autograder_files")
    master.student_files = listed(cell, given, "student_files")
    variable = seed.get("variable") or generate.get("seed_variable")
    value = seed.get("autograder_value") if seed.get("variable") else generate.get("seed")
    if value is not None:
        master.seeding = f"{variable} = {value!r}" if variable else SEED_GENERATORS.format(value)
    return Config(
        is_doctest=bool(section(given, "tests").get("ok_format", True)),
        shows_points=bool(given.get("show_question_points")),
        strips_all_cells=bool(given.get("strip_solutions_from_all_cells")),
        seed_variable=str(seed.get("variable") or ""),
        student_seed=seed.get("student_value"),
        points_possible=amount(cell, generate.get("points_possible")),
    )


def section(given: dict[str, Any], key: str) -> dict[str, Any]:
    return given[key] if isinstance(given.get(key), dict) else {}


def merged(defaults: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    both = [key for key in own if section(defaults, key) and section(own, key)]
    return defaults | own | {key: defaults[key] | own[key] for key in both}


def shared_defaults(master: Master, cell: SavedCell, name: object) -> dict[str, Any]:
    """It is looked for beside the master too, where `import` puts one from another folder."""
    if not name:
        return {}
    for path in str(name), str(name).rpartition("/")[2]:
        if (file := master.file.parent / path).is_file():
            master.config_files.append(path)
            return yaml_in(cell, file.read_text("utf-8-sig", "replace"))
    raise Problem(f"{cell.place}: its `config_file`, {name}, is missing.")


def listed(cell: SavedCell, given: dict[str, Any], key: str) -> list[str]:
    names = given.get(key) or []
    if not isinstance(names, list):
        raise Problem(f"{cell.place}: `{key}` must be a list.")
    return [str(name) for name in names]


def note_unused(master: Master, cell: SavedCell, given: dict[str, Any]) -> None:
    generate = section(given, "generate")
    unused = [str(key) for key in given if given[key] and key not in USED | IDLE]
    unused += [f"generate.{k}" for k in generate if generate[k] and k not in USED_IN_GENERATE]
    for key in (key for key in unused if key in ADVICE):
        master.note(cell, f"`{key}` is not used. {ADVICE[key]}")
    if others := [f"`{key}`" for key in unused if key not in ADVICE]:
        master.note(cell, f"these settings are not used: {', '.join(others)}.")
