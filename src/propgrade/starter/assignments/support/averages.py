"""The public properties of `averages`."""

from propgrade.kit import Subject


def splits_in_half(median: Subject, values: list[float]) -> None:
    """At most half of the numbers lie on either side of the median."""
    middle = median(values)
    below, above = sum(v < middle for v in values), sum(v > middle for v in values)
    assert max(below, above) <= len(values) / 2, f"{below} lie below it and {above} above."
