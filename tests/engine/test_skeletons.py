"""A skeleton keeps every line that is not marked, and no line that is."""

import ast

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from propgrade.author.markers import with_gaps, with_regions
from propgrade.kit.stubs import adds_nothing, statements_given
from propgrade.model.errors import Problem

GIVEN = ["given{0} = x", "# given{0}", "for given{0} in x:\n    {1}"]
MARKED = [
    "y = secret  # SOLUTION",
    "y = f(\n    secret,\n)  # SOLUTION",
    "y = f(  # SOLUTION\n    secret,\n)",
    "while secret:  # SOLUTION\n    secret()\n\n    secret()",
    "# BEGIN SOLUTION\n# secret\n\nif secret:\n    secret()  # SOLUTION\n# END SOLUTION",
    "### begin solution\nreturn secret\n### end solution",
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(GIVEN), st.sampled_from(MARKED)), min_size=1, max_size=4))
def test_just_the_marked_lines_go(pairs):
    parts = [
        f"{kept.format(number, marked.replace(chr(10), chr(10) + '    '))}\n{marked}"
        for number, (kept, marked) in enumerate(pairs)
    ]
    source = "def f(x):\n    " + "\n".join(parts).replace("\n", "\n    ")
    stub = with_gaps(source)
    assert "secret" not in stub and stub.count("raise") == 1
    assert all(f"given{number}" in stub for number in range(len(pairs)))
    assert ast.dump(ast.parse(with_regions(source))) == ast.dump(ast.parse(source))
    assert adds_nothing(ast.parse(stub), statements_given(stub))
    assert not adds_nothing(ast.parse(source), statements_given(stub))


@pytest.mark.parametrize("slip", ["# END SOLUTION", "# START SOLUTION", "# SOLUTION"])
def test_a_marker_that_marks_nothing_is_refused(slip):
    with pytest.raises(Problem, match="marks nothing"):
        with_gaps(f"def f(x):\n    {slip}\n    return x")
