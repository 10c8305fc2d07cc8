"""Builds one assignment. Nothing is replaced until everything has been made and checked."""

import ast
import math
import pkgutil
from contextlib import AbstractContextManager, nullcontext

from propgrade.author.exercise import Exercise
from propgrade.author.loading import Graders, files_used, graders_files, load_graders
from propgrade.author.masters.master import Master
from propgrade.build.calibrate import calibrate
from propgrade.build.cases import LawCases, stored_cases
from propgrade.build.checks.choosing import choose_checks
from propgrade.build.fetching import add_fetching
from propgrade.build.folders import handout_files, replace_built_folder
from propgrade.build.leaks import refuse_leaks
from propgrade.build.lesson import Lesson, read_lesson
from propgrade.build.masters.files import Files, files_needed
from propgrade.build.masters.trial import try_test_cells
from propgrade.build.reference_runner import ReferenceRunner
from propgrade.build.rehearsal import Rehearsal, rehearse, working_libraries
from propgrade.build.rules import check_rules
from propgrade.build.shipping import shipped_files
from propgrade.build.stub_files import stub_files
from propgrade.build.support import lesson_calls_source, masters_support, support_source
from propgrade.build.versions import checked_oldest
from propgrade.grading.sandbox.codec import LIBRARY_MARKS
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.suite import GraderFault
from propgrade.grading.test_cells.steps import DRAWING, libraries_to_preload
from propgrade.kit.imports import modules_imported
from propgrade.model.bundle.contents import HEADROOM, Bundle
from propgrade.model.bundle.notebooks import CellJson, notebook_bytes, notebook_cell, saved_output
from propgrade.model.bundle.store import store
from propgrade.model.cell_ids import exercise_of
from propgrade.model.course.folders import Course
from propgrade.model.course.versions import older_libraries
from propgrade.model.errors import Problem

IMPORTS = {"pandas": "import pandas as pd", "torch": "import torch"}
FIRST_FIGURE = "propgrade.grading.sandbox.inside.first_figure"

SHARED_SERVER: list[ForkServer] = []  # it ends with this process, which builds for one course


def fork_server(course: Course, is_shared: bool) -> AbstractContextManager[ForkServer]:
    """To start one and to draw a first figure takes a second, which many builds can share."""
    if not is_shared:
        return ForkServer(course.policy("none"))
    if not SHARED_SERVER:
        SHARED_SERVER.append(ForkServer(course.policy("none"), [FIRST_FIGURE]))
    return nullcontext(SHARED_SERVER[0])


def build_assignment(
    course: Course, assignment: str, redraw: bool, is_one_of_many: bool = False
) -> str:
    folder = course.folder("source", assignment)
    if any(folder.glob("*.ipynb")) and not (folder / f"{assignment}_support.py").exists():
        raise Problem(f"{folder} holds notebooks that a build would replace. Move them first.")
    with fork_server(course, is_one_of_many) as server, files_used(course.root) as used:
        graders = load_graders(course.root, assignment)
        for exercise in graders.exercises.values():
            check_rules(exercise)
        models = {name: exercise.source() for name, exercise in graders.exercises.items()}
        cases = stored_cases(course, assignment, graders.exercises, redraw)
        lesson = read_lesson(course.root, assignment, graders)
        bundle = make_bundle(course, server, graders, models, lesson, cases)
        in_files = [name for name, exercise in graders.exercises.items() if exercise.file]
        solved = {t.name: t.solution_cell() for t in graders.tasks if t.name not in in_files}
        solved |= {cell.id: cell.solved for cell in bundle.cells if cell.solved is not None}
        rehearsal = Rehearsal(0.0, {}, {})
        if not lesson.master:  # whose cells may fail on purpose
            rehearsal = rehearse(server, bundle, lesson, graders, solved)
            bundle.support += lesson_calls_source(rehearsal.lesson_calls)
        if lesson.master or bundle.test_cells:
            rehearsal = try_test_cells(course, server, bundle, lesson.places, solved, rehearsal)
    add_fetching(bundle, course.settings.releases_url)
    needed = math.ceil(HEADROOM * rehearsal.slowest)
    bundle.lesson_seconds = max(bundle.limits.cell_seconds, needed)
    if (percent := course.settings.near_miss_percent) is not None:
        bundle.near_miss_share = percent / 100
    bundle.files |= {name: (course.root / name).read_bytes() for name in sorted(used)}

    for law in (law for laws in cases.values() for law in laws):
        law.save(course, assignment)
    source = solved_cells(bundle, solved, rehearsal)
    # The support file, even if it is empty, shows that a build wrote the folder in source/.
    files = {bundle.support_file: b""} | bundle.graders_files | bundle.solved_files
    files[f"{assignment}.ipynb"] = notebook_bytes(source, 1)
    replace_built_folder(course, "source", assignment, files)
    replace_built_folder(course, "release", assignment, handout_files(bundle))
    store(course, bundle)
    return assignment


def solved_cells(bundle: Bundle, solved: dict[str, str], rehearsal: Rehearsal) -> list[CellJson]:
    """Model code that is marked by hand keeps its output, for markers to compare with."""
    cells = {cell.id: notebook_cell(cell, solved.get(cell.id)) for cell in bundle.cells}
    for name, outputs in rehearsal.outputs.items():
        cells[name]["outputs"] = [saved_output(o) for o in outputs if o.text.strip() or o.picture]
    return list(cells.values())


def make_bundle(
    course: Course,
    server: ForkServer,
    graders: Graders,
    models: dict[str, str],
    lesson: Lesson,
    cases: dict[str, list[LawCases]],
) -> Bundle:
    order = [cell.id for cell in lesson.cells if cell.role == "solution"]
    beside = stub_files(lesson.file.stem, (graders.exercises[name] for name in order))
    stubs = {file.path: file.released() for file in beside}
    files = files_needed(lesson.master) if lesson.master else Files(shipped_files(lesson, stubs))
    settings, data = course.settings, files.shipped | files.withheld
    try:
        with ReferenceRunner(server, models, data) as runner:
            least = settings.limits.call_seconds
            exercises = {name: calibrate(runner, cases[name], least) for name in order}
            checks = {}
            for name, bundled in exercises.items():
                checks[name], missed = choose_checks(runner, cases[name], bundled, settings.seed)
                bundled.missed_by_check = missed
    except GraderFault as fault:
        raise Problem(str(fault)) from fault
    for exercise in graders.exercises.values():
        check_picture(exercise)
    right = [source for task in graders.tasks for source in task.right_sources()]
    libraries = {name for source in right for name in modules_imported(ast.parse(source))}
    libraries.update(working_libraries(settings.libraries, server))
    for library in sorted(libraries_passed(cases)):
        libraries.add(library)
        lesson.add_import(IMPORTS[library])
    oldest = checked_oldest(course)
    lesson.state_versions(oldest, libraries)
    budgets = {name: exercise.budget for name, exercise in exercises.items()}
    support = ""
    if exercises or not lesson.master:
        support = support_source(course.root, lesson, graders, checks, budgets, files.shipped)
    support = masters_support(lesson, support)
    refuse_leaks(lesson, "\n".join([support, *stubs.values()]), graders, cases, settings.seed)
    limits = {**vars(settings.limits)}
    bundle = Bundle(lesson.file.stem, lesson.cells, support, exercises, sorted(libraries), limits)
    bundle.oldest_versions, bundle.older_libraries = oldest, older_libraries(course)
    bundle.folder = lesson.file.parent.relative_to(course.root).as_posix()
    bundle.shipped, bundle.withheld = list(files.shipped), list(files.withheld)
    bundle.files = {f"{bundle.folder}/{name}": content for name, content in data.items()}
    bundle.stub_files = {path: text.encode() for path, text in stubs.items()}
    bundle.solved_files = {file.path: file.solved().encode() for file in beside}
    add_bonus(bundle, graders)
    bundle.test_cells = {name: each.bundled() for name, each in lesson.test_cells.items()}
    if lesson.master:
        add_master(course, bundle, lesson.master, files)
    return bundle


def add_bonus(bundle: Bundle, graders: Graders) -> None:
    tasks = {task.name: task for task in graders.tasks if task.bonus}
    bundle.bonus = [c.id for c in bundle.cells if c.points and exercise_of(c.id) in tasks]
    if tasks and not any(cell.points for cell in bundle.counted_cells):
        place = next(iter(tasks.values())).place
        raise Problem(f"{place}: all of {bundle.assignment} is a bonus, so it has no total.")


def add_master(course: Course, bundle: Bundle, master: Master, files: Files) -> None:
    bundle.is_master = True
    bundle.seeding, bundle.students_only = master.seeding, files.students_only
    code = [cell.in_master for cell in master.cells if cell.kind == "code"]
    code += [test.source for each in master.test_cells.values() for test in each.tests]
    code += [c.decode(errors="replace") for n, c in bundle.files.items() if n.endswith(".py")]
    bundle.libraries = sorted({*bundle.libraries, *libraries_to_preload(code), *DRAWING})
    if any("plt." in cell.in_master for cell in master.cells if cell.role == "answer"):
        bundle.libraries.append(FIRST_FIGURE)
    awaited = [*graders_files(bundle.assignment), *(f"{bundle.folder}/{n}" for n in files.missing)]
    bundle.awaited = sorted(name for name in awaited if not (course.root / name).exists())
    text = "\n".join(cell.source for cell in bundle.cells)
    bundle.notes = master.notes + files.notes
    bundle.notes += [
        f"{each.place}: students can read a hidden test of {each.name} elsewhere in the notebook."
        for each in master.test_cells.values()
        if each.released is None and each.is_given_away(text, "")
    ]


def libraries_passed(cases: dict[str, list[LawCases]]) -> set[str]:
    """Those whose values cross the boundary."""
    calls = (case for laws in cases.values() for law in laws for case in law.bundled.values())
    parts = (part for c in calls for part in (c.values, *c.requests, *c.replies))
    return {library for part in parts for library, mark in LIBRARY_MARKS.items() if mark in part}


def check_picture(exercise: Exercise) -> None:
    """Importing it also puts its module into the bundle."""
    try:
        if isinstance(exercise.picture, str):
            pkgutil.resolve_name(exercise.picture)
    except (ImportError, AttributeError, ValueError) as error:
        raise Problem(f"{exercise.place}: its picture cannot be imported: {error}") from None
