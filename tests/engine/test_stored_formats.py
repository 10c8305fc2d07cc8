"""What users have stored must open in every later release. Add samples, and edit none."""

import msgspec

from propgrade.grading.sandbox.codec import decode
from propgrade.model.cases import CaseFile
from propgrade.model.submission.notebook import Cell
from propgrade.model.submission.outputs import Output
from propgrade.pages.feedback import feedback_page
from propgrade.record.gradebook.facts import InLms
from propgrade.record.student_record import StudentRecord
from propgrade.record.upgrade.reports import upgrade_cells, upgrade_report

CASES_1 = bytes.fromhex(
    "86a6666f726d617401a87374726174656779a164a67075626c696390a668696464656e91c42d9503a1589404a3"
    "3c6638920102c410000000000000f83f00000000000000c0a472657374940103a1619300c0c3a9646973636172"
    "64656400a8736561726368656490"
)
RESULT_1 = """{"exercises": [{"exercise": "median", "points": 4.0, "mistake": "unsorted",
    "hint": "Sort.", "stand_ins": ["order"], "code": "def median(v): ...", "verdicts": [
        {"law": "a", "sentence": "A.", "points": 3.0, "status": "pass", "tried": 100},
        {"law": "b", "sentence": "B.", "points": 1.0, "status": "fail", "tried": 2,
         "lines": [["code", "median([1])"]], "has_picture": true}]}],
    "notes": ["A note."], "attention": ["Look."], "ungradable": "", "format": 1}"""


def test_cases_of_format_1():
    stored = msgspec.msgpack.decode(CASES_1, type=CaseFile)
    case = decode(stored.hidden[0])
    assert (case["X"].tolist(), case["rest"]) == ([[1.5, -2.0]], (3, "a", [None, True]))


def test_results_of_format_1():
    report, remarks = upgrade_report(msgspec.json.decode(RESULT_1))
    (stored,), (marks,) = msgspec.json.decode(RESULT_1)["exercises"], report.exercises
    again = msgspec.json.decode(msgspec.json.encode(marks))
    assert again["verdicts"][1].pop("failure") == {"cause": "wrong result"}
    assert again == stored and marks.score == 3
    assert (report.notes, remarks) == (["A note."], ["Look."])


def test_what_a_stand_in_showed_stays_off_the_students_page():
    texts = ["*As it ran in grading:*", "own 1", "*With a right stand-in for f:*", "secret 2"]
    texts += ["*As it was saved in the notebook, which grading did not check:*", "saved 3"]
    cells = [Cell("code", "print(f())", outputs=[Output("markdown", text) for text in texts])]
    upgrade_cells({"n": cells})
    page = feedback_page("", StudentRecord("ada", work="w"), "n", cells, "", InLms())
    assert "own 1" in page and "saved 3" in page and "secret 2" not in page
