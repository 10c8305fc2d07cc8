"""From each LMS's download to its filled sheet. All students are simulated."""

import csv
import io
import json
import zipfile

import pytest

from propgrade.lms.archive import list_download
from propgrade.lms.downloads import sort_out
from propgrade.lms.systems import read_sheet
from propgrade.model.errors import Problem
from tests.engine.harness import WRONG_MEDIAN

# Each download holds a right answer (10 of 11), a namesake's wrong one (5), an unreadable file
# and a student who is not in the sheet. Each sheet has one more student, who handed in nothing.
NAMES = {
    "Canvas": [
        "李明_LATE_11_901_averages-1.ipynb",
        "李明_12_902_work.zip",
        "broken_13_903_averages.ipynb",
        "extra_one_19_904_averages.ipynb",
        "李明_LATE_11_900_averages.ipynb",
    ],
    "Moodle": [
        "李 明_11_assignsubmission_file/averages (1).ipynb",
        "李 明_12_assignsubmission_file_work.zip",
        "Broken File_13_assignsubmission_file_/averages.ipynb",
        "Extra One_19_assignsubmission_file/averages.ipynb",
    ],
    "Blackboard": [
        "HW_1_li_1_attempt_2027-03-02-10-00-00_averages.ipynb",
        "HW_1_li_2_attempt_2027-03-01-10-00-00_work.zip",
        "HW_1_broken_attempt_2027-03-01-10-00-00_averages.ipynb",
        "HW_1_extra_attempt_2027-03-01-10-00-00_averages.ipynb",
        "HW_1_li_1_attempt_2027-03-01-23-00-00_averages.ipynb",
    ],
    "Brightspace": [
        "11-7 - li1 李 明 - Mar 1, 2027 120 PM/averages.ipynb",
        "12-7 - li2 李 明 - Mar 1, 2027 1035 PM - work.zip",
        "13-7 - Broken File - Mar 1, 2027 120 AM/averages.ipynb",
        "19-7 - Extra One - Mar 1, 2027 120 AM/averages.ipynb",
        "11-7 - li1 李 明 - Mar 1, 2027 1205 AM/averages.ipynb",
    ],
}
SHEETS = {
    "Canvas": "Student,ID,SIS User ID,Section,Quiz (4),Averages (5),Current Score\n"
    "    Points Possible,,,,5.00,50.00,(read only)\n"
    '"李, 明",11,007,A,1.50,{},30\n"李, 明",12,008,A,EX,{},\n'
    '"File, Broken",13,009,A,,,\n"Absent, A",14,010,A,,,\n',
    "Moodle": "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),"
    "Zuletzt geändert (Bewertung)\n"
    "Teilnehmer/in11,李 明,Abgegeben,{},50.00,-,-\nTeilnehmer/in12,李 明,Abgegeben,{},50.00,-,-\n"
    "Teilnehmer/in13,Broken File,Abgegeben,,50.00,-,-\nTeilnehmer/in14,Absent,,,50.00,-,-\n",
    "Blackboard": '"Last Name","First Name","Username","Quiz [Total Pts: 5] |1",'
    '"HW 1: Averages [Total Pts: 50 Score] |2"\n'
    '"李","明","li_1","1.5","{}"\n"李","明","li_2","","{}"\n'
    '"File","Broken","broken","",""\n"Absent","A","absent","",""\n',
    "Brightspace": "OrgDefinedId,Username,Last Name,First Name,"
    "Averages Points Grade <Numeric MaxPoints:50 Weight:10>,End-of-Line Indicator\n"
    "#1,#li1,明,李,{},#\n#2,#li2,明,李,{},#\n#3,#bf,File,Broken,,#\n#4,#ab,Absent,A,,#\n",
}
FILLED = SHEETS | {  # without the other assignment's column
    "Canvas": "Student,ID,SIS User ID,Section,Averages (5),Current Score\n"
    "    Points Possible,,,,50.00,(read only)\n"
    '"李, 明",11,007,A,{},30\n"李, 明",12,008,A,{},\n'
    '"File, Broken",13,009,A,,\n"Absent, A",14,010,A,,\n',
    "Blackboard": '"Last Name","First Name","Username","HW 1: Averages [Total Pts: 50 Score] |2"\n'
    '"李","明","li_1","{}"\n"李","明","li_2","{}"\n'
    '"File","Broken","broken",""\n"Absent","A","absent",""\n',
}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def resaved(text):
    """As a German spreadsheet writes it: a title, semicolons, decimal commas and empty rows."""
    rows = [[cell.replace(".", ",") for cell in row] for row in csv.reader(io.StringIO(text))]
    csv.writer(out := io.StringIO(), delimiter=";").writerows([["Noten"], *rows[:3], [], *rows[3:]])
    return out.getvalue().encode("utf-8-sig")


def tabbed(text):
    csv.writer(out := io.StringIO(), delimiter="\t").writerows(csv.reader(io.StringIO(text)))
    return out.getvalue().encode("utf-16")


@pytest.mark.parametrize("system", NAMES)
def test_from_download_to_sheet(toy, system):
    right, wrong = (json.dumps(n) for n in (toy.notebook(), toy.notebook(median=WRONG_MEDIAN)))
    inner = {"hw/averages.ipynb": wrong, "hw/.ipynb_checkpoints/averages-checkpoint.ipynb": right}
    files = dict(zip(NAMES[system], [right, zipped(inner), "{", right, wrong]))
    files |= {"__MACOSX/._x": "", "index.html": ""}
    (toy.root / "download.zip").write_bytes(zipped(files))

    collected = toy.run("collect", "averages", "download.zip")
    assert f"4 submissions collected from {system}" in collected and "index.html" in collected
    assert all(name in collected for name in NAMES[system][4:])
    graded = toy.run("grade")
    assert ("at a time that the LMS does not give" in collected) == (system == "Canvas")
    assert "Held" not in graded  # this course has no late penalty
    for save in str.encode, resaved, tabbed:
        (toy.root / "sheet.csv").write_bytes(save(SHEETS[system].format("", "")))
        told = toy.run("export", "averages", "--template", "sheet.csv", "-o", "out.csv")
        assert (toy.root / "out.csv").read_bytes() == save(FILLED[system].format("45.45", "22.73"))
        for line in "not in the sheet (1)", "ungraded (1)", "missing here (1)":
            assert line in told

    toy.run("collect", "averages", "download.zip")
    assert len(list((toy.root / "submitted").iterdir())) == 4
    assert not (toy.root / "superseded").exists()
    if system == "Moodle":
        toy.run("feedback", "-o", "feedback.zip")
        names = zipfile.ZipFile(toy.root / "feedback.zip").namelist()
        assert "李 明_11_assignsubmission_file/averages.html" in names
        assert "李 明_12_assignsubmission_file_averages.html" in names


def test_what_is_uncertain_is_left_alone(toy):
    for student in "ada", "twin", "excused":
        toy.submit(student, toy.notebook(why_median="Outliers." if student == "ada" else ""))
    toy.run("grade")
    sheet = "Student,ID,SIS Login ID,Section,Averages (1)\n"
    sheet += "A,1,ADA,,{}\nB,2,twin,,\nC,3,twin,,\nD,4,excused,,EX\n"
    (toy.root / "sheet.csv").write_text(sheet.format(""))
    export = ["export", "averages", "--template", "sheet.csv", "-o", "out.csv"]
    told = toy.run(*export)
    assert (
        "Left as it was: awaiting marking" in told
        and "cannot be told" in told
        and "excused" in told
    )
    assert (toy.root / "out.csv").read_text() == sheet.format("")
    toy.run(*export, "--partial")
    assert (toy.root / "out.csv").read_text() == sheet.format("10")
    (toy.root / "sheet.csv").write_text(sheet.replace("(1)", "A (1),Averages B (2)").format(""))
    assert "Several columns fit" in toy.run(*export, fails=True)
    assert "'Averages B'" in toy.run(*export, "--column", "averages b")


def test_a_moodle_team_shares_its_grade(toy):
    files = {"Team A_12_assignsubmission_file/averages.ipynb": json.dumps(toy.notebook())}
    (toy.root / "download.zip").write_bytes(zipped(files))
    sheet = (
        "Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (grade)\n"
        "Participant 12,P Q,,Team B,,11,-\nParticipant 13,R S,,Team A,{0},11,-\n"
        "Participant 14,T U,,Team A,{0},11,-\n"
    )
    (toy.root / "sheet.csv").write_text(sheet.format(""))
    toy.run("collect", "averages", "download.zip")
    toy.run("grade")
    toy.run("export", "averages", "--template", "sheet.csv", "-o", "out.csv")
    assert (toy.root / "out.csv").read_text() == sheet.format("10")


def test_replaced_work_is_kept_and_students_cannot_set_their_own_time(toy):
    for attempt in "first", "second":
        files = {"a_1_2_averages.ipynb": attempt, "a_1_3_timestamp.txt": "2000-01-01"}
        (toy.root / "download.zip").write_bytes(zipped(files))
        toy.run("collect", "averages", "download.zip")
    assert [f.read_text() for f in (toy.root / "superseded").rglob("*.ipynb")] == ["first"]
    assert not (toy.folder("a_1") / "timestamp.txt").exists()


@pytest.mark.parametrize("wrapper", ["", "week 3/"])
def test_a_folder_per_student(tmp_path, wrapper):
    files = ["ada/hw_1_2_final.ipynb", "bob/averages/averages.ipynb", "cy.zip", "loose.txt"]
    (tmp_path / "d.zip").write_bytes(zipped({wrapper + name: "" for name in files}))
    download = sort_out(list_download(tmp_path / "d.zip"), "averages", {"averages.ipynb"})
    placed = {claim.key: claim.file for claim, _ in download.claims}
    assert placed == {"ada": ("hw_1_2_final.ipynb",), "bob": ("averages.ipynb",), "cy": ("cy.zip",)}
    assert download.unplaced == ["loose.txt: whose is it?"]


@pytest.mark.parametrize(
    "name", ["../out.txt", "a/../../out.txt", "/out.txt", "a\\..\\..\\out.txt"]
)
def test_an_archive_that_climbs_is_refused(tmp_path, name):
    (tmp_path / "d.zip").write_bytes(zipped({name: ""}))
    with pytest.raises(Problem, match="outside its folder"):
        list_download(tmp_path / "d.zip")


def test_an_archive_that_expands_too_far_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
        archive.writestr("a/big.ipynb", "small")
        archive.getinfo("a/big.ipynb").file_size = 2**30
    with pytest.raises(Problem, match="expands to 1024 MB"):
        list_download(tmp_path / "d.zip")


def test_a_file_that_is_no_sheet_is_refused(tmp_path):
    (tmp_path / "sheet.csv").write_text("name,mark\nada,3\n")
    with pytest.raises(Problem, match="not a grade sheet"):
        read_sheet(tmp_path / "sheet.csv")
