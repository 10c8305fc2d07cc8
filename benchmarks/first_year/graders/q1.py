from hypothesis import strategies as st

from propgrade.author import Exercise
from reference import tasks

numbers = st.integers(-9, 9)
lists = st.lists(numbers, max_size=7).map(sorted)
cases = st.fixed_dictionaries({"x": numbers, "seq": lists | lists.map(tuple)})
search = Exercise(tasks.search, returns="position: int")


@search.law(points=1, given=cases)
def finds_the_place(search, x, seq):
    """It is the first position at which x could be inserted."""
    assert search(x, seq) == tasks.search(x, seq)
