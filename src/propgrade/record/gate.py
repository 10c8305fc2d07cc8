"""The one gate before a grade leaves: why it must wait, and what a release has lifted."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from propgrade.model.holds import Hold, Reason
from propgrade.record.decisions import FlagRaised, GradeReleased, TotalCleared, TotalSet
from propgrade.record.hand_ins import HandIns
from propgrade.record.log import History, Log, every, latest
from propgrade.record.roster.roster import by_case
from propgrade.record.student_record import StudentRecord

# These ask only that somebody reads the work, so taking its flag off in the formgrader lifts them.
ONLY_TO_READ = (
    *(Reason.FLAGGED, Reason.UNGRADABLE),
    *(Reason.ANSWER_MISPLACED, Reason.OTHER_FILES, Reason.NOTEBOOK_MISSING),
)
# These are about one person, so a release of their partner leaves them.
PERSONAL = (Reason.TOTALS_CONFLICT, Reason.WORK_CHANGED_SINCE_TOTAL, Reason.GRACE_DAYS_UNSURE)


def may_leave(record: StudentRecord, partial: bool = False) -> bool:
    return record.status == "graded" or (partial and record.status == "awaiting marking")


def unreleased(holds: Iterable[Hold], histories: Sequence[History], work: str) -> list[Hold]:
    """A release is for the files that were there at the time. Only a flag stays off for good."""
    lifted = {
        hold
        for release in every(histories, GradeReleased)
        for hold in release.holds
        if release.work == work or hold.reason is Reason.FLAGGED
    }
    return [hold for hold in holds if hold not in lifted]


def totals_in(histories: Sequence[History]) -> list[TotalSet]:
    """The last of them counts. There are several only after a merge."""
    last = latest(histories, TotalSet, TotalCleared)
    return [entry for entry in last if isinstance(entry, TotalSet)]


def flags_in(histories: Sequence[History], after: int = 0) -> list[Hold]:
    flags = (flag for flag in every(histories, FlagRaised) if flag.number > after)
    return [flag_hold(flag) for flag in flags]


def flag_hold(flag: FlagRaised) -> Hold:
    cell = flag.place.cell if flag.place else ""
    return Hold(Reason.FLAGGED, cell, (flag.by, flag.reason, flag.action))


def holds_on_work(record: StudentRecord, histories: Sequence[History]) -> list[Hold]:
    """Those that grading and markers raise."""
    report = record.report
    ungradable = [Hold(Reason.UNGRADABLE)] if report.ungradable or report.faults else []
    return [*ungradable, *report.holds, *flags_in(histories)]


def flagging_holds(record: StudentRecord, histories: Sequence[History]) -> list[Hold]:
    """nbgrader's flag is on while there are any."""
    return unreleased(holds_on_work(record, histories), histories, record.work)


class Gate:
    def __init__(self, hand_ins: HandIns, log: Log, folders: Iterable[str]) -> None:
        self.hand_ins, self.roster, self.log, self.folders = hand_ins, hand_ins.roster, log, folders

    @cached_property
    def by_case(self) -> dict[str, list[str]]:
        return by_case({*self.roster.people, *self.folders})

    def twins(self, student: str) -> list[str]:
        """Ids that may be this person's too: in another case, or merged once and since back."""
        merged, roster = self.roster.log.merged, self.roster
        others = {*self.by_case.get(student.casefold(), []), merged.get(student, student)}
        others.update(old for old, new in merged.items() if new == student)
        return [
            other
            for other in sorted(others - {student})
            if other in self.by_case.get(other.casefold(), [])
            and (roster.gets_grades(other) or merged.get(student) == other)
            and not roster.are_told_apart(student, other)
        ]

    def holds(self, record: StudentRecord, unsure: list[str]) -> list[Hold]:
        """Those not released. `unsure` are the assignments on which its grace days depend."""
        group, work = self.hand_ins.group(record.student), record.handed_in
        histories = self.log.histories(group)
        own = [Hold(Reason.GRACE_DAYS_UNSURE, assignment) for assignment in unsure]
        if record.total:  # it settles all that was open when it was set
            own += self.about_the_total(record, record.total)
            shared = flags_in(histories, after=record.total.number)
        else:
            shared = holds_on_work(record, histories)
            shared += self.hand_ins.holds(record.owner, record.due)
            shared += [hold for mark in record.all_marks() for hold in mark.holds]
        return [
            *(Hold(Reason.SAME_PERSON, twin, (m,)) for m in group for twin in self.twins(m)),
            *unreleased(own, self.log.histories([record.student]), work),
            *unreleased(shared, histories, work),
        ]

    def about_the_total(self, record: StudentRecord, total: TotalSet) -> Iterator[Hold]:
        totals = totals_in(self.log.histories([record.student]))
        if len({round(each.score / (each.out_of or 1), 6) for each in totals}) > 1:
            figures = ", ".join(f"{each.score:g} of {each.out_of:g}" for each in totals)
            yield Hold(Reason.TOTALS_CONFLICT, details=(figures, *(t.action for t in totals)))
        if record.handed_in not in ("", total.work):
            yield Hold(Reason.WORK_CHANGED_SINCE_TOTAL, details=(total.action,))
        elif total.work and not record.handed_in and self.hand_ins.is_unfinished(record.student):
            yield Hold(Reason.COLLECT_UNFINISHED)  # between taking the old work and placing the new
