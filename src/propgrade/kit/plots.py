"""Compares a plot with the right one."""

from typing import Any

from propgrade.kit.examples import runs_on_examples
from propgrade.kit.expectations import expect_close
from propgrade.kit.figures import Panel
from propgrade.kit.subjects import Subject
from propgrade.kit.wording import show

PANEL_LABELS = {
    "title": "a title",
    "xlabel": "a label on its x axis",
    "ylabel": "a label on its y axis",
    "legend": "a legend",
}


def paired_panels(own: Any, right: Any) -> list[tuple[Panel, Panel, str]]:
    """With the words for each."""
    if isinstance(own, Panel):
        return [(own, Panel(*right), "The plot")]
    return [(a, Panel(*b), f"Plot {n}") for n, (a, b) in enumerate(zip(own, right), 1)]


def expect_same_data(own: Any, right: Any) -> None:
    """Lines, bars and images may have been drawn in any order."""
    for panel, model, what in paired_panels(own, right):
        for axis in "xy":
            scale, wanted = (getattr(each, f"{axis}scale") for each in (panel, model))
            assert scale == wanted, f"{what} should have a {wanted} {axis} axis, not a {scale} one."
        expect_same_items(panel.lines, model.lines, what, "line")
        expect_same_items(list(panel.points), list(model.points), what, "point")
        expect_same_items(panel.bars, model.bars, what, "bar")
        expect_same_items(panel.images, model.images, what, "image")


def expect_same_items(own: list[Any], right: list[Any], what: str, noun: str) -> None:
    count = f"{len(right)} {noun}{'' if len(right) == 1 else 's'}"
    assert len(own) == len(right), f"{what} should have {count}, not {len(own)}."
    left = list(own)
    for item in right:
        match = next((i for i, other in enumerate(left) if is_same_item(other, item)), None)
        assert match is not None, f"{what} lacks the {noun} {show(item)}."
        del left[match]


def is_same_item(own: Any, right: Any) -> bool:
    try:
        for pair in zip(own, right) if isinstance(right, tuple) else [(own, right)]:
            expect_close(*pair, "It", tolerance=1e-6)
    except AssertionError:
        return False
    return True


def expect_labels(own: Any, right: Any) -> None:
    """Whatever is labelled in the right plot is labelled here too, in any words."""
    for panel, model, what in paired_panels(own, right):
        for name, words in PANEL_LABELS.items():
            is_there, is_wanted = ("".join(getattr(p, name)).strip() for p in (panel, model))
            assert is_there or not is_wanted, f"{what} needs {words}."


def draws_the_examples(answer: Subject, lines: list[str], result: Any, tolerance: float) -> None:
    """It draws the right data on a few examples, with labels."""
    runs_on_examples(answer, lines)
    expect_same_data(answer.calls[-1].result, result)
    expect_labels(answer.calls[-1].result, result)
