"""The one gate before a grade leaves: why it must wait, and what would release it."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from propgrade.pages.holds import concerns, hold_words
from propgrade.record.gradebook.facts import EarlierMark, Released
from propgrade.record.gradebook.student_record import StudentRecord
from propgrade.record.hand_ins import HandIns
from propgrade.record.roster.roster import by_case

NEW_WORK = "This submission has not been graded yet."
STALE = "The graders have changed since it was graded. Run `propgrade grade`."
FLAGGED = "It is flagged. Read it, then release it, which takes the flag off."
TOTAL_IS_OLDER = (
    "The work has changed since its total was set by hand. Set the total again, or --clear it."
)


class Gate:
    def __init__(self, hand_ins: HandIns, folders: Iterable[str]) -> None:
        self.hand_ins, self.roster, self.folders = hand_ins, hand_ins.roster, folders

    @cached_property
    def by_case(self) -> dict[str, list[str]]:
        return by_case({*self.roster.people, *self.folders})

    def twins(self, student: str) -> list[str]:
        """Ids that differ from this one only in case, and that nobody has told apart from it."""
        settled = [student, *self.roster.person(student).differs_from]
        alike = self.by_case.get(student.casefold(), [])
        return [other for other in alike if other not in settled and self.roster.gets_grades(other)]

    def holds(self, record: StudentRecord, unsure: list[str]) -> list[str]:
        """Those that staff have not released. A release lapses with new work."""
        released = self.hand_ins.facts.get(Released, record.owner)
        settled = released.holds if released.work == record.handed_in else []
        holds = [*self.about_the_person(record, unsure)]
        if not record.total:
            holds += filter(None, self.about_the_work(record))
        return [hold for hold in holds if hold not in settled]

    def about_the_person(self, record: StudentRecord, unsure: list[str]) -> Iterator[str]:
        student = record.student
        for twin in self.twins(student):
            yield (
                f"Are {student} and {twin} one person? If so, `propgrade merge {student} {twin}`; "
                "if not, release."
            )
        if record.total and record.handed_in not in ("", record.total.work):
            yield TOTAL_IS_OLDER
        for assignment in unsure:
            yield f"Its grace days depend on when {assignment} was handed in. Settle that first."

    def about_the_work(self, record: StudentRecord) -> Iterator[str]:
        yield from map(hold_words, record.report.holds)
        if record.work and not record.is_outdated:
            for hold in self.hand_ins.holds(record.owner, record.due):
                yield hold_words(hold, self.hand_ins.folder_name(record.owner))
        for earlier in open_marks(record):
            mark = record.marks[earlier.notebook].get(earlier.cell)
            if mark and mark.auto is not None and (earlier.manual is not None or earlier.extra):
                yield f"{earlier} Mark it again, or release it with its automatic mark."


def open_marks(record: StudentRecord) -> list[EarlierMark]:
    """The last earlier mark of each answer that has not been marked again."""
    found = []
    for earlier in {(each.notebook, each.cell): each for each in record.earlier_marks}.values():
        marks = record.marks.get(earlier.notebook)
        mark = marks and marks.get(earlier.cell)
        if marks and not (mark and (mark.manual is not None or mark.extra)):
            found.append(earlier)
    return found


def may_leave(record: StudentRecord, partial: bool = False) -> bool:
    return record.status == "graded" or (partial and record.status == "awaiting marking")


def notes(record: StudentRecord) -> list[str]:
    """What staff should know of a grade: above all, why it waits and what would release it."""
    if record.total:
        return [*record.holds, f"The total was set by hand: {record.total.reason}"]
    if record.is_outdated:
        return [NEW_WORK]
    held = [hold_words(hold) for hold in record.report.holds]
    found = [concern for concern in concerns(record.report) if concern not in held]
    found += record.holds
    if record.status == "held":
        is_only_flagged = record.flagged and not any(h in record.holds for h in held)
        found += [STALE] * record.is_stale + [FLAGGED] * is_only_flagged
    if record.status != "graded":
        said = " ".join(found)
        found += [str(earlier) for earlier in open_marks(record) if str(earlier) not in said]
    return found
