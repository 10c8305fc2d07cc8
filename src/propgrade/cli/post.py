"""`propgrade post`: grades and feedback pages, straight to Canvas."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Annotated, Any

import typer
from typer import Argument

from propgrade.cli.arguments import Id, Overwrite, Partial, Yes, here
from propgrade.cli.summaries import why_it_waits
from propgrade.lms import canvas
from propgrade.model.errors import Problem
from propgrade.model.files import digest
from propgrade.model.numbers import figure
from propgrade.model.terminal import say, say_some, with_progress
from propgrade.pages.publisher import Publisher, publishers
from propgrade.record.gradebook.facts import Attempts, InLms, Sent
from propgrade.record.student_record import StudentRecord

NOT_OURS = "Left as it was: Canvas has a grade that we did not post (--overwrite replaces it)"
OTHER_WORK = "Left as it was: Canvas has other work than was graded; collect again"
ONE_FOR_ALL = "Left as it was: Canvas gives the whole group one grade, and ours differ or wait"


@dataclass
class Change:
    student: str
    submission: Any
    grade: float
    is_penalty_ours: bool  # so Canvas must not take its own
    pages: dict[str, Any] = field(default_factory=dict)  # those that Canvas lacks, by name

    @property
    def needs_grade(self) -> bool:
        is_penalised_there = self.is_penalty_ours and self.submission.points_deducted
        return score_of(self.submission) != self.grade or bool(is_penalised_there)

    def __str__(self) -> str:
        was = score_of(self.submission)
        words = [f"{'none' if was is None else figure(was)} → {figure(self.grade)}"]
        words = words if self.needs_grade else []
        words += ["Canvas's late penalty turned off"] * (self.needs_grade and self.is_penalty_ours)
        return f"{self.student}: {', '.join(words + ['feedback page'] * bool(self.pages))}"


def score_of(submission: Any) -> float | None:
    """Before Canvas's own late penalty."""
    if submission.score is None:
        return None
    return round(float(submission.score + (submission.points_deducted or 0)), 2)


def post(
    assignment: Id,
    address: Annotated[str | None, Argument(metavar="[URL]", help="Default: as collected.")] = None,
    partial: Partial = False,
    overwrite: Overwrite = False,
    yes: Yes = False,
) -> None:
    course = here(or_classic=True)
    for recorder in publishers(course, [assignment]):
        if not (address := address or recorder.facts.get(InLms).address):
            raise Problem("Give the assignment's address in Canvas, or collect it from there.")
        remote = canvas.CanvasAssignment(address)
        plan = Plan(recorder, remote, partial, overwrite)
        changes = [change for change in plan.changes() if change.needs_grade or change.pages]
        say(f"{remote.assignment.name}, at {remote.address}, out of {figure(plan.worth)}.")
        for heading, lines in plan.left.items():
            say_some(heading, lines)
        say_some("To post", [str(change) for change in changes])
        if not changes:
            say("There is nothing to post.")
        elif yes or typer.confirm("Post these?"):
            send(recorder, remote, changes, plan.worth)
        else:
            say("Nothing was posted.")


def send(
    recorder: Publisher, remote: canvas.CanvasAssignment, changes: list[Change], worth: float
) -> None:
    """What is still to do is read from Canvas each time, so a run that stops can be repeated."""
    recorder.note_sent("Canvas", worth, [(change.student, change.grade) for change in changes])
    for done, change in enumerate(with_progress(changes, len(changes), "Posting")):
        try:
            if change.needs_grade:
                remote.set_grade(change.submission, figure(change.grade), change.is_penalty_ours)
            for name, page in change.pages.items():
                remote.attach(change.submission, name, page.read_bytes())
        except ConnectionError as error:
            raise Problem(
                f"{error}\nIt stopped at {change.student}, with {done} of {len(changes)} posted. "
                "Run the command again to go on."
            ) from None
    say(f"Posted for {len(changes)} students.")


class Plan:
    def __init__(
        self, recorder: Publisher, remote: canvas.CanvasAssignment, partial: bool, overwrite: bool
    ) -> None:
        self.recorder, self.remote = recorder, remote
        self.partial, self.overwrite = partial, overwrite
        self.worth = remote.assignment.points_possible or recorder.worth
        self.left: dict[str, list[str]] = defaultdict(list)
        recorder.note_sent("Canvas", self.worth, [])  # so that the pages are on Canvas's scale

    def changes(self) -> list[Change]:
        submissions = self.remote.submissions("submission_comments")
        by_name, claims = defaultdict(list), defaultdict(list)
        for submission in submissions:
            for name in canvas.names_of(submission):
                by_name[name].append(submission)
        for student, record in self.recorder.refresh().items():
            if len(found := by_name.get(self.name_in_canvas(student), [])) == 1:
                claims[found[0]].append(record)
            else:
                self.left["Not found in Canvas, or found twice"].append(student)
        changes = []
        for submission, (record, *others) in claims.items():
            if others:
                twice = " and ".join(each.student for each in [record, *others])
                self.left["Left as it was: one person in Canvas; merge them"].append(twice)
            elif obstacle := self.obstacle(record, submission):
                self.left[obstacle[0]].append(obstacle[1])
            else:
                changes.append(self.change(record, submission))
        return self.without_split_groups(changes, submissions)

    def name_in_canvas(self, student: str) -> str:
        roster = self.recorder.roster
        origins = roster.origins.get(student, {}).values()
        keys = [o.key for o in origins if o.system == "Canvas" and not o.is_anonymous]
        stated = getattr(roster.people.get(student), "lms_user_id", None)
        return f"id {keys[0]}" if keys else (stated or student).casefold()

    def obstacle(self, record: StudentRecord, submission: Any) -> tuple[str, str] | None:
        student, facts = record.student, self.recorder.facts
        if waiting := why_it_waits(self.recorder, record, self.partial):
            return waiting
        if submission.excused:
            return "Left as it was: excused", student
        group = self.recorder.hand_ins.group(student)
        collected = max(facts.get(Attempts, member).last.upload for member in group)
        if not record.total and canvas.last_upload(submission) > collected:
            return OTHER_WORK, student
        grade, there = round(record.grade(self.worth), 2), score_of(submission)
        if self.overwrite or there in (None, grade, *facts.get(Sent, student).grades):
            return None
        return NOT_OURS, f"{student}: {there:g} there, {figure(grade)} here"

    def change(self, record: StudentRecord, submission: Any) -> Change:
        is_ours = bool(record.total) or self.recorder.hand_ins.lateness_costs
        grade = round(record.grade(self.worth), 2)
        change = Change(record.student, submission, grade, is_ours and bool(submission.late))
        attached = canvas.attached_names(submission)
        for page in self.recorder.views(record.student, "feedback").values():
            start = re.sub(r"\W", "_", page.stem) + "-feedback-"
            name = start + digest(page.read_bytes())[:8]
            ours = [each for each in attached if each.startswith(start)]
            if not (ours and ours[-1].startswith(name)):  # Canvas may number a name that it has
                change.pages[f"{name}.html"] = page
        return change

    def without_split_groups(self, changes: list[Change], submissions: list[Any]) -> list[Change]:
        if getattr(self.remote.assignment, "grade_group_students_individually", False):
            return changes
        ours = {change.submission: change.grade for change in changes}
        grades: dict[int | None, set[float | None]] = defaultdict(set)
        for submission in submissions:
            if (group := canvas.group_of(submission)) and not submission.excused:
                grades[group].add(ours.get(submission))
        split = [c for c in changes if len(grades[canvas.group_of(c.submission)]) > 1]
        self.left[ONE_FOR_ALL] += [change.student for change in split]
        return [change for change in changes if change not in split]
