"""One exercise's feedback, as HTML and as text. It leads with the one thing to fix."""

from collections import defaultdict
from textwrap import indent

from propgrade.model.report import Marks
from propgrade.pages import number, render
from propgrade.pages.advice import advice_on

SIGNS = defaultdict(lambda: "✗", {"pass": "✓", "withheld": "–", "skipped": "–"})
ASIDES = {
    "withheld": "This holds, but counts only once a main property does.",
    "skipped": "Not tried, because your function had been stopped.",
}
ASIDES_OF_TESTS = {"withheld": "This passes, but counts only if all the question's tests do."}


def signed(points: float) -> str:
    """A rubric item's."""
    return f"{'−' if points < 0 else '+'}{number(abs(points))}" if points else "0"


def marks_html(marks: Marks, for_staff: bool = False) -> str:
    """Staff also see the repair, and every property's counterexample."""
    return render(
        "marks.html",
        marks=marks,
        advice=advice_on(marks, for_staff),
        for_staff=for_staff,
        signs=SIGNS,
        asides=ASIDES_OF_TESTS if marks.is_plain else ASIDES,
    )


def marks_text(marks: Marks, for_staff: bool = False) -> str:
    if marks.fault:
        return f"{marks.exercise}: no mark, because of a fault in the grader"
    heading = f"{marks.exercise}: {number(marks.score)} / {number(marks.points)}"
    advice = advice_on(marks, for_staff)
    if advice.is_blank:
        return f"{heading}, not attempted"
    lines = [advice.headline, *advice.details, advice.credit]
    lines += [f"{'→' if is_marked else ' '} {line}" for line, is_marked in advice.code]
    lines += [advice.caption, "For staff, the repair:" if advice.repair else ""]
    lines += [f"    {line}" for edit in advice.repair for line in edit.split("\n")]
    if advice.example:
        lines += [advice.example_title, *(indent(words, "    ") for _, words in advice.example)]
    lines.append(advice.stand_ins)
    for verdict in marks.verdicts:
        aside = (ASIDES_OF_TESTS if marks.is_plain else ASIDES).get(verdict.status, "")
        lines.append(f"{SIGNS[verdict.status]} {verdict.sentence} {aside}".rstrip())
        if for_staff and verdict is not advice.verdict:
            lines += [indent(words, "    ") for _, words in verdict.lines]
    return "\n".join([heading, *(indent(line, "  ") for line in lines if line.strip())])
