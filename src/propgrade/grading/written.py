"""Finds the written answers. One is blank only if nothing was added or attached anywhere."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from propgrade.grading.layout import Placed
from propgrade.grading.statements import statements_in
from propgrade.model.bundle.contents import Bundle, ReleaseCell
from propgrade.model.holds import Hold, Reason
from propgrade.model.submission.notebook import Cell, same_text

STRING = re.compile(r"\"\"\"(.*?)\"\"\"|'''(.*?)'''|\"([^\"\n]*)\"|'([^'\n]*)'", re.DOTALL)


@dataclass
class Written:
    cells: list[Placed]  # with exactly one cell for each question
    blank: set[str] = field(default_factory=set)
    holds: list[Hold] = field(default_factory=list)
    code: dict[str, tuple[Cell, list[Cell]]] = field(default_factory=dict)  # joined, and apart


def gather_answers(
    bundle: Bundle, cells: list[Placed], attached: Sequence[str], is_notebook: bool
) -> Written:
    written, empty = Written(cells), {}
    for released in (cell for cell in bundle.cells if cell.role == "answer"):
        answer, is_in_place = gather_answer(written, bundle, released)
        if answer.source != released.source or answer.attachments:
            continue
        written.code.pop(released.id, None)
        if is_in_place or not is_notebook:
            empty[released.id] = answer
        else:
            written.holds.append(Hold(Reason.ANSWER_MISPLACED, released.id))
    if not empty:
        return written
    elsewhere = additions(bundle, written.cells) + [f"the file {name}" for name in attached]
    has_other_code = any(map(is_other_code, written.cells))
    for name, answer in empty.items():
        is_code = answer.kind == "code"
        found = ["another code cell", *elsewhere] if is_code and has_other_code else elsewhere
        if found or not is_notebook:
            places = " or ".join(list(dict.fromkeys(found))[:5]) or "the script"
            words = f"[Nothing is written here. The answer may be in {places}.]"
            answer.source = f"# {' '.join(words.split())}" if is_code else f"*{words}*"
            answer.is_placeholder = True
        else:
            written.blank.add(name)
    return written


def is_other_code(placed: Placed) -> bool:
    """Whether the student has run anything but definitions in a cell that is not an answer."""
    if placed.cell.kind != "code" or placed.is_unchanged or placed.has_role("answer"):
        return False
    statements = statements_in(placed.cell.source)
    return any(not (statement.is_definition or statement.binds) for statement in statements)


def gather_answer(written: Written, bundle: Bundle, released: ReleaseCell) -> tuple[Cell, bool]:
    """Joins an answer's own cell with any new one of its kind, between its question and the
    lesson's next cell.

    Also says whether that stretch is as it was released, but for such cells.
    """
    cells, at = written.cells, bundle.cells.index(released)
    before = bundle.cells[at - 1]
    after = bundle.cells[at + 1] if at + 1 < len(bundle.cells) else None
    question = next((placed for placed in cells if placed.released is before), None)
    own = [placed for placed in cells if placed.released is released]
    if question:
        start = cells.index(question) + 1
    elif own:
        start = cells.index(own[0])
    else:
        start = len(cells)
    known = (i for i in range(start, len(cells)) if ends_answer(cells[i], released))
    end = next(known, len(cells))
    ends_as_released = (cells[end].released if end < len(cells) else None) is after
    new = [p for p in cells[start:end] if p.released is None and p.cell.source.strip()]
    is_code, unanswered = released.kind == "code", ("", same_text(released.source))
    alike = [p for p in new if (p.cell.kind == "code") == is_code]
    added = alike if own or ends_as_released else []
    parts = sorted([*own, *added], key=cells.index)
    filled = [p.cell for p in parts if same_text(p.cell.source) not in unanswered]
    sources = dict.fromkeys(cell.source for cell in filled)
    answer = Cell(released.kind, "\n\n".join(sources) or released.source)
    if is_code:
        written.code[released.id] = answer, filled
    answer.attachments = {k: v for placed in parts for k, v in placed.cell.attachments.items()}
    with_answer = [*cells[:start], Placed(answer, released), *cells[start:]]
    written.cells = [placed for placed in with_answer if placed not in parts]
    return answer, bool(parts and question and question.is_unchanged and added == new)


def ends_answer(placed: Placed, answer: ReleaseCell) -> bool:
    """Any other cell of the lesson does, though an earlier release may have worded it otherwise."""
    if placed.released:
        return placed.released is not answer
    return placed.is_outdated


def additions(bundle: Bundle, cells: list[Placed]) -> list[str]:
    """Where the student has put prose or a picture, outside the answers in words."""
    release = same_text(" ".join(cell.source for cell in bundle.cells))
    return [
        "a comment or other text in the code" if p.cell.kind == "code" else "another text cell"
        for p in cells
        if (p.cell.kind == "code" or not p.has_role("answer")) and has_prose(p.cell, release)
    ]


def has_prose(cell: Cell, release: str) -> bool:
    """Whether a cell holds words or pictures that the text of the release does not."""
    if cell.kind != "code":
        return bool(cell.attachments) or same_text(cell.source) not in release
    comments = [line[line.index("#") :] for line in cell.source.split("\n") if "#" in line]
    prose = [comment for comment in comments if len(comment.strip("# ").split()) > 1]
    strings = ("".join(groups) for groups in STRING.findall(cell.source[:20_000]))
    prose += [string for string in strings if len(string.split()) > 2]
    prose += [statement.source for statement in statements_in(cell.source) if not statement.node]
    return any(same_text(words) not in release for words in prose)
