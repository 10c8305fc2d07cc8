"""What a class is stuck on before the deadline, by each student's last practice attempt."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from propgrade.model.report import Report
from propgrade.pages.class_summary import lists
from propgrade.pages.failures import Group
from propgrade.pages.practice import outcome

MANY_ATTEMPTS = 4


@dataclass
class PracticeSummary:
    title: str
    reports: Mapping[str, Report]
    attempts: Mapping[str, int]  # of each student
    pages: Mapping[str, Mapping[str, str]]  # the address of each one's practice page

    def exercises(self) -> dict[str, dict[str, list[str]]]:
        """The students with each outcome."""
        found: dict[str, dict[str, list[str]]] = defaultdict(lists)
        for student, report in self.reports.items():
            for marks in report.exercises:
                found[marks.exercise][outcome(marks)].append(student)
        return found

    def mistakes(self) -> list[tuple[str, Group]]:
        """The commonest first. Students meet different cases, so an unnamed mistake is known by its
        symptom, and not by its results."""
        groups: dict[tuple[str, str], Group] = {}
        for student, report in self.reports.items():
            for marks in report.exercises:
                if not (marks.is_full or marks.is_unattempted or marks.fault):
                    group = Group([], marks)
                    key = marks.exercise, marks.mistake or group.symptom
                    groups.setdefault(key, group).students.append(student)
        found = [(exercise, group) for (exercise, _), group in groups.items()]
        return sorted(found, key=lambda each: -len(each[1].students))

    def stuck(self) -> dict[str, list[str]]:
        """Those who keep trying, the most attempts first, with the exercises that still fail."""
        found = {}
        for student in sorted(self.reports, key=lambda student: -self.attempts[student]):
            exercises = self.reports[student].exercises
            failing = [m.exercise for m in exercises if not (m.is_full or m.is_unattempted)]
            if failing and self.attempts[student] >= MANY_ATTEMPTS:
                found[student] = failing
        return found

    def would_be_held(self) -> list[str]:
        return [student for student, report in self.reports.items() if report.holds]
