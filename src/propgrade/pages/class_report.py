"""The class report: each assignment's summary, and who is falling behind over the term."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from propgrade.pages import render
from propgrade.pages.class_summary import LOW, ClassSummary
from propgrade.pages.practice_summary import PracticeSummary

RECENT = 3  # assignments
GAP = 0.25  # of the marks


@dataclass
class Concern:
    student: str
    reason: str
    mean: float  # over the recent assignments, with 0 for missing work


def report_page(
    title: str,
    classes: list[ClassSummary],
    names: Mapping[str, str],
    practices: Sequence[PracticeSummary] = (),
) -> str:
    """`classes` are in the order of the term. `names` has those that the roster knows."""
    behind = falling_behind(classes)
    return render(
        "class_report.html",
        title=title,
        classes=classes,
        practices=practices,
        names=names,
        behind=behind,
    )


def falling_behind(classes: Sequence[ClassSummary]) -> list[Concern]:
    """The weakest first. Work that is ungraded, or not yet due, counts neither way."""
    history: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for each in classes:
        if each.shares:
            median = each.median
            for student, share in (each.shares | dict.fromkeys(each.missing, 0.0)).items():
                history[student].append((share, median))
    concerns = []
    for student, marks in history.items():
        if why := reason(recent := marks[-RECENT:]):
            concerns.append(Concern(student, why, statistics.mean(share for share, _ in recent)))
    return sorted(concerns, key=lambda concern: (concern.mean, concern.student))


def reason(marks: list[tuple[float, float]]) -> str:
    """Each mark comes with the class's median, so that a hard assignment names nobody."""
    weak = sum(share < min(LOW, median) or share <= median - GAP for share, median in marks)
    if weak >= 2:
        return f"low or missing in {weak} of the last {len(marks)}"
    leads = [share - median for share, median in marks]
    is_sliding = len(leads) == RECENT and leads[0] > leads[1] > leads[2]
    if is_sliding and leads[-1] < 0 and leads[0] - leads[-1] >= GAP:
        return "lost ground twice running"
    return ""
