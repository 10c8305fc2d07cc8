"""A student's feedback page: the autograded notebook with the gradebook's marks, marks first."""

import json
from dataclasses import dataclass

from propgrade.course.notebooks import Cell, is_test, settings_of
from propgrade.judge.standing import Mark, Standing
from propgrade.pages import render


@dataclass
class Part:
    """One scored cell."""

    name: str
    mark: Mark
    comments: list[str]
    cell: Cell | None = None
    is_test: bool = False
    report: str = ""

    @property
    def errors(self) -> list[str]:
        """Without the line that raised, which may be a hidden test's."""
        outputs = self.cell["outputs"] if self.cell else []
        return [output["traceback"][0] for output in outputs if output["output_type"] == "error"]


def feedback_page(
    title: str, standing: Standing, notebook: str, autograded: bytes | None, timing: str
) -> str:
    cells = json.loads(autograded)["cells"] if autograded else []
    marks = standing.marks.get(notebook, {})
    comments = dict(standing.comments.get(notebook, {}))
    named = {settings_of(cell).get("grade_id"): cell for cell in cells}
    parts = []
    for name in [*(n for n in named if n in marks), *(n for n in marks if n not in named)]:
        short = name.removesuffix("-tests")
        said = [comments.pop(key) for key in dict.fromkeys([name, short]) if key in comments]
        parts.append(part := Part(short, marks[name], said, cell := named.get(name)))
        if cell and is_test(cell):
            part.is_test = True
            part.report = "".join(o.get("data", {}).get("text/html", "") for o in cell["outputs"])
    return render(
        "feedback.html",
        title=title,
        standing=standing,
        result=standing.result,
        timing=timing,
        parts=parts,
        other_comments=[f"({name}) {comment}" for name, comment in comments.items()],
        cells=[cell for cell in cells if not is_test(cell)],
    )
