from hypothesis import strategies as st

from propgrade.author import Exercise
from reference import tasks

lists = st.lists(st.integers(-9, 9), max_size=7)
cases = lists.flatmap(
    lambda lst: st.fixed_dictionaries({"lst": st.just(lst), "k": st.integers(0, len(lst))})
)
top_k = Exercise(tasks.top_k, returns="greatest: int[:]")


@top_k.law(points=1, given=cases)
def keeps_the_greatest(top_k, lst, k):
    """They are the k greatest, greatest first."""
    assert top_k(lst, k).tolist() == tasks.top_k(lst, k)
