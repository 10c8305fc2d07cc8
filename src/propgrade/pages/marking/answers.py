"""What a student answered, in a form small enough to keep for the whole class."""

import re
from typing import NamedTuple

from propgrade.kit.wording import clip
from propgrade.model.cell_ids import id_of_tests
from propgrade.model.files import digest
from propgrade.model.report import Marks, Report
from propgrade.model.submission.notebook import Cell, same_text
from propgrade.pages.failures import behaviour, edit_in, repair_of
from propgrade.pages.marking.parts import Part
from propgrade.record.decisions import Seen

LONGEST_GIST = 3000
# "See my plot above" is the same words, but not the same answer.
POINTS_ELSEWHERE = re.compile(r"(?i)\b(see|above|below|previous|next cell|attached)\b")


class Gist(NamedTuple):
    key: str  # the same for identical answers, or for code that fails in the same way
    words: str  # the answer's, or the way in which it fails
    is_attempt: bool = True


def gist_of(part: Part, report: Report, seen: Seen) -> Gist | None:
    cells, key = shown_cells(part, report), seen.answer.outcome
    if not cells:
        return None
    if not part.is_automatic:
        words = same_text(" ".join(cell.source[:LONGEST_GIST] for cell in cells))[:LONGEST_GIST]
        return Gist(digest(key, seen.work) if POINTS_ELSEWHERE.search(words) else key, words)
    if marks := marks_of(part, report):
        return failure(marks)
    errors = [out.text.partition("\n")[0] for out in cells[-1].outputs if out.kind == "error"]
    words = clip(errors[0], 200) if errors else "The test ran without error"
    # A bare AssertionError says nothing of the cause, so the code must then be the same too.
    is_vague = not (errors and errors[0].partition(":")[2].strip())
    return Gist(digest(errors, key if is_vague else ""), words)


def failure(marks: Marks) -> Gist:
    """Grouped by its named mistake, or else by its repair, or else by its behaviour."""
    if marks.is_full:
        return Gist(
            digest("right"), "Passes every test" if marks.is_plain else "Passes every property"
        )
    if marks.mistake:
        return Gist(digest("mistake", marks.mistake), f"Known mistake: {marks.mistake}")
    if repair := same_text(repair_of(marks)):
        return Gist(digest("repair", edit_in(marks)), f"Repair: {clip(repair, 200)}")
    if marks.is_unattempted and not marks.near_miss:
        return Gist(digest(behaviour(marks)), "Not attempted", is_attempt=False)
    broken = [verdict.sentence for verdict in marks.verdicts if verdict.status != "pass"]
    told = marks.shortcut[0][1] if marks.shortcut else f"Breaks: {' '.join(broken[:2])}"
    return Gist(digest(behaviour(marks)), clip(told, 200))


def marks_of(part: Part, report: Report) -> Marks | None:
    return next((m for m in report.exercises if id_of_tests(m.exercise) == part.cell), None)


def shown_cells(part: Part, report: Report) -> list[Cell]:
    """What a marker judges: the answer; for a test, also the test; for a task, what follows it."""
    cells = report.notebooks.get(part.notebook, [])
    at = next((at for at, cell in enumerate(cells) if cell.grade_id == part.cell), None)
    if at is None:
        return []
    if cells[at].nbgrader.get("task"):
        later = (end for end in range(at + 1, len(cells)) if "points" in cells[end].nbgrader)
        return cells[at + 1 : next(later, None)] or [Cell("markdown", "*[Nothing follows it.]*")]
    if part.is_automatic:
        tested = [
            cell for cell in cells if part.comment_cell and cell.grade_id == part.comment_cell
        ]
        return tested if marks_of(part, report) else [*tested, cells[at]]
    return [cells[at]]
