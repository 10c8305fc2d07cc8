"""`propgrade solutions`: the solved lessons, for students, once nobody can gain by them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from propgrade.build.solved_lesson.marking_notes import ModelAnswer
from propgrade.build.solved_lesson.notebook import model_answers, run_notebook, solved_notebook
from propgrade.build.solved_lesson.overlap import given_away
from propgrade.cli.arguments import here
from propgrade.cli.building import build_course
from propgrade.lms.closing import Closing
from propgrade.model.bundle.contents import Bundle
from propgrade.model.course.folders import Course
from propgrade.model.course.times import local_time
from propgrade.model.errors import Problem
from propgrade.model.files import read_tree, replace_folder
from propgrade.model.terminal import say, say_some
from propgrade.pages.solutions import solutions_page
from propgrade.record.gradebook.facts import Facts
from propgrade.record.hand_ins import HandIns
from propgrade.record.roster.roster import Roster

MAX_REASONS = 10


def solutions(
    ids: Annotated[list[str], Argument(metavar="ID...", help="Assignments.")],
    force: Annotated[bool, Option("--force", help="Even if work can still come in.")] = False,
    allow_overlap: Annotated[
        bool, Option("--allow-overlap", help="Even if they solve part of an open assignment.")
    ] = False,
    allow_notes: Annotated[
        bool, Option("--allow-notes", help="Even if a sentence reads like a note for markers.")
    ] = False,
) -> None:
    with (course := here()).locked():
        write_solutions(course, ids, force, allow_overlap, allow_notes)


def write_solutions(
    course: Course, ids: Sequence[str], force: bool, allow_overlap: bool, allow_notes: bool = False
) -> None:
    """Every check comes before anything is written."""
    bundles, db = build_course(course, ids)
    roster = Roster(course, db)
    closings = {
        name: Closing(HandIns(roster, name, Facts(db, name))) for name in course.chosen(None)
    }
    models = {bundle.assignment: model_answers(course, bundle) for bundle in bundles}
    answers = {name: {cell: a.text for cell, a in models[name].items()} for name in models}
    for name in answers:
        refuse_if_foreign(course.root / "solutions" / name)
        if not force and (reasons := why_open(closings[name])):
            advice = "Nothing was written. Wait until it closes, or add --force."
            raise Problem("\n  ".join([f"{name} is still open.", *reasons]) + f"\n{advice}")
    if not allow_overlap:
        refuse_overlap(course, closings, answers)
    if not allow_notes:
        refuse_notes(models)
    for bundle in bundles:
        name, folder = bundle.assignment, course.root / "solutions" / bundle.assignment
        files = solved_files(course, bundle, answers[name])
        closings[name].note_solutions()
        replace_folder(folder, files)
        cut = [f"{cell}: {note}" for cell, a in models[bundle.assignment].items() for note in a.cut]
        say_some("Left out, as notes for markers", cut)
        say(f"Hand out all of {folder.relative_to(course.root)}/.")
    say("Work that is handed in from now on is held, until a person has compared it with them.")


def why_open(closing: Closing) -> list[str]:
    if not closing.due:
        return ["It has no due date. Set `due` in course.yml."]
    course, reasons = closing.course, []
    late = course.late_policy(closing.hand_ins.assignment)
    grace = ", with grace minutes" if late.grace_minutes else ""
    grace = ", with grace days" if course.settings.late.grace_days else grace
    for each in closing.still_open()[:MAX_REASONS]:
        whose = each.student or "The class"
        if each.until:
            reasons.append(
                f"{whose} has until {local_time(each.until, course.settings.zone)}{grace}."
            )
        else:
            reasons.append(f"{whose} has no known due date in the LMS.")
    return reasons


def refuse_if_foreign(folder: Path) -> None:
    if folder.exists() and not (folder / f"{folder.name}-solutions.html").exists():
        raise Problem(f"{folder} holds files that the solutions would replace. Move it first.")


def refuse_notes(models: Mapping[str, Mapping[str, ModelAnswer]]) -> None:
    doubts = "".join(
        f"  {name}, {cell}: {sentence}\n"
        for name, answers in models.items()
        for cell, answer in answers.items()
        for sentence in answer.doubts
    )
    if doubts:
        raise Problem(
            f"Nothing was written. These model answers seem to speak to markers:\n{doubts}"
            "Put each note between <!-- and -->, or in the question's rubric. "
            "If students may read them all, add --allow-notes."
        )


def refuse_overlap(
    course: Course, closings: Mapping[str, Closing], answers: Mapping[str, Mapping[str, str]]
) -> None:
    """An assignment with no due date is taken to be open if it comes later in the course."""
    order = list(closings)
    for name in answers:
        later = order[order.index(name) :]
        for other, closing in closings.items():
            is_open = other not in answers and (
                closing.still_open() if closing.due else other in later
            )
            if is_open and (exercises := given_away(course.root, other, answers[name])):
                raise Problem(
                    f"The solutions of {name} would give away {' and '.join(exercises)} in "
                    f"{other}, which is still open. Wait, or add --allow-overlap."
                )


def solved_files(course: Course, bundle: Bundle, answers: Mapping[str, str]) -> dict[str, bytes]:
    """The notebook has a name of its own, so that it never replaces a student's."""
    name = bundle.assignment
    beside = read_tree(course.folder("release", name))
    del beside[f"{name}.ipynb"]
    beside |= {path: f"{answers[path]}\n".encode() for path in bundle.solved_files}
    notebook = run_notebook(bundle, solved_notebook(bundle, answers), beside)
    page = solutions_page(course.title(name), notebook, beside)
    files = {f"{name}-solutions.ipynb": notebook, f"{name}-solutions.html": page}
    return beside | files
