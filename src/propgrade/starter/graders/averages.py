"""The graders of `averages`."""

from assignments.support.averages import splits_in_half
from hypothesis import strategies as st

from propgrade.author import Exercise, Question, Subject, expect_close, expect_unchanged
from reference import averages as reference

samples = st.fixed_dictionaries({"values": st.lists(st.integers(-20, 20), min_size=1, max_size=9)})

median = Exercise(
    reference.median,
    returns="median: float",
    forbid={"a library's median": ["statistics.median*", "numpy.median"]},
)
median.public(splits_in_half, points=3, given=samples)


@median.law(points=1, given=samples, weak=True)
def mirrors(median: Subject, values: list[float]) -> None:
    """Negating the numbers negates the median."""
    expect_close(median([-v for v in values]), -median(values), "The mirrored median")


@median.law(points=1, given=samples, weak=True)
def keeps_its_input(median: Subject, values: list[float]) -> None:
    """The list is left unchanged."""
    median(values)
    expect_unchanged(median)


median.mistake(
    "unsorted",
    "You do not put the numbers in order. The middle of the list is not the middle value.",
    {"sorted(values)": "values"},
)
median.mistake(
    "upper middle",
    "You take the upper of two middle numbers. The median lies halfway between them.",
    {"if len(ordered) % 2:": "if True:"},
    minor=True,
)
median.variation("descending", {"sorted(values)": "sorted(values, reverse=True)"})

why_median = Question(
    "why_median", points=1, answer="One huge income moves the mean far, but the median hardly."
)
