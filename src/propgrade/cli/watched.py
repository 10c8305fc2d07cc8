"""One assignment under `watch`: its attempts that wait, and what becomes of each answer."""

import time
from dataclasses import dataclass, replace
from datetime import UTC, date
from typing import NamedTuple

from propgrade.cli.building import practice_bundle, up_to_date
from propgrade.lms.inboxes import (
    Attempt,
    Inbox,
    RemoteInbox,
    Submitted,
    collected_address,
    local_inbox,
)
from propgrade.lms.practice_log import PracticeLog
from propgrade.model.bundle.contents import Bundle
from propgrade.model.bundle.store import current_bundle
from propgrade.model.course.folders import Course
from propgrade.model.course.settings import Practice
from propgrade.model.course.times import local_time
from propgrade.model.files import write_file
from propgrade.model.report import Report
from propgrade.model.submission.files import Submission
from propgrade.model.terminal import say

FIRST_WAIT, LONGEST_WAIT = 2, 300  # seconds, after a failure
SLOW = 10  # seconds for one attempt, after which a student's next ones give way to others
LOOKING_SHARE = 0.2  # of the time, at most


class Job(NamedTuple):
    """All that a worker needs besides the bundle."""

    assignment: str
    title: str
    settings: Practice
    submission: Submission
    handed_in: str
    used_today: int  # before this one


class Answer(NamedTuple):
    page: bytes
    summary: str
    report: Report | None  # if the attempt counts towards the limit
    seconds: float


@dataclass
class Retry:
    """When to try again. The wait doubles with each failure."""

    when: float = 0.0
    wait: float = FIRST_WAIT / 2

    def put_off(self) -> None:
        self.wait = min(2 * self.wait, LONGEST_WAIT)
        self.when = time.monotonic() + self.wait

    @property
    def is_due(self) -> bool:
        return self.when <= time.monotonic()


class Watched:
    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.name, self.log = course, assignment, PracticeLog(course, assignment)
        self.title, self.settings = course.title(assignment), course.practice(assignment)
        address = self.log.address() or collected_address(course, assignment)
        self.inbox: Inbox = (
            RemoteInbox(course, assignment, address) if address else local_inbox(course, assignment)
        )
        self.bundle: Bundle | None = None
        self.waiting: list[Attempt] = []
        self.next_look = 0.0
        self.slow = {name for name, seconds in self.log.last_seconds().items() if seconds > SLOW}

    def look(self) -> None:
        if isinstance(self.inbox, Submitted):
            inbox = local_inbox(self.course, self.name)
            self.inbox = self.inbox if isinstance(inbox, Submitted) else inbox
        started, warning = time.monotonic(), self.inbox.warning
        self.waiting = sorted(self.inbox.unanswered(self.log.answered()), key=lambda a: a.time)
        ended = time.monotonic()
        self.next_look = ended + max(self.inbox.pause, (ended - started) / LOOKING_SHARE)
        if self.inbox.warning != warning:
            say(f"{self.name}: {self.inbox.warning}", stderr=True)

    def prepare(self) -> None:
        """Only a build takes the course's lock."""
        if not (final := current_bundle(self.course, self.name)):
            with self.course.locked():
                (final,) = up_to_date(self.course, [self.name])
        self.bundle = practice_bundle(self.course, final)

    def day_of(self, attempt: Attempt) -> date:
        return attempt.time.replace(tzinfo=UTC).astimezone(self.course.settings.zone).date()

    def job_for(self, attempt: Attempt) -> Job:
        days = self.log.days_of_turns(attempt.student, but_for=attempt.key)
        submission = replace(attempt.read(), turn=len(days) + 1)
        handed_in = local_time(attempt.time, self.course.settings.zone)
        used_today = days.count(self.day_of(attempt))
        return Job(self.name, self.title, self.settings, submission, handed_in, used_today)

    def deliver(self, attempt: Attempt, answer: Answer) -> None:
        """If this is cut short, the attempt is found again unless its page has arrived."""
        student = attempt.student
        self.log.enter(student, attempt.key, self.day_of(attempt), answer.seconds, answer.report)
        write_file(self.log.page_of(student), answer.page)
        attempt.send(answer.page)
        self.log.mark_sent(student, attempt.key)
        if answer.report:
            self.slow = self.slow | {student} if answer.seconds > SLOW else self.slow - {student}
        say(f"{self.name}, {student}: {answer.summary}")
        for fault in answer.report.faults if answer.report else ():
            say(f"{self.name}: a grader is at fault: {fault}", stderr=True)
