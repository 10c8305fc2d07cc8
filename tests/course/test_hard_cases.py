"""The cases that make the perceptron work, and that no capped search survives."""

import random
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from propgrade.author import Subject
from propgrade.author.loading import load_graders
from propgrade.build.cases import LawCases
from propgrade.grading.sandbox.codec import decode
from propgrade.kit.trial import attempt, call_here

ROOT = Path(__file__).parents[2]


def law_of(assignment, name, law):
    exercise = load_graders(ROOT, assignment).exercises[name]
    return exercise, next(each for each in exercise.laws if each.name == law)


def test_convergence_takes_work_and_nears_the_bound():
    train, law = law_of("perceptron", "train_perceptron", "converges_within_bound")
    cases = LawCases(ROOT, train, law)
    cases.draw(seed=1)
    drawn = [decode(case) for case in cases.hidden]
    updates = np.array([train.reference(c["positives"], c["negatives"], c["w0"])[1] for c in drawn])
    shares = updates / [case["bound"] for case in drawn]
    assert np.median(updates) >= 10 and np.median(shares) >= 0.4 and shares.max() == 1
    assert [case["bound"] for case in law.examples] == [759, 0]


@pytest.mark.parametrize(
    ("choose", "is_right"),
    [
        (lambda subsets: subsets[::-1], True),
        (lambda subsets: subsets[:1000], False),
        (lambda subsets: subsets[-5000:], False),
        (lambda subsets: random.Random(0).sample(subsets, 10_000), False),
    ],
)
def test_an_exhaustive_search_must_try_every_subset(choose, is_right):
    def search(criterion, n, m):
        best = max(choose(list(combinations(range(n), m))), key=criterion)
        return best, criterion(best)

    exercise, law = law_of("selection", "exhaustive_search", "tries_every_subset")
    subject = Subject(exercise.name, exercise.form, call_here(search, lambda file: True))
    failure = attempt(law.function, subject, law.examples[0])
    assert (failure is None) == is_right
    if failure:  # the counterexample, pasted, shows the fault
        criterion, n, m = subject.calls[0].args
        pasted = eval(repr(criterion))
        assert search(pasted, n, m)[1] < exercise.reference(pasted, n, m)[1]
