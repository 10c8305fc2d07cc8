"""Who is falling behind over the term."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from propgrade.pages.class_summary import LOW, ClassSummary

RECENT = 3  # assignments
GAP = 0.25  # of the marks


@dataclass
class Concern:
    student: str
    reason: str
    mean: float  # over the recent assignments, with 0 for missing work


def falling_behind(classes: Sequence[ClassSummary]) -> list[Concern]:
    """The weakest first. Work that is ungraded, or not yet due, counts neither way."""
    shares = [each.shares | dict.fromkeys(each.missing, 0.0) for each in classes if each.shares]
    medians = [statistics.median(each.shares.values()) for each in classes if each.shares]
    concerns = []
    for student in sorted({student for each in shares for student in each}):
        if marks := recent(student, shares, medians):
            mean = statistics.mean(share for share, _ in marks)
            concerns += [Concern(student, why, mean)] if (why := reason(marks)) else []
    return sorted(concerns, key=lambda concern: concern.mean)


def recent(
    student: str, shares: Sequence[Mapping[str, float]], medians: Sequence[float]
) -> list[tuple[float, float]]:
    """Each of their last marks, with the class's median."""
    marks = [(each[student], median) for each, median in zip(shares, medians) if student in each]
    return marks[-RECENT:]


def reason(marks: list[tuple[float, float]]) -> str:
    """Marks are set against the median, so that a hard assignment names nobody."""
    weak = sum(share < min(LOW, median) or share <= median - GAP for share, median in marks)
    if weak >= 2:
        return f"low or missing in {weak} of the last {len(marks)}"
    leads = [share - median for share, median in marks]
    is_sliding = len(leads) == RECENT and leads[0] > leads[1] > leads[2]
    if is_sliding and leads[-1] < 0 and leads[0] - leads[-1] >= GAP:
        return "lost ground twice running"
    return ""
