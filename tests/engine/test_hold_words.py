"""The words in which staff and students are told of a hold."""

import pytest

from propgrade.model.holds import Hold, Reason
from propgrade.pages.holds import hold_words
from propgrade.pages.practice import advice_on_hold

FILES = "one.ipynb", "{two}.ipynb", "three.ipynb"


@pytest.mark.parametrize("words", [hold_words, advice_on_hold])
def test_every_reason_has_words_of_which_no_part_is_left_to_fill_in(words):
    for reason in Reason:
        sentence = words(Hold(reason, "median", ("first", "second", "third")))
        assert sentence and not {"{", "}"} & set(sentence), reason


@pytest.mark.parametrize("words", [hold_words, advice_on_hold])
@pytest.mark.parametrize("reason", [Reason.RIVAL_FILES, Reason.OTHER_FILES])
def test_a_hold_on_other_files_names_them_all(words, reason):
    assert ", ".join(FILES) in words(Hold(reason, "graded.ipynb", FILES))
