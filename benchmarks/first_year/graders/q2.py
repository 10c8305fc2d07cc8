from hypothesis import strategies as st

from propgrade.author import Exercise
from reference import tasks

months, days = st.sampled_from(["May", "June", "July"]), st.sampled_from(["1", "2", "15", "16"])
pairs = st.lists(st.tuples(months, days), min_size=1, max_size=7, unique=True).map(tuple)


def exercise(function, keys, **options):
    declared = Exercise(function, returns="answer: bool", **options)

    @declared.law(points=1, given=st.fixed_dictionaries({"key": keys, "pairs": pairs}))
    def agrees(subject, key, pairs):
        """It answers as the task says."""
        assert subject(key, pairs) == function(key, pairs)

    return declared


day, month = exercise(tasks.unique_day, days), exercise(tasks.unique_month, months)
contains = exercise(tasks.contains_unique_day, months, builds_on=[day, month])
