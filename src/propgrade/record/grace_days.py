"""Each student's budget of grace days, spent on late work in the order in which it was due."""

from datetime import datetime
from functools import cached_property

from propgrade.record.decisions import MarkGiven, WorkGraded
from propgrade.record.gate import totals_in, unreleased
from propgrade.record.gradebook.facts import Facts
from propgrade.record.hand_ins import HandIns
from propgrade.record.log import Log


class GraceDays:
    """Nothing is stored, so an extension or a corrected time gives its days back."""

    def __init__(self, hand_ins: HandIns) -> None:
        self.hand_ins, self.course = hand_ins, hand_ins.course
        self.budget = self.course.settings.late.grace_days

    @cached_property
    def earlier(self) -> list[HandIns]:
        roster, names = self.hand_ins.roster, self.course.chosen(None)
        every = [HandIns(roster, name, Facts(roster.db, name)) for name in names]
        every.sort(key=lambda hand_ins: hand_ins.deadline("")[0] or datetime.max)
        position = [hand_ins.assignment for hand_ins in every].index(self.hand_ins.assignment)
        return [hand_ins for hand_ins in every[:position] if hand_ins.lateness_costs]

    @cached_property
    def logs(self) -> dict[str, Log]:
        db, skips = self.hand_ins.roster.db, (MarkGiven, WorkGraded)
        return {each.assignment: Log(db, each.assignment, skips) for each in self.earlier}

    def left_before(self, student: str) -> tuple[int, list[str]]:
        """The days left, and the earlier assignments that may have used more of them."""
        left, unsure = self.budget, []
        for hand_ins in self.earlier:
            owner, log = hand_ins.owner(student), self.logs[hand_ins.assignment]
            if hand_ins.is_unfinished(student):
                unsure.append(hand_ins.assignment)
            if not hand_ins.has_folder(owner) or totals_in(log.histories([student])):
                continue
            (due, extension), time = hand_ins.deadline(owner), hand_ins.time(owner)
            if due and time:
                days = self.course.late_days(hand_ins.assignment, due + extension, time)
                left = max(0, left - days)
            elif due and (hold := hand_ins.time_hold(owner, due)):
                histories = log.histories(hand_ins.group(student))
                if unreleased([hold], histories, hand_ins.digest(student)):
                    unsure.append(hand_ins.assignment)
        return left, list(dict.fromkeys(unsure))
