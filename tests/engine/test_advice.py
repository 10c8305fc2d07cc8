"""What feedback says about one exercise, and in which order."""

import numpy as np
import pytest

from propgrade.grading.suite import failure_of
from propgrade.kit import Subject, expect_close
from propgrade.kit.forms import Form
from propgrade.kit.trial import attempt, call_here, explain
from propgrade.model.report import Marks, NearMiss, Verdict
from propgrade.model.slips import Slip
from propgrade.pages.marks import marks_html, marks_text

CODE = 'def mean(xs):\n    """The long task."""\n    total = sum(xs)\n    return total // len(xs)'
LINE = "return total // len(xs)"
views = pytest.mark.parametrize("view", [marks_html, marks_text])


def is_the_mean(mean, xs):
    expect_close(mean(xs), np.mean(xs), "The mean")


def marked(function, **fields):
    """Three properties, of which the second has the most points. The others are edge cases."""
    subject = Subject("mean", Form("xs", "mean: float"), call_here(function, __file__.__eq__))
    verdicts = []
    for n, xs in enumerate([[101, 102, 104], [1, 2], [201, 202, 204, 206]]):
        failure = attempt(is_the_mean, subject, {"xs": xs})
        lines, kept, points = explain(subject, failure), failure_of(failure), 4 if n == 1 else 1
        verdicts.append(
            Verdict(f"law{n}", f"Property {n}.", points, "fail", 1, lines, failure=kept)
        )
    return Marks("mean", 6, verdicts, **fields)


def floored(xs):
    return sum(xs) // len(xs)


def near_miss(edits=1, earned=3.9):
    slip = NearMiss(edits, [Slip.OPERATOR], [LINE], ["// becomes SECRET"], earned)
    return marked(floored, code=CODE, near_miss=slip)


@views
def test_the_slip_the_line_and_one_counterexample_come_before_the_properties(view):
    told = view(near_miss())
    parts = ["look at: an operator or a sign.", f"→     {LINE}", "mean([1, 2])", "Property 0."]
    assert sorted(parts, key=told.index) == parts
    assert "one small edit from right. That earns 3.9 of 6" in told
    assert "101" not in told and "201" not in told and "The long task" not in told


@views
def test_only_staff_see_the_repair_and_every_counterexample(view):
    assert "SECRET" not in view(near_miss())
    assert all(part in view(near_miss(), for_staff=True) for part in ("SECRET", "101", "201"))


@views
def test_no_credit_is_claimed_that_was_not_given(view):
    assert "two small edits from right." in view(near_miss(2, 0))
    assert "earns" not in view(near_miss(2, 0)) and "from right" not in view(near_miss(0, 0))


@views
def test_the_main_property_leads_though_an_edge_case_is_smaller(view):
    marks = marked(floored)
    marks.verdicts[1].points, marks.verdicts[2].points = 1, 4
    assert "breaks this property: Property 2." in view(marks)


@views
def test_a_real_attempt_is_told_what_was_credited_and_that_its_line_is_a_guess(view):
    attempt = NearMiss(lines=[LINE], earned=3.12, steps=(3, 7), is_guess=True)
    told = view(marked(floored, code=CODE, near_miss=attempt))
    assert "works out 3 of the 7 values" in told and "earns 3.12 of 6" in told
    assert "a guess" in told and "a guess" not in view(near_miss())


@views
def test_a_named_mistake_takes_the_place_of_the_slip_and_its_hint_is_called_one(view):
    marks = near_miss()
    marks.mistake, marks.hint = "floored", "A mean may be a fraction."
    told = view(marks)
    assert "known mistake, “floored”" in told and "Hint: A mean may be a fraction." in told
    assert "look at: an operator or a sign." not in told


@views
def test_an_error_is_told_once_and_blames_no_property(view):
    told = view(marked(lambda xs: xs[99]))
    assert told.count("IndexError") == 1 and "breaks" not in told
    told = view(marked(lambda xs: xs))
    assert told.count("should be a number") == 1 and "breaks" not in told


def test_an_error_in_a_helper_shows_its_caller_too_unless_that_cannot_be_at_fault():
    def first(xs):
        return xs[0]

    def misspelt(xs):
        return sx[0]  # noqa: F821

    def passes_nothing(xs):
        return first([])

    def passes_all(xs):
        return misspelt(xs)

    assert marked(passes_nothing).suspect_lines == ["return first([])", "return xs[0]"]
    assert marked(passes_all).suspect_lines == ["return sx[0]  # noqa: F821"]


@views
@pytest.mark.parametrize("way", ["message", "name", "list", "text"])
def test_logged_inputs_cannot_be_dumped(view, way):
    log = [f"7{n:04}7" for n in range(2000)]

    def dumps(xs):
        if way in ("message", "name"):
            raise type("E".join(log) if way == "name" else "E", (Exception,), {})(log)
        return str(log) if way == "text" else np.reshape(list(map(int, log)), (50, 40))

    told = view(marked(dumps))
    assert 0 < sum(entry in told for entry in log) <= 45


def test_students_text_stays_text():
    tag = "<img src=x>"

    def raises(xs):
        raise ValueError(tag)

    slip = NearMiss(1, [], [tag], [tag], 1)
    assert tag not in marks_html(marked(raises, code=tag, near_miss=slip), for_staff=True)


def test_a_result_that_is_nearly_right_is_shown_with_enough_digits():
    told = marks_text(marked(lambda xs: np.mean(xs) * (1 - 4e-9)))
    assert "returned 1.499999994" in told and "close, but off by 6e-09" in told
