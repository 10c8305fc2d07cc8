"""Three first-year programming tasks."""


def search(x, seq):
    """The first position in a sorted list or tuple at which x could be inserted."""
    return sum(item < x for item in seq)


def unique_day(day, pairs):
    """Whether exactly one of the (month, day) pairs has this day."""
    return [d for _, d in pairs].count(day) == 1


def unique_month(month, pairs):
    """Whether exactly one of the (month, day) pairs has this month."""
    return [m for m, _ in pairs].count(month) == 1


def contains_unique_day(month, pairs):
    """Whether this month has a day that no other pair has."""
    return any(m == month and unique_day(d, pairs) for m, d in pairs)


def top_k(lst, k):
    """The k greatest integers, greatest first."""
    return sorted(lst, reverse=True)[:k]
