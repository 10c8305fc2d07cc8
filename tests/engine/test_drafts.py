"""The audit of a master, and the properties that it drafts. All students are simulated."""

import ast

from propgrade.author.like import KnownCalls
from propgrade.build.audit.drafts import Draft
from propgrade.model.files import read_tree
from tests.engine import masters
from tests.engine.harness import code, empty_course

SOLUTIONS = {
    "fee": "def fee(age):\n    return 5 if age < 18 else 9",
    "pair": "def pair(age):\n    return fee(age), 0",
    "share": "def share(n):\n    return 60 // (n - 5)",
    "letters": "def letters(word):\n    return list(dict.fromkeys(word))",
    "longest": "def longest(words):\n    return max(words, key=len)",
}
TESTS = {
    "fee": "assert [fee(10), fee(15), fee(21)] == [5, 5, 9]",
    "pair": "assert pair(3) == (5, 0) and pair(30) == (9, 0)",
    "share": "assert share(1) == -15 and share(9) == 15",
    "letters": "assert sorted(letters('abca')) == ['a', 'b', 'c']",
    "longest": "assert longest(['a', 'bc']) == 'bc' and longest(['abc', 'b']) == 'abc'",
}
STUDENTS = {
    "right": "def fee(years):\n    return [5, 9][years >= 18]",
    "wrong": "def fee(age):\n    return 5 if age <= 18 else 9",
}


def test_a_draft_costs_marks_only_once_it_is_accepted(tmp_path):
    cells = []
    for name, solution in SOLUTIONS.items():
        cells.append(masters.graded(code(solution), f"write_{name}", solution=True))
        cells.append(masters.graded(code(TESTS[name]), f"test_{name}", 2, locked=True))
    master = masters.save(tmp_path / "hw.ipynb", cells)
    room = empty_course(tmp_path / "course", "hw")
    assert "propgrade audit hw" in room.run("import", master)
    built = read_tree(room.root / ".propgrade")

    told = room.run("audit", "hw")
    assert "age <= 18" in told and "fee(age=18) is 5, and should be 9" in told
    assert "gives None on share(n=5)" in told and "any order" in told and "break ties" in told
    assert "passed" not in told
    draft = room.root / "drafts" / "hw.py"
    assert draft.read_text().count("= MasterFunction(") == 2

    room.append(draft, "# The author's own note.\n")
    again = room.run("audit", "hw")
    assert "left alone" in again and "own note" in draft.read_text()
    assert read_tree(room.root / ".propgrade") == built

    for student, source in STUDENTS.items():
        room.submit(student, room.notebook(answers={"write_fee": source}))
    draft.rename(room.root / "graders" / "hw.py")
    room.run("grade", "hw")
    assert room.scores()["right"]["fee"] == 2
    assert room.scores()["wrong"]["fee"] < 2
    page = (room.root / "feedback" / "wrong" / "hw" / "hw.html").read_text()
    assert "The result matches the question." in page


def test_drawn_calls_keep_what_all_known_calls_have():
    calls = [
        {"items": [1, 4, 9], "weights": [2.5, 0.5, 1.0], "item": 4, "bits": "101"},
        {"items": [2, 30], "weights": [1.5, 3.0], "item": 30, "bits": "1"},
    ]
    cases = list(map(KnownCalls(calls).draw, range(200)))
    assert len(set(map(repr, cases))) > 100
    for case in cases:
        assert case["items"] == sorted(set(case["items"])) and case["item"] in case["items"]
        assert len(case["items"]) == len(case["weights"])
        assert all(0.5 <= weight <= 3 for weight in case["weights"])
        assert set(case["bits"]) <= {"0", "1"} and case["bits"][0] == "1"


def test_a_masters_text_stays_data_in_a_draft():
    text = "'''\"\"\"\n]\nraise SystemExit #\\"
    draft = Draft(ast.parse("def f(s): pass").body[0], [{"s": text}], [text], 1)
    calls, _, _ = ast.parse(draft.source()).body
    assert ast.literal_eval(calls.value) == [{"s": text}]
