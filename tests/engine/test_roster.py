"""Who is who: namesakes, groups, those who drop, and those who were never real."""

from pathlib import Path

import pytest

from tests.engine.quick import work

CANVAS = "Student,ID,SIS Login ID,Section,One (1)\nA,1,ada,,{}\nB,2,bob,,{}\nC,3,cy,,{}\n"
MOODLE = "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,"
MOODLE += "Last modified (submission),Last modified (grade)\n"


def moodle(*rows):
    return MOODLE + "".join(
        f'Participant {key},{name},{email},Submitted,{team},{grade},6,"{time}",-\n'
        for key, name, email, team, grade, time in rows
    )


def test_brightspace_namesakes_stay_apart_from_week_to_week(quick):
    quick.collect({"11-7 - Li Ming - Mar 1, 2020 120 PM/one.ipynb": work(4)})
    second = {"12-8 - Li Ming - Mar 8, 2020 120 PM/two.ipynb": work(1, assignment="two")}
    second |= {"11-8 - Ming Lee - Mar 8, 2020 120 PM/two.ipynb": work(2, assignment="two")}
    quick.collect(second, assignment="two")
    quick.run("grade")
    assert quick.grades() == {"Li_Ming": 4, "Li_Ming_12": "missing"}
    assert quick.grades("two") == {"Li_Ming": 2, "Li_Ming_12": 1}

    sheet = "Username,Last Name,First Name,One Points Grade,End-of-Line Indicator\n"
    sheet += "#li1,Ming,Li,{},#\n#li2,Ming,Li,,#\n"
    assert quick.fill(sheet.format("")) == sheet.format("") and "cannot be told" in quick.told
    quick.run("merge", "Li_Ming", "li1")
    assert quick.fill(sheet.format("")) == sheet.format("4")
    assert "1 unchanged" in quick.collect({"11-7 - Li Ming - Mar 1, 2020 120 PM/x.ipynb": work(4)})
    assert "Brightspace 11" in quick.run("roster") and not Path("submitted/Li_Ming").exists()


def test_moodle_namesakes_are_told_apart_by_the_worksheet(quick):
    del quick.settings["late"]
    quick.collect({"Li Ming_11_assignsubmission_file/one.ipynb": work(4)})
    two = work(1, assignment="two")
    quick.collect({"Li Ming_22_assignsubmission_file/two.ipynb": two}, assignment="two")
    quick.run("grade")
    quick.fill(moodle((11, "Li Ming", "a@x.org", "", "", "-")))
    rows = [(21, "Li Ming", "a@x.org", "", "", "-"), (22, "Li Ming", "b@x.org", "", "{}", "-")]
    assert quick.fill(moodle(*rows).format(""), assignment="two") == moodle(*rows).format("1")
    assert quick.grades("two") == {"Li_Ming": "missing", "Li_Ming_22": 1}
    assert quick.total_on_page("Li_Ming_22", "two") == "1 / 6"


def test_moodle_work_that_may_be_late_waits_for_the_worksheet(quick):
    quick.assignments["one"]["due"] = "2020-04-10 12:00"
    quick.collect({"Early Bird_1_assignsubmission_file/one.ipynb": work(4)}, day=8)
    quick.collect({"Night Owl_2_assignsubmission_file/one.ipynb": work(4)}, day=11)
    quick.run("grade")
    assert quick.grades() == {"Early_Bird": 4, "Night_Owl": "held"}
    quick.fill(moodle((2, "Night Owl", "o@x.org", "", "", "Saturday, 11 April 2020, 9:00 AM")))
    assert quick.grades() == {"Early_Bird": 4, "Night_Owl": 2.5}


def test_canvas_quiz_uploads_and_a_sheet_with_split_names(quick):
    files = {
        "doejane1_question_77_901_one.ipynb": work(4),
        "roe2_question_77_902_one.ipynb": work(1),
    }
    quick.collect(files | {"poe_3_903_hw1_question_1_2_one.ipynb": work(2)})
    quick.run("grade")
    sheet = "LastName,FirstName,ID,Section,One (1)\nPoints Possible,,,,12\n"
    sheet += "Doe,Jane,1,,{}\nRoe,R,2,,{}\nPoe,P,3,,{}\n"
    assert quick.fill(sheet.format("", "", "")) == sheet.format(8, 2, 4)
    assert quick.zipped_feedback() == [
        *("doejane_1_901_one.html", "poe_3_903_one.html", "roe_2_902_one.html")
    ]
    assert "0 graded in" in quick.run("grade", "--student", "2")
    quick.run("drop", "2")
    quick.fill(sheet.format("", "", ""))
    assert "Dropped" in quick.told and "missing here" not in quick.told


def test_an_anonymous_id_is_nobodys(quick):
    quick.collect({"anon_2_901_one.ipynb": work()})
    quick.run("grade")
    quick.fill(CANVAS.format("", "", ""), fails=True)
    assert "anonymous" in quick.told


def test_a_blind_moodle_team_is_not_the_participant_with_its_number(quick):
    del quick.settings["late"]
    files = {"Team A_12_assignsubmission_file/one.ipynb": work(3)}
    quick.collect(files | {"Team Gone_15_assignsubmission_file/one.ipynb": work(1)})
    quick.run("grade")
    sheet = "Identifier,Status,Group,Grade,Maximum Grade,Last modified (grade)\n"
    sheet += "Participant 12,,Team B,,6,-\nParticipant 13,,Team A,{0},6,-\n"
    sheet += "Participant 14,,Team A,{0},6,-\nParticipant 15,,Team B,,6,-\n"
    assert quick.fill(sheet.format("")) == sheet.format("3")
    assert quick.grades() == {"Participant_13": 3, "Participant_14": 3, "Team_Gone": 1}
    assert "Team A_12_assignsubmission_file/one.html" in quick.zipped_feedback()
    quick.run("total", "one", "Participant_14", "0", "--reason", "Copied.")
    assert "Team A_12_assignsubmission_file/one.html" not in quick.zipped_feedback()


@pytest.mark.parametrize("answer", ["merge", "release"])
def test_ids_that_differ_in_case_raise_a_question(quick, answer):
    quick.collect({"ada/one.ipynb": work(4)})
    second = {"Ada/two.ipynb": work(2, assignment="two")}
    assert "One person or two?" in quick.collect(second, assignment="two")
    assert "propgrade merge Ada ada" in quick.run("grade")
    assert quick.grades("two") == {"Ada": "held", "ada": "missing"}
    quick.run(*(["merge", "Ada", "ada"] if answer == "merge" else ["release", "two", "Ada"]))
    quick.collect(second, assignment="two")
    assert quick.grades("two") == (
        {"ada": 2} if answer == "merge" else {"Ada": 2, "ada": "missing"}
    )
    assert quick.grades()["ada"] == 4


def test_a_merge_never_chooses_between_two_submissions(quick):
    quick.hand_in("ada", work(4))
    quick.hand_in("Ada", work(1))
    quick.run("grade")
    assert "Both Ada and ada handed in one" in quick.run("merge", "Ada", "ada", fails=True)
    Path("submitted/Ada/one").rename("spare")
    quick.run("merge", "Ada", "ada")
    assert quick.grades() == {"ada": 4}


def test_a_group_is_graded_and_marked_once_for_every_member(quick):
    quick.assignments["one"]["groups"] = [["1", "bob"]]
    quick.collect({"a_1_901_one.ipynb": work(3, "Because."), "c_3_903_one.ipynb": work(1)})
    assert "2 graded" in quick.run("grade")
    quick.mark_by_hand("a_1", "why", 2)
    assert quick.fill(CANVAS.format("", "", "")) == CANVAS.format(5, 5, 1)
    assert quick.total_on_page("bob") == "5 / 6" and "Because." in quick.page("bob")
    assert "5 / 6" in quick.run("show", "one", "bob")

    quick.run("drop", "a_1")
    assert quick.grades() == {"bob": 5, "c_3": 1}
    quick.assignments["one"]["groups"] = []
    quick.run("feedback")
    assert [path.name for path in Path("feedback").iterdir()] == ["c_3"]


def test_a_groups_latest_work_counts_and_an_unknown_order_is_held(quick):
    quick.assignments["one"]["groups"] = {"Team A": "ada, bob"}
    quick.hand_in("ada", work(1))
    quick.hand_in("bob", work(3))
    quick.run("grade")
    assert quick.grades() == {"ada": "held", "bob": "held"}
    quick.hand_in("ada", work(1), "2020-03-01 10:00")
    quick.hand_in("bob", work(3), "2020-03-01 11:00")
    assert "ada: 3 of 6, from bob" in quick.run("grade")
    assert quick.grades() == {"ada": 3, "bob": 3}
    assert [path.name for path in Path("autograded").iterdir()] == ["bob"]


def test_dropping_and_restoring_lose_nothing(quick):
    quick.hand_in("ada", work(4, "Because."))
    quick.hand_in("bob", time="2020-03-02 13:00")
    quick.run("grade")
    quick.mark_by_hand("ada", "why", 1)
    assert "Did you mean ada" in quick.run("drop", "adaa", fails=True)
    quick.run("drop", "ada")
    quick.run("report")
    assert quick.grades() == {"bob": 2.5} and "1 submission." in Path("report.html").read_text()
    assert quick.zipped_feedback() == ["bob/one/one.html"]
    quick.run("restore", "ada")
    Path("submitted/bob").rename("gone")
    assert quick.grades() == {"ada": 5, "bob": "missing"}


def test_simulated_students_leave_when_a_real_one_arrives(quick):
    quick.hand_in("simulated-0001")
    quick.run("grade")
    assert quick.grades() == {"simulated-0001": 4}
    quick.hand_in("ada")
    assert quick.grades() == {"ada": "ungraded"}
    quick.run("grade")
    assert quick.sql("SELECT id FROM student") == [("ada",)]
    assert quick.sql("SELECT count(*) FROM grade") == [(2,)]
    assert quick.zipped_feedback() == ["ada/one/one.html"]


def test_simulating_in_a_real_course_uses_a_copy(quick, monkeypatch):
    roots = []
    monkeypatch.setattr("propgrade.cli.simulate.write_class", lambda c, *_: roots.append(c.root))
    quick.run("simulate", "one")
    quick.hand_in("ada")
    assert "simulated/" in quick.run("simulate", "one")
    assert roots == [quick.root, quick.root / "simulated"]
    assert Path("simulated/course.yml").exists() and not Path("simulated/submitted").exists()
