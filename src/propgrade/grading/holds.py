"""Why a grade is held, in words that tell staff what they can do."""

from collections.abc import Iterable

from propgrade.sandbox.policy import Obstacle

UNCONFINED = "If you trust the code, grade this student with --force --unconfined."
CAUSES = {
    "library": "needs a library, or a part of one, that the grader lacks ({seen}). Install it, or "
    "add the student's missing file, and grade with --force.",
    "syntax": "uses syntax that is newer than the grader's Python ({seen}). Grade with a later "
    "Python and --force, or respell that line in submitted/.",
    "file": "needs a file that was not handed in ({seen}). Put it beside the notebook.",
    "limit": "ran into a limit ({seen}). Raise `memory_mb` or `disk_mb`, if it is reasonable.",
    "time": "needs a statement that did not finish ({seen}). Raise `cell_seconds`, if it is slow "
    "and not endless.",
    "ambiguous": "is wrong where it is checked, but right at another place in the notebook. "
    "Decide which the student meant.",
    "absent": "is not in the notebook at all, which may come from a release before it was added. "
    "Mark it by hand, or take the exercise out.",
    "command": "may need the command `{seen}`, which cannot run confined. " + UNCONFINED,
    "refusal": "did something that confinement refuses ({seen}). " + UNCONFINED,
}


def holds_for(subject: str, obstacles: Iterable[Obstacle]) -> list[str]:
    """One reason for each kind of obstacle that a failing exercise or test met."""
    first: dict[str, str] = {}
    for kind, seen in obstacles:
        first.setdefault(kind if kind in CAUSES else "refusal", seen.partition("\n")[0])
    return [f"{subject} {CAUSES[kind].format(seen=seen)}" for kind, seen in first.items()]
