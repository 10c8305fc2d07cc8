"""What a student is told of an attempt before the deadline, as a page and as text."""

from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from propgrade.model.bundle.contents import Bundle
from propgrade.model.cell_ids import exercise_of
from propgrade.model.course.settings import Practice
from propgrade.model.holds import Hold, Reason
from propgrade.model.report import Marks, NearMiss, Report
from propgrade.model.submission.notebook import Cell
from propgrade.pages import render
from propgrade.pages.cells import Formatter
from propgrade.pages.marks import marks_html, marks_text

NOTICE = (
    "This is practice, not a grade. Your grade will come from other cases, so passing here does "
    "not promise full marks."
)
WOULD_BE_HELD = (
    "As it is, your grade would wait until a person had looked at your work. If you cannot mend "
    "it, tell your instructor."
)
# `{0}` is a hold's first detail, and `{all}` is all of them.
TO_MEND = {
    Reason.MISSING_LIBRARY: (
        "{subject} needs a library that the grading machine lacks ({0}). Do without it."
    ),
    Reason.OTHER_VERSION: (
        "{subject} may depend on your version of NumPy or pandas ({0}). Write that another way."
    ),
    Reason.NEWER_SYNTAX: (
        "{subject} uses syntax that is newer than the grading machine's Python ({0}). "
        "Write it another way."
    ),
    Reason.MISSING_FILE: "{subject} needs a file that you did not hand in ({0}). Hand it in too.",
    Reason.RESOURCE_LIMIT: "{subject} ran into a limit ({0}). Use less memory or disk.",
    Reason.SLOW_STATEMENT: (
        "{subject} needs a statement that did not finish ({0}). Make it end sooner."
    ),
    Reason.SHELL_COMMAND: "{subject} may need the command `{0}`, which grading does not run.",
    Reason.REFUSED_BY_SANDBOX: "{subject} did something that grading does not allow ({0}).",
    Reason.RIGHT_ELSEWHERE: "{subject} is given several values in the notebook. Keep only one.",
    Reason.EXERCISE_ABSENT: "{subject} is not in your notebook. Fetch the assignment again.",
    Reason.RIVAL_FILES: "{subject} was graded, and not {all}. Hand in only one notebook.",
    Reason.OTHER_FILES: "{subject} was graded, and not {all}. Hand in only one notebook.",
    Reason.STUB_FILE_MISSING: "{subject} was not handed in. Hand it in with the notebook.",
    Reason.STUB_FILE_FAILS: "{subject} fails as it is imported. Run its cell to see the error.",
    Reason.ANSWER_MISPLACED: "The answer to {subject} is not in its cell. Put it there.",
    Reason.HANDOUT_CHANGED: (
        "You changed {subject}, and grading uses the original. Put your code in the notebook."
    ),
}
NOT_THEIRS = "{subject} could not be checked properly. Please tell your instructor."


@dataclass
class PracticeResult:
    bundle: Bundle
    settings: Practice
    report: Report
    used_today: int  # attempts, with this one if it counts
    is_graded: bool  # or else it was only read

    @property
    def refusal(self) -> str:
        """Why there are no verdicts."""
        if self.report.is_engine_failure:
            return "The grader went wrong on this attempt. Please tell your instructor."
        if self.report.ungradable:
            return f"This attempt cannot be graded. {self.report.ungradable} Please hand in again."
        if not self.is_graded:
            return (
                "Your notebook can be read, and it is handed in. It gets no verdicts, because you "
                "have used all of today's practice attempts."
            )
        return ""

    @property
    def allowance(self) -> str:
        most = self.settings.attempts_per_day
        return f"Practice attempts left today: {max(0, most - self.used_today)} of {most}."

    @cached_property
    def exercises(self) -> list[Marks]:
        return [as_practice(marks, self.settings.lines) for marks in self.report.exercises]

    @property
    def summary(self) -> str:
        passing = sum(marks.is_full for marks in self.exercises)
        return f"Exercises that pass: {passing} of {len(self.exercises)}"

    @property
    def for_staff(self) -> str:
        if self.report.ungradable:
            return f"It cannot be graded. {self.report.ungradable}"
        if not self.is_graded:
            return "It is past the day's limit."
        return f"{self.summary}. It would be held." if self.report.holds else f"{self.summary}."

    @property
    def to_mend(self) -> list[str]:
        """What would hold the grade."""
        return list(dict.fromkeys(map(advice_on_hold, self.report.holds)))

    @property
    def untold(self) -> str:
        names = [exercise_of(cell.id) for cell in self.bundle.cells if cell.role == "tests"]
        told = {marks.exercise for marks in self.exercises}
        untold = ", ".join(name for name in names if name not in told)
        return f"Practice gives no verdict on {untold}." if untold else ""

    def untried(self, marks: Marks) -> str:
        """Of an exercise that has a verdict."""
        bundled = self.bundle.exercises.get(marks.exercise)
        if not bundled or all(bundled.cases):
            return ""
        count = sum(not cases for cases in bundled.cases)
        return f"Practice does not try {count} of its {len(bundled.cases)} properties."

    @property
    def unanswered(self) -> str:
        scores = self.report.scores.get(self.bundle.assignment, {})
        blank = [c.id for c in self.bundle.cells if c.role == "answer" and c.id in scores]
        return f"You have not yet answered {', '.join(blank)}." if blank else ""

    def page(self, title: str, student: str, handed_in: str) -> str:
        answers = [cell.for_student() for cell in answers_in(self.bundle, self.report)]
        return render(
            "practice.html",
            result=self,
            title=title,
            student=student,
            handed_in=handed_in,
            notice=NOTICE,
            would_be_held=WOULD_BE_HELD,
            answers=answers,
            formatter=Formatter(self.report.notebooks.get(self.bundle.assignment, [])),
            marks_html=marks_html,
            outcome=outcome,
        )

    def text(self) -> str:
        if self.refusal:
            return f"{self.refusal}\n{self.allowance}"
        parts = [f"{NOTICE}\n{self.allowance}", self.summary if self.exercises else ""]
        if self.to_mend:
            parts.append("\n".join([f"Mend this first. {WOULD_BE_HELD}", *self.to_mend]))
        parts += [*self.report.notes, self.unanswered, self.untold]
        for marks in self.exercises:
            _, *verdicts = marks_text(marks).split("\n")  # its heading has a score
            heading = f"{marks.exercise}: {outcome(marks)}. {self.untried(marks)}".strip()
            parts.append("\n".join([heading, *verdicts]))
        return "\n\n".join(filter(None, parts))


def as_practice(marks: Marks, shows_lines: bool) -> Marks:
    """Without the credit for being near, and perhaps without anything that points to a line."""
    if shows_lines:
        near = marks.near_miss
        hint = near and NearMiss(near.edits, near.slips, near.lines, is_guess=near.is_guess)
        return replace(marks, near_miss=hint)
    verdicts = [
        replace(verdict, failure=verdict.failure and replace(verdict.failure, own_lines=[]))
        for verdict in marks.verdicts
    ]
    return replace(marks, near_miss=None, verdicts=verdicts)


def outcome(marks: Marks) -> str:
    if marks.fault:
        return "not checked"
    if marks.is_unattempted:
        return "not attempted"
    return "passes" if marks.is_full else "does not pass yet"


def advice_on_hold(hold: Hold) -> str:
    details = hold.details or ("",)
    words = TO_MEND.get(hold.reason, NOT_THEIRS)
    return words.format(*details, subject=exercise_of(hold.subject), all=", ".join(details))


def answers_in(bundle: Bundle, report: Report) -> list[Cell]:
    """The cells that a person marks, less the blank ones."""
    names = {cell.id for cell in bundle.cells if cell.role == "answer"}
    names -= report.scores.get(bundle.assignment, {}).keys()
    return [cell for cell in report.notebooks.get(bundle.assignment, []) if cell.grade_id in names]
