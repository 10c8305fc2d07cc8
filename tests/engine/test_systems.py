"""An LMS is one class. What each system's sheet and download mean, beyond the usual week."""

import ast
import csv
import io
import re

import pytest

from propgrade.lms import systems
from propgrade.lms.matching import key_of
from propgrade.lms.sheets import Column
from propgrade.lms.system import Claim, System
from propgrade.model.home import ENGINE
from tests.engine.quick import work

WORKSHEET = (
    "Identifier,Full name,Status,Due date,Cut-off date,Grade,Maximum Grade,"
    "Last modified (submission),Last modified (grade)\n"
)
OURS, MOVED = "2 March 2020 12:00 PM", "4 March 2020 12:00 PM"


class Slate(System):
    """Files like `s17~Ada~one.ipynb`, and a sheet with columns like `one [10]`."""

    name = "Slate"

    def claim(self, entry):
        match = re.fullmatch(r"(s\d+)~(.+?)~(.+)", str(entry))
        return match and Claim(match[1], match[2], (match[3],))

    def is_header(self, row):
        return row[:1] == ["Slate number"]

    def columns(self, sheet):
        titles = enumerate(re.fullmatch(r"(.+) \[(\d+)\]", title) for title in sheet.header)
        return [Column(index, match[1], match[2]) for index, match in titles if match]

    def row_keys(self, sheet, row):
        yield "key", key_of(sheet.rows[row][0])


def test_a_new_lms_is_one_class_and_one_entry_in_a_list(quick, monkeypatch):
    monkeypatch.setattr(systems, "SYSTEMS", [*systems.SYSTEMS, Slate()])
    told = quick.collect({"s17~Ada~one.ipynb": work(3), "s18~Bob~one.ipynb": work(0)})
    assert "2 submissions collected from Slate" in told
    quick.collect({"s17~Ada King~two.ipynb": work(assignment="two")}, assignment="two")
    quick.run("grade")
    assert quick.grades("two") == {"Ada": 4, "Bob": "missing"} and "Slate s17" in quick.run(
        "roster"
    )
    filled = quick.fill("Slate number,quiz [5],one [60]\ns18,1,\ns17,2,\n")
    assert filled == "Slate number,one [60]\ns18,0\ns17,30\n" and "to Slate" in quick.told


def test_no_code_outside_the_systems_tests_for_ones_name():
    names = {system.name for system in systems.SYSTEMS}
    for file in ENGINE.rglob("*.py"):
        if not {"systems", "upgrade"} & {*file.relative_to(ENGINE).parts}:
            nodes = ast.walk(ast.parse(file.read_text()))
            assert not names & {node.value for node in nodes if isinstance(node, ast.Constant)}, (
                file
            )


@pytest.mark.parametrize(
    ("who", "titles"),
    [
        ("Student,ID,SIS Login ID,Section", ["Quiz (1)", "One (2)", "Two (3)", "Override Score"]),
        ("Last Name,First Name,Username,Student ID", ["Quiz |1", "One |2", "Two |3", "Total |4"]),
        (
            "OrgDefinedId,Email,Username,Last Name",
            ["Quiz Grade Symbol", "One Points Grade", "Two Points Grade", "Oral Text Grade"],
        ),
    ],
)
def test_a_filled_sheet_holds_no_other_assignments_grades(quick, who, titles):
    quick.hand_in("ada", work(3))
    quick.hand_in("ada", work(1, assignment="two"), assignment="two")
    quick.run("grade")
    sheet = f"{who},{','.join(titles)}\nA,1,ada,x,9,,,9\nB,2,bob,x,9,5\n"
    assert quick.fill(sheet) == f"{who},{titles[1]}\nA,1,ada,x,3\nB,2,bob,x,5\n"
    both = f"{who},{titles[1]},{titles[2]}\nA,1,ada,x,3,1\nB,2,bob,x,5\n"
    assert quick.fill(sheet, assignment="") == both


@pytest.mark.parametrize(
    ("uploaded", "collected"),
    [
        (["one-2.ipynb", "part-1.py", "part-2.py"], ["one.ipynb", "part-1.py", "part-2.py"]),
        (["part.py", "part-2.py", "helper-1.py"], ["part.py", "part-2.py", "helper.py"]),
        (["part-1-1.py", "part-2-1.py"], ["part-1.py", "part-2.py"]),
        (["one-1.ipynb", "one-2.ipynb"], ["one-1.ipynb", "one-2.ipynb"]),
    ],
)
def test_canvass_numbers_are_taken_off_unless_they_tell_files_apart(quick, uploaded, collected):
    files = {f"ada_1_90{n}_{name}": work(n) for n, name in enumerate(uploaded)}
    assert "Test Student" in quick.collect(files | {"studenttest_2_800_one.ipynb": work()})
    assert [(quick.folder("ada_1") / name).read_text() for name in collected] == [*files.values()]
    assert not quick.folder("studenttest_2").exists()


def moodle_grades(quick, *rows):
    """Each row is a status, a due date and a cut-off date. Everyone hands in an hour late."""
    names = "ABC"[: len(rows)]
    quick.collect({f"{n}_{k}_assignsubmission_file/one.ipynb": work() for k, n in enumerate(names)})
    quick.run("grade")
    sheet = WORKSHEET + "".join(
        f"Participant {key},{names[key]},{','.join(row)},,6,2 March 2020 1:00 PM,-\n"
        for key, row in enumerate(rows)
    )
    return [row["Grade"] for row in csv.DictReader(io.StringIO(quick.fill(sheet)))]


@pytest.mark.parametrize(
    ("dates", "grades", "is_disputed"),
    [
        ([MOVED, MOVED, OURS], ["4", "4", "2.5"], False),
        ([MOVED, MOVED, MOVED], ["4", "4", "4"], True),
        ([MOVED, MOVED, ""], ["4", "4", "2.5"], False),
        (["1 March 2020 9:00 AM"], ["2.5"], True),
        (["1 March 2020 9:00 AM", OURS], ["1", "2.5"], False),
        (["03/04/2020 12:00", OURS], ["", "2.5"], False),
    ],
)
def test_each_rows_due_date_in_moodle_counts_however_common(quick, dates, grades, is_disputed):
    assert moodle_grades(quick, *(("Submitted", date, "") for date in dates)) == grades
    assert ("the later counts" in quick.told) == is_disputed


def test_work_that_moodle_does_not_call_late_is_never_penalised_silently(quick):
    on_time, late = ("Submitted for grading", "", ""), ("Submitted - 1 min late", "", "")
    unreadable = ("Abgegeben", "", "")
    assert moodle_grades(quick, unreadable) == ["2.5"] and "deadline was moved" in quick.told
    assert moodle_grades(quick, on_time) == [""] and "LMS seems to have" in quick.told
    assert moodle_grades(quick, on_time, late) == ["", "2.5"] and "LMS seems to have" in quick.told


def test_a_time_in_a_sheet_keeps_the_zone_that_it_names(quick):
    quick.settings["timezone"] = "America/New_York"
    assert moodle_grades(quick, ("Submitted", "2020-03-02T17:30:00Z", "")) == ["2.5"]


def test_an_extension_in_another_language_counts(quick):
    quick.collect({"A_1_assignsubmission_file/one.ipynb": work()})
    quick.run("grade")
    sheet = (
        "ID,Name,Status,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung)\n"
        'Teilnehmer/in1,A,"Abgegeben - Verlängert bis: Mittwoch, 4. März 2020, 12:00",{},6,'
        '"Dienstag, 3. März 2020, 12:30",-\n'
    )
    assert quick.fill(sheet.format("")) == sheet.format(4)


def test_no_page_is_zipped_before_moodles_cut_off(quick):
    moodle_grades(quick, ("Submitted", OURS, "1 May 2999 1:00 PM"), ("Submitted", OURS, MOVED))
    assert "before the feedback zip" in quick.told
    assert quick.zipped_feedback() == ["B_1_assignsubmission_file/one.html"]
    assert "A: until 2999-05-01" in quick.told and "before the feedback zip" in quick.told


@pytest.mark.parametrize(
    "titles", ["Identifier,Grade,Scale,Date (grade)", "ID,Note,Skala,Am (Note)"]
)
def test_a_moodle_scale_is_not_filled_with_numbers(quick, titles):
    quick.collect({"A_1_assignsubmission_file/one.ipynb": work()})
    quick.run("grade")
    assert not quick.fill(f'{titles}\nParticipant 1,,"1\n2\n3",-\n', fails=True)
    assert "takes words from a scale" in quick.told


def test_a_column_that_shows_pass_or_fail_is_not_filled_with_numbers(quick):
    quick.hand_in("ada")
    quick.run("grade")
    assert not quick.fill("Student,ID,SIS Login ID,One (1)\nA,1,ada,\nB,2,b,complete\n", fails=True)
    assert "not points" in quick.told


def test_a_moodle_team_may_have_no_id_or_a_participants(quick):
    del quick.settings["late"]
    sheet = "Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade)\n"
    sheet += "Participant 1,P Q,Default group,{},6,-\nParticipant 2,R S,Team A,{},6,-\n"
    for day, quarters in enumerate([3, 2], 1):
        teams = {"Default group": work(1), "Team A_1": work(quarters)}
        quick.collect({f"{t}_assignsubmission_file/one.ipynb": teams[t] for t in teams}, day=day)
        quick.run("grade")
        assert quick.fill(sheet.format("", "")) == sheet.format(1, quarters)
        assert quick.grades() == {"P_Q": 1, "R_S": quarters}
