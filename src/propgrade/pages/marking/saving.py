"""Gives a pile its mark, and takes it back. The caller holds the transaction."""

from datetime import UTC, datetime

from propgrade.pages.marking.desk import Step
from propgrade.pages.marking.forms import Refused
from propgrade.pages.marking.piles import Pile, Piles
from propgrade.record.gradebook.given import Given, Signature

REGRADED = "This work has just been graded again, and its answer has changed. Read it."
SAVE_AGAIN = "Save again to replace that."


def check_unchanged(piles: Piles, pile: Pile, answer: str, version: str) -> None:
    """`answer` and `version` are those of the pile when the marker was shown it."""
    if pile.answer.key != answer:
        raise Refused(REGRADED)
    if pile.version != version:
        who = " and ".join(piles.markers(pile)) or "someone else"
        raise Refused(f"It was changed by {who} while you had it open. {SAVE_AGAIN}")


def save(piles: Piles, pile: Pile, given: Given, marker: str) -> Step:
    column, now = piles.column, datetime.now(UTC).replace(microsecond=0)
    signature = Signature(marker, now, pile.answer.key, piles.part.points, *given[:2])
    signatures = column.signatures(entry.student for entry in pile.entries)
    column.give(pile.entries, given)
    for entry in pile.entries:
        column.set_signatures(entry.student, [*signatures.get(entry.student, []), signature])
    return Step([entry.id for entry in pile.entries], pile.answer.key, pile.given, given)


def undo(piles: Piles, step: Step, marker: str) -> list[str]:
    """Gives the students, if the mark is still this marker's for them all."""
    column, wanted = piles.column, set(step.submissions)
    alike = [p for p in piles.all if (p.answer.key, p.given) == (step.answer, step.after)]
    entries = [entry for pile in alike for entry in pile.entries if entry.id in wanted]
    signatures = column.signatures(entry.student for entry in entries)
    last = [signatures[entry.student][-1] for entry in entries if signatures.get(entry.student)]
    if sum(signature.marker == marker for signature in last) < len(wanted):
        raise Refused("Your last mark cannot be undone: it, or its answer, has changed since.")
    column.give(entries, step.before)
    for entry in entries:
        column.set_signatures(entry.student, signatures[entry.student][:-1])
    return [entry.student for entry in entries]
