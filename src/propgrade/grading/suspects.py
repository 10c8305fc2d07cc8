"""Which of the student's lines to mark."""

import ast
from collections.abc import Iterator

from propgrade.grading.clues import unfinished_lines, unusual_lines
from propgrade.grading.repair.candidate import Candidate
from propgrade.grading.repair.search import Search
from propgrade.grading.repair.source import Line
from propgrade.grading.repair.trials import has_hung
from propgrade.grading.steps.flow import has_result
from propgrade.kit.failures import Raised
from propgrade.model.bundle.contents import KnownWork
from propgrade.model.report import Marks, NearMiss
from propgrade.model.slips import Slip

MOST_LINES = 3


def mark_lines(near_miss: NearMiss, search: Search, marks: Marks, known: KnownWork) -> None:
    """A repair's own lines stand, unless it only cancels a fault that lies elsewhere."""
    if not near_miss.edits and (line := missing_return(search)):
        near_miss.slips, near_miss.lines = [Slip.NO_RETURN], [line]
    elif not near_miss.edits:
        near_miss.lines = first_few(search.original, guesses(search, marks, known))
        near_miss.is_guess = bool(near_miss.lines)
    elif lines := cancelled_lines(search):
        near_miss.slips, near_miss.is_guess = [], True
        near_miss.lines = [search.original.text_at(line) for line in lines]


def missing_return(search: Search) -> str | None:
    """The last line of a function that returns nothing."""
    if search.runs(search.original) and search.exercise.is_single_call:
        for index, source in enumerate(search.original.sources):
            for node in source.tree.body:
                is_exercise = isinstance(node, ast.FunctionDef) and node.name == search.code.name
                if is_exercise and isinstance(node, ast.FunctionDef) and not has_result(node):
                    return search.original.text_at((index, node.body[-1].lineno))
    return None


def first_few(original: Candidate, guesses: Iterator[str]) -> list[str]:
    lines: list[str] = []
    while len(lines) < MOST_LINES and (guess := next(guesses, None)) is not None:
        lines = original.own_lines([*lines, guess])
    return lines


def guesses(search: Search, marks: Marks, known: KnownWork) -> Iterator[str]:
    """The kinds of evidence come in the order of how often they are right."""
    versions = search.versions()
    first, best = versions[0], versions[-1]
    work = search.work_of(first)
    if has_mended(search, best, marks):
        yield from best.edited_lines()
    lines = [*unfinished_lines(first.sources), *search.lines_of_mistake(first), *work.suspect_lines]
    yield from map(first.text_at, lines)
    if not work.suspect_lines:
        yield from map(first.text_at, search.trials.edge_lines(first))
    yield from map(first.text_at, unusual_lines(work.flow, known))
    for line in work.suspect_lines[:1]:
        yield from map(first.text_at, work.flow.lines_leading_to(line))


def has_mended(search: Search, best: Candidate, marks: Marks) -> bool:
    """Whether its edits let the code run, reach a further step, or win laws and lose none. An edit
    may pass one small counterexample by luck."""
    original = search.original
    if best is original or not search.runs(original) or isinstance(original.failure, Raised):
        return True
    if search.work_of(best).right_steps >= search.work_of(original).right_steps + 0.75:
        return True
    if has_hung(best.failure):
        return False
    after = search.trials.marks_of(best)
    held = [{v.law for v in m.verdicts if not v.failure} for m in (marks, after)]
    return held[0] < held[1] and after.passed >= marks.passed + marks.points / 10


def cancelled_lines(search: Search) -> list[Line]:
    original, repaired = search.original, search.repaired
    if not (repaired and repaired.parent is original and search.runs(original)):
        return []
    index, edit = repaired.edits[0]
    work, edited = search.work_of(original), (index, edit.line)
    if edited in work.suspect_lines or edit.slip is Slip.COPY or not edit.is_local:
        return []
    at = search.line_of_mistake(original)
    if at and not work.flow.writes.get(edited, set()) & work.flow.reads[at]:
        return [at]
    return switched_off(search, repaired) if edit.slip is Slip.COMPARISON else []


def switched_off(search: Search, repaired: Candidate) -> list[Line]:
    """The lines with wrong values that no worked case runs once a condition has been edited."""
    before, after = search.work_of(search.original), search.work_of(repaired)
    still_run = after.sound_lines | {*after.suspect_lines}
    return [line for line in before.suspect_lines[:1] if line not in still_run]
