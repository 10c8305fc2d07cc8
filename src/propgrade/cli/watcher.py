"""The loop of `watch`: it looks for attempts, shares out the workers, and outlasts failures."""

import contextlib
import math
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from pathlib import Path

import msgspec

from propgrade.cli.watched import Answer, Job, Retry, Watched
from propgrade.grading.pool import local_pool, refuse_low_limits
from propgrade.grading.worker import WORKER, Task, grade_submission, open_bundle
from propgrade.lms.inboxes import Attempt
from propgrade.model.bundle.contents import Bundle
from propgrade.model.bundle.store import bundle_file, engine_digest
from propgrade.model.course import nbgrader_config
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.policy import Policy
from propgrade.model.terminal import say
from propgrade.pages.practice import PracticeResult

TICK = 0.1  # seconds
TASKS: dict[str, Task] = {}  # by assignment; a worker is forked with them


def warm_up(assignment: str) -> None:
    with contextlib.suppress(Problem):  # the first attempt meets it again, and reports it
        open_bundle(TASKS[assignment])


def answer(job: Job) -> Answer:
    """In a worker. Work that cannot be read is told so, even past the limit, and does not count."""
    task = TASKS[job.assignment]
    assert isinstance(task.bundle, Bundle)
    _, report = grade_submission(task, replace(job.submission, turn=0))
    started = time.monotonic()
    is_graded = not report.ungradable and job.used_today < job.settings.attempts_per_day
    if is_graded:
        report = WORKER.grade(job.submission)
    counts = is_graded and not report.is_engine_failure
    used_today = job.used_today + 1 if counts else job.used_today
    result = PracticeResult(task.bundle, job.settings, report, used_today, is_graded)
    page = result.page(job.title, job.submission.student, job.handed_in)
    kept = msgspec.structs.replace(report, notebooks={}) if counts else None
    return Answer(page.encode(errors="replace"), result.for_staff, kept, time.monotonic() - started)


class Watcher:
    """A student has one worker at a time, and those who were slow last time have half of them."""

    def __init__(self, course: Course, watched: list[Watched], policy: Policy, jobs: int) -> None:
        refuse_low_limits(policy)
        self.course, self.watched, self.policy = course, watched, policy
        self.most_jobs = self.jobs = jobs
        self.running: dict[Future[Answer], tuple[Watched, Attempt]] = {}
        self.retries: dict[Hashable, Retry] = defaultdict(Retry)  # of assignments and attempts
        self.is_once, self.answered = False, 0
        files = course.root / "course.yml", course.root / nbgrader_config.FILE
        self.dates = {file: date_of(file) for file in files}

    def answer_all(self) -> None:
        self.is_once = True
        self.look()
        while any(each.waiting for each in self.watched):
            self.prepare([each for each in self.watched if each.waiting])
            if students := {attempt.student for each in self.watched for attempt in each.waiting}:
                self.work(min(self.most_jobs, len(students)))
        say(f"Attempts answered: {self.answered}. The pages are in practice/.")
        if self.retries:
            raise Problem("Not every attempt was answered. Run the command again to go on.")

    def watch_until_changed(self) -> None:
        """Until the settings or a build have. Of several assignments, each is made ready when it
        gets its first attempt."""
        for each in self.watched:
            say(f"Watching {each.inbox.place} for {each.name}.")
        if len(self.watched) == 1:
            self.prepare(self.watched)
        while not self.has_changed():
            self.work(self.most_jobs)
            self.prepare([each for each in self.watched if each.waiting])

    def has_changed(self) -> bool:
        return not self.is_once and any(date_of(file) != was for file, was in self.dates.items())

    def prepare(self, wanted: list[Watched]) -> None:
        for each in (each for each in wanted if not each.bundle):
            try:
                each.prepare()
            except (Problem, OSError) as error:
                for attempt in each.waiting:
                    self.retries[key_of(each, attempt)].put_off()
                each.waiting = []
                say(f"{each.name} has no practice until this is mended: {error}", stderr=True)
            file = bundle_file(self.course, each.name)
            self.dates[file] = date_of(file)

    def work(self, jobs: int) -> None:
        """With one set of workers, until they need another bundle or one of them is killed."""
        self.jobs = jobs
        TASKS.clear()
        for each in self.watched:
            if each.bundle:
                TASKS[each.name] = Task(each.bundle, self.policy, engine_digest(), preloads=True)
        with local_pool(jobs) as pool:
            try:
                if TASKS and not self.is_once:
                    wait([pool.submit(warm_up, [*TASKS][-1]) for _ in range(jobs)])
                while not self.has_changed() and self.step(pool):
                    pass
            except BrokenProcessPool:
                say("A worker was killed, so new ones are started.", stderr=True)
        self.running.clear()
        for each in self.watched:  # whatever was running is found again
            each.next_look = 0.0
        self.look()

    def step(self, pool: Executor) -> bool:
        """Whether these workers can go on."""
        self.look()
        if any(each.waiting and not each.bundle for each in self.watched):
            return False
        while len(self.running) < self.jobs and (chosen := self.next_attempt()):
            each, attempt = chosen
            each.waiting.remove(attempt)
            with self.surviving(each, attempt):
                self.running[pool.submit(answer, each.job_for(attempt))] = chosen
        if self.running:
            self.finish(wait(self.running, TICK, FIRST_COMPLETED).done)
        elif self.is_once:
            return False
        else:
            time.sleep(TICK)
        return True

    def look(self) -> None:
        for each in self.watched:
            if each.next_look <= time.monotonic() and self.is_due(each.name):
                with self.surviving(each):
                    each.look()
                    each.next_look = math.inf if self.is_once else each.next_look
                    if self.retries.pop(each.name, None):
                        say(f"{each.name}: {each.inbox.place} can be reached again.")
                # What is being graded has been found again, so its author waits for the next look.
                busy = {attempt.student for _, attempt in self.running.values()}
                each.waiting = [
                    attempt
                    for attempt in each.waiting
                    if attempt.student not in busy and self.is_due(key_of(each, attempt))
                ]

    def is_due(self, key: Hashable) -> bool:
        return key not in self.retries or (self.retries[key].is_due and not self.is_once)

    def next_attempt(self) -> tuple[Watched, Attempt] | None:
        """Assignments go in order, since a worker is slow to change from one to another."""
        busy = {attempt.student for _, attempt in self.running.values()}
        free = [(each, a) for each in self.watched for a in each.waiting if a.student not in busy]
        quick = [(each, attempt) for each, attempt in free if attempt.student not in each.slow]
        slow_jobs = sum(attempt.student in each.slow for each, attempt in self.running.values())
        return next(iter(quick or (free if slow_jobs < self.jobs / 2 else [])), None)

    def finish(self, done: set[Future[Answer]]) -> None:
        for future in done:
            each, attempt = self.running.pop(future)
            if error := future.exception():
                self.put_off(each, attempt, error)
                continue
            with self.surviving(each, attempt):
                each.deliver(attempt, future.result())
                self.retries.pop(key_of(each, attempt), None)
                self.answered += 1

    @contextlib.contextmanager
    def surviving(self, each: Watched, attempt: Attempt | None = None) -> Iterator[None]:
        try:
            yield
        except (Problem, OSError) as error:
            self.put_off(each, attempt, error)

    def put_off(self, each: Watched, attempt: Attempt | None, error: BaseException) -> None:
        """The others wait for the next look, which shows whether the inbox itself is down."""
        retry = self.retries[key_of(each, attempt) if attempt else each.name]
        retry.put_off()
        each.waiting, each.next_look = [], 0.0 if self.is_once else each.next_look
        subject = f"{each.name}, {attempt.student}" if attempt else each.name
        again = "" if self.is_once else f" It is tried again in {retry.wait:g} s."
        say(f"{subject}: {str(error).rstrip('.') or repr(error)}.{again}", stderr=True)


def key_of(each: Watched, attempt: Attempt) -> Hashable:
    return each.name, attempt.student, attempt.key


def date_of(file: Path) -> int | None:
    try:
        return file.stat().st_mtime_ns
    except FileNotFoundError:
        return None
