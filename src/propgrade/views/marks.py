"""One exercise's verdicts, as HTML and as text."""

from collections import defaultdict

from propgrade.grading.report import Marks
from propgrade.views import number, render

SIGNS = defaultdict(lambda: "✗", {"pass": "✓", "withheld": "–", "skipped": "–"})
ASIDES = {
    "withheld": "This holds, but counts only once a main property does.",
    "skipped": "Not tried, because your function had been stopped.",
}


def marks_html(marks: Marks) -> str:
    """The two shortest counterexamples are open, and the rest folded."""
    failed = [verdict for verdict in marks.verdicts if verdict.lines]
    shown = sorted(failed, key=lambda verdict: sum(len(words) for _, words in verdict.lines))[:2]
    return render("marks.html", marks=marks, shown=shown, signs=SIGNS, asides=ASIDES)


def marks_text(marks: Marks) -> str:
    if marks.fault:
        return f"{marks.exercise}: no mark, because of a fault in the grader"
    lines = [f"{marks.exercise}: {number(marks.score)} / {number(marks.points)}"]
    lines += [f"  {words}" for _, words in marks.shortcut]
    if marks.is_unattempted:
        return f"{lines[0]}, not attempted"
    if marks.stand_ins:
        lines.append(f"  Marked with a right stand-in for {' and '.join(marks.stand_ins)}.")
    for verdict in marks.verdicts:
        aside = ASIDES.get(verdict.status, "")
        lines.append(f"  {SIGNS[verdict.status]} {verdict.sentence} {aside}".rstrip())
        lines += [f"      {words}" for _, words in verdict.lines]
    if marks.hint:
        lines.append(f"  This matches a known mistake: {marks.hint}")
    return "\n".join(lines)
