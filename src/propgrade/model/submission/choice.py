"""Which of the files that were handed in is the one to grade."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from propgrade.model.errors import Ungradable
from propgrade.model.holds import Hold, Reason
from propgrade.model.submission.files import Submission, choose_notebook
from propgrade.model.submission.notebook import MAX_CODE, Cell, read_cells

Work = Callable[[list[Cell]], Mapping[str, str]]  # the text of each part that has been attempted


@dataclass
class Choice:
    name: str
    cells: list[Cell]
    others: list[str] = field(default_factory=list)
    rivals: list[str] = field(default_factory=list)  # those of them that may hold other work

    def notes(self) -> list[str]:
        passed_over = ", ".join(self.others[:5])
        return [f"{self.name} was graded, and not {passed_over}."] if self.others else []

    def holds(self) -> list[Hold]:
        return [Hold(Reason.RIVAL_FILES, self.name, tuple(self.rivals[:5]))] if self.rivals else []


def cells_in(submission: Submission, name: str) -> list[Cell]:
    content = submission.files[name]
    if name in submission.notebooks():
        return read_cells(name, content)
    if len(content) > MAX_CODE:
        raise Ungradable(f"{name} holds more than {MAX_CODE >> 20} MB of code.")
    return [Cell("code", re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", "replace")))]


def copies_of(submission: Submission, expected: str) -> list[str]:
    """The notebooks whose name holds the expected one, as in `Copy of week1 (2).ipynb`."""
    stem = re.compile(rf"(?i)(?<![a-z0-9]){re.escape(expected.removesuffix('.ipynb'))}(?![a-z0-9])")
    return [name for name in submission.notebooks() if stem.search(PurePosixPath(name).name)]


def choose(submission: Submission, expected: str, candidates: list[str], work_in: Work) -> Choice:
    """The candidate in which most has been attempted. Between equals, the name decides."""
    if submission.refusal:
        raise Ungradable(submission.refusal)
    if len(candidates) == 1:
        return Choice(candidates[0], cells_in(submission, candidates[0]))
    work: dict[str, Mapping[str, str]] = {}
    for name in candidates:
        try:
            work[name] = work_in(cells_in(submission, name))
        except Ungradable:
            continue
    most = max(map(len, work.values()), default=0)
    best = [name for name in work if len(work[name]) == most] if most else candidates
    named = sorted({*best} & {*copies_of(submission, expected)})
    if len(best) == 1:
        (name,) = best
    elif named and expected not in best and all(work.get(n) == work.get(named[0]) for n in named):
        name = named[0]
    else:
        name = choose_notebook(replace(submission, files=dict.fromkeys(best, b"")), expected)
    cells, others = cells_in(submission, name), sorted({*candidates} - {name})
    rivals = [o for o in others if o not in work or not work[o].items() <= work[name].items()]
    return Choice(name, cells, others, rivals)
