"""Builds one assignment. Nothing is replaced until everything has been made and checked."""

import math
import secrets
from dataclasses import dataclass
from pathlib import Path

import msgspec

from propgrade.author.loading import Graders, load_graders
from propgrade.build.calibrate import calibrate
from propgrade.build.cases import LawCases, strategy_digest
from propgrade.build.lesson import Lesson, read_lesson
from propgrade.build.reference_runner import ReferenceRunner
from propgrade.build.rehearsal import Rehearsal
from propgrade.build.solutions import Solutions
from propgrade.build.sources import Library
from propgrade.build.support import support_source, verify_release
from propgrade.bundle.contents import HEADROOM, Bundle
from propgrade.bundle.notebooks import notebook_bytes, notebook_cell
from propgrade.bundle.store import bundle_file, inputs_digest
from propgrade.course.folders import Course
from propgrade.errors import Problem
from propgrade.files import replace_folder, write_file
from propgrade.grading.suite import GraderFault
from propgrade.workers import shared_server


@dataclass
class Authored:
    """An assignment as its author wrote it."""

    graders: Graders
    solutions: dict[str, Solutions]

    @classmethod
    def load(cls, root: Path, assignment: str) -> "Authored":
        graders = load_graders(root, assignment)
        names = list(graders.exercises)
        return cls(graders, {n: Solutions(root, graders.exercises[n], names) for n in names})

    def model_sources(self) -> dict[str, str]:
        return {name: solutions.source() for name, solutions in self.solutions.items()}


def case_file(course: Course, assignment: str, cases: LawCases) -> Path:
    return course.root / "cases" / assignment / f"{cases.exercise.name}.{cases.law.name}.cases"


def stored_cases(
    course: Course, assignment: str, graders: Graders, redraw: bool = False
) -> dict[str, list[LawCases]]:
    library, seed = Library(course.root, ["graders", "assignments"]), course.settings.seed
    found = {
        name: [LawCases(course.root, exercise, law) for law in exercise.laws]
        for name, exercise in graders.exercises.items()
    }
    for cases in (cases for laws in found.values() for cases in laws):
        strategy = strategy_digest(library, cases.law, seed)
        salt = secrets.token_hex() if redraw else ""
        file = case_file(course, assignment, cases)
        cases.load_or_draw(file, strategy, (seed, assignment, salt), redraw)
    return found


def build_assignment(course: Course, assignment: str, redraw: bool) -> str:
    source = course.folder("source", assignment)
    if any(source.glob("*.ipynb")) and not (source / f"{assignment}_support.py").exists():
        raise Problem(f"{source} holds notebooks that a build would replace. Move them first.")
    server = shared_server(course.policy("none"))
    authored = Authored.load(course.root, assignment)
    graders, solutions, models = authored.graders, authored.solutions, authored.model_sources()
    lesson = read_lesson(course.root, assignment, graders, solutions)
    cases = stored_cases(course, assignment, graders, redraw)
    limits = course.settings.limits
    order = [cell.id for cell in lesson.cells if cell.role == "solution"]
    try:
        with ReferenceRunner(server, models) as runner:
            exercises = {
                n: calibrate(runner, solutions[n], cases[n], limits.call_seconds) for n in order
            }
    except GraderFault as fault:
        raise Problem(str(fault)) from fault
    support = support_source(course.root, lesson, graders, cases)
    bundle = Bundle(
        assignment,
        lesson.title,
        "",
        graders.sources,
        lesson.cells,
        support,
        exercises,
        {**vars(limits)},
    )
    text = "\n".join([*(cell.source for cell in lesson.cells), support])
    verify_release(text, graders, models, cases, course.settings.seed)
    solved = {name: solutions[name].solution_cell() for name in order}
    rehearsal = Rehearsal(server, bundle, lesson, solved)
    bundle.figure_seconds = max(limits.call_seconds, math.ceil(HEADROOM * rehearsal.run_through()))
    for name, question in graders.questions.items():
        solved[name] = f"### BEGIN SOLUTION\n\n{question.answer.strip()}\n\n### END SOLUTION"

    for law in (law for laws in cases.values() for law in laws):
        law.save(case_file(course, assignment, law))
    for step, sources in ("source", solved), ("release", {}):
        cells = [notebook_cell(cell, sources.get(cell.id)) for cell in bundle.cells]
        files = {
            f"{assignment}.ipynb": notebook_bytes(cells, 1),
            bundle.support_file: support.encode(),
        }
        replace_folder(course.folder(step, assignment), files)
    bundle.sources = sorted({*bundle.sources, *lesson_sources(course.root, lesson)})
    bundle.digest = inputs_digest(course, assignment, bundle.sources)
    write_file(bundle_file(course, assignment), msgspec.msgpack.encode(bundle))
    return assignment


def lesson_sources(root: Path, lesson: Lesson) -> list[str]:
    """The lesson, and the support modules that it reaches."""
    library = Library(root, ["assignments"])
    library.gather((file, n) for module, n in lesson.imports if (file := library.locate(module)))
    return [str(file.relative_to(root)) for file in (lesson.file, *library.modules)]
