"""Grades an attempt on a hand of cases, dealt from a practice bundle's pool."""

import math
import random

from propgrade.author.task import foundations
from propgrade.grading import layout
from propgrade.grading.diagnosis import PROBES, telling_cases
from propgrade.grading.grade import OpenBundle, choose_work, grade
from propgrade.grading.stub_files import StubFiles
from propgrade.model.bundle.contents import BundledExercise
from propgrade.model.report import Report
from propgrade.model.submission.files import Submission

# The pool's size, in hands. Over 2, so that the next hand is all new, and not whole, so that a
# hand does not come round again.
POOL_FACTOR = 2.3


def grade_practice(opened: OpenBundle, submission: Submission) -> Report:
    """The report leaves out each law that has no practice cases. Raises Ungradable."""
    bundle = opened.contents
    if not submission.turn:
        choice = choose_work(bundle, StubFiles(bundle, submission).rest())
        layout.check_is_this_assignment(bundle, choice.cells)
        return Report()
    keep_values_secret(opened)
    for name, suite in opened.suites.items():
        seed = f"{submission.student} {name}"
        hands = deal(bundle.exercises[name], seed, submission.turn)
        suite.dealt = {law.name: hand for law, hand in zip(suite.exercise.laws, hands)}
    report = grade(opened, submission)
    untried = {name for name, exercise in bundle.exercises.items() if not any(exercise.cases)}
    report.exercises = [marks for marks in report.exercises if marks.exercise not in untried]
    for marks in (marks for marks in report.exercises if marks.exercise in opened.suites):
        dealt = opened.suites[marks.exercise].dealt
        marks.verdicts = [verdict for verdict in marks.verdicts if dealt[verdict.law]]
    return report


def keep_values_secret(opened: OpenBundle) -> None:
    """A stand-in for a stored answer would hand its right value to the student's code."""
    exercises = opened.contents.exercises.items()
    secret = {name for name, exercise in exercises if exercise.value and not any(exercise.cases)}
    for task in opened.graders.tasks:
        task.builds_on = [base for base in foundations(task.builds_on) if base.name not in secret]


def deal(exercise: BundledExercise, seed: str, turn: int) -> list[list[int]]:
    """For each law, the positions of its cases. A student's turns go round their own shuffle of the
    pool. If few cases show a known mistake, every hand gets one, so that it can be named."""
    hands = []
    for law, cases in enumerate(exercise.cases):
        order = random.Random(f"{seed} {law}").sample(range(len(cases)), len(cases))
        size = max(1, math.floor(len(cases) / POOL_FACTOR))
        order = [order[(turn * size + at) % len(order)] for at in range(len(order))]
        hand = set(order[:size])
        for known in exercise.fingerprints:
            failing = telling_cases(known, law)
            if 0 < len(failing) < PROBES and hand.isdisjoint(failing):
                hand.add(min(failing, key=order.index))
        hands.append(sorted(hand))
    return hands
