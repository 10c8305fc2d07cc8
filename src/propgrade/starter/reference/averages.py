"""Averages."""


def median(values: list[float]) -> float:
    """The middle of a non-empty list of numbers, once they are in order.

    With an even count, it is halfway between the two middle numbers. The list is left unchanged.
    """
    ordered = sorted(values)
    middle = len(ordered) // 2
    if len(ordered) % 2:
        return ordered[middle]
    return (ordered[middle - 1] + ordered[middle]) / 2
