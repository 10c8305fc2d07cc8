"""Builds one assignment. Nothing is replaced until everything has been made and checked."""

import ast
import math
import pkgutil
import time
from dataclasses import dataclass
from pathlib import Path

from propgrade.author.exercise import Exercise
from propgrade.author.loading import Graders, files_used, load_graders
from propgrade.author.places import PACKAGES
from propgrade.build.calibrate import calibrate
from propgrade.build.cases import LawCases, settle_form
from propgrade.build.lesson import Lesson, read_lesson
from propgrade.build.reference_runner import ReferenceRunner
from propgrade.build.rehearsal import Rehearsal, rehearse, working_libraries
from propgrade.build.shipping import shipped_files
from propgrade.build.solutions import Solutions, solutions_of
from propgrade.build.solutions.text import BEGIN, END
from propgrade.build.sources import Library
from propgrade.build.support import lesson_calls_source, support_source, verify_release
from propgrade.grading.sandbox.codec import MARK
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.suite import GraderFault
from propgrade.kit.syntax import modules_imported
from propgrade.model.bundle.contents import HEADROOM, Bundle, ReleaseCell
from propgrade.model.bundle.notebooks import CellJson, notebook_bytes, notebook_cell, saved_output
from propgrade.model.bundle.store import store
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.files import replace_folder, saved_since_built
from propgrade.model.terminal import say


@dataclass
class Authored:
    """An assignment as its author wrote it."""

    graders: Graders
    solutions: dict[str, Solutions]

    @classmethod
    def load(cls, root: Path, assignment: str) -> "Authored":
        graders = load_graders(root, assignment)
        exercises = graders.exercises
        return cls(graders, {n: solutions_of(root, e, exercises) for n, e in exercises.items()})

    def model_sources(self) -> dict[str, str]:
        return {name: solutions.source() for name, solutions in self.solutions.items()}


def case_file(course: Course, assignment: str, cases: LawCases) -> Path:
    return course.root / "cases" / assignment / f"{cases.exercise.name}.{cases.law.name}.cases"


def stored_cases(
    course: Course, assignment: str, graders: Graders, redraw: bool = False
) -> dict[str, list[LawCases]]:
    library, seed = Library(course.root, PACKAGES), course.settings.seed
    found = {
        name: [LawCases(course.root, exercise, law) for law in exercise.laws]
        for name, exercise in graders.exercises.items()
    }
    for cases in (cases for laws in found.values() for cases in laws):
        cases.load_or_draw(case_file(course, assignment, cases), library, seed, assignment, redraw)
    for name, exercise in graders.exercises.items():
        settle_form(exercise, found[name])
    return found


def build_assignment(course: Course, assignment: str, redraw: bool) -> str:
    folder = course.folder("source", assignment)
    if any(folder.glob("*.ipynb")) and not (folder / f"{assignment}_support.py").exists():
        raise Problem(f"{folder} holds notebooks that a build would replace. Move them first.")
    with ForkServer(course.policy("none")) as server, files_used(course.root) as used:
        authored = Authored.load(course.root, assignment)
        models = authored.model_sources()
        cases = stored_cases(course, assignment, authored.graders, redraw)
        lesson = read_lesson(course.root, assignment, authored.graders, authored.solutions)
        if passes_tables(cases):
            lesson.import_pandas()
        bundle = make_bundle(course, server, authored, models, lesson, cases)
        solved = {name: authored.solutions[name].solution_cell() for name in bundle.exercises}
        solved |= lesson.model_code
        rehearsal = rehearse(server, bundle, lesson, solved)
    bundle.support += lesson_calls_source(rehearsal.lesson_calls)
    needed = math.ceil(HEADROOM * rehearsal.slowest)
    bundle.lesson_seconds = max(bundle.limits.cell_seconds, needed)
    if (percent := course.settings.near_miss_percent) is not None:
        bundle.near_miss_share = percent / 100
    bundle.files |= {name: (course.root / name).read_bytes() for name in sorted(used)}

    for law in (law for laws in cases.values() for law in laws):
        law.save(case_file(course, assignment, law))
    source = [solved_cell(cell, solved, authored.graders, rehearsal) for cell in bundle.cells]
    for step, cells in ("source", source), ("release", [*map(notebook_cell, bundle.cells)]):
        files = bundle.handout | {f"{assignment}.ipynb": notebook_bytes(cells, 1)}
        replace_built_folder(course, step, assignment, files)
    store(course, bundle)
    return assignment


def solved_cell(
    released: ReleaseCell, solved: dict[str, str], graders: Graders, rehearsal: Rehearsal
) -> CellJson:
    """Model code keeps its task and its output, for markers to compare with."""
    if released.role != "answer":
        return notebook_cell(released, solved.get(released.id))
    if released.kind != "code":
        answer = graders.questions[released.id].answer.strip()
        return notebook_cell(released, f"{BEGIN}\n\n{answer}\n\n{END}")
    task = released.source.removesuffix("# YOUR CODE HERE\n")
    cell = notebook_cell(released, f"{task}{BEGIN}\n{solved[released.id]}\n{END}")
    shown = [
        output for output in rehearsal.outputs[released.id] if output.text.strip() or output.picture
    ]
    return cell | {"outputs": [*map(saved_output, shown)]}


def replace_built_folder(course: Course, step: str, name: str, files: dict[str, bytes]) -> None:
    """Changes there are never used, but they are not thrown away either."""
    folder, shelf = course.folder(step, name), None
    if saved := saved_since_built(folder):
        shelf = course.root / "superseded" / f"{step}-{name}-{time.time_ns()}"
        say(f"{saved[0]} had been saved since the last build. It is kept in {shelf}.")
    replace_folder(folder, files, keep_as=shelf)


def make_bundle(
    course: Course,
    server: ForkServer,
    authored: Authored,
    models: dict[str, str],
    lesson: Lesson,
    cases: dict[str, list[LawCases]],
) -> Bundle:
    graders, settings, data = authored.graders, course.settings, shipped_files(lesson)
    order = [cell.id for cell in lesson.cells if cell.role == "solution"]
    try:
        with ReferenceRunner(server, models, data) as runner:
            least = settings.limits.call_seconds
            exercises = {
                n: calibrate(runner, authored.solutions[n], cases[n], least) for n in order
            }
    except GraderFault as fault:
        raise Problem(str(fault)) from fault
    for exercise in graders.exercises.values():
        check_picture(exercise)
    budgets = {name: exercise.budget for name, exercise in exercises.items()}
    support = support_source(course.root, lesson, graders, cases, budgets, settings.seed)
    text = "\n".join(cell.source for cell in lesson.cells)
    secrets = {name: solutions.secret() for name, solutions in authored.solutions.items()}
    verify_release(text, support, graders, secrets | lesson.model_code, cases, settings.seed)
    right = [
        s.source(v) for s in authored.solutions.values() for v in (None, *s.exercise.variations)
    ]
    right += lesson.model_code.values()
    libraries = {name for source in right for name in modules_imported(ast.parse(source))}
    libraries.update(working_libraries(settings.libraries, course.policy("landlock")))
    libraries.update(["pandas"] * passes_tables(cases))
    limits = {**vars(settings.limits)}
    bundle = Bundle(lesson.file.stem, lesson.cells, support, exercises, sorted(libraries), limits)
    bundle.shipped = list(data)
    bundle.files = {f"assignments/{name}": content for name, content in data.items()}
    return bundle


def passes_tables(cases: dict[str, list[LawCases]]) -> bool:
    calls = (case for laws in cases.values() for law in laws for case in law.bundled.values())
    return any(MARK in part for c in calls for part in (c.values, *c.requests, *c.replies))


def check_picture(exercise: Exercise) -> None:
    """Importing it also puts its module into the bundle."""
    try:
        if isinstance(exercise.picture, str):
            pkgutil.resolve_name(exercise.picture)
    except (ImportError, AttributeError, ValueError) as error:
        raise Problem(f"{exercise.place}: its picture cannot be imported: {error}") from None
