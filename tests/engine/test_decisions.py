"""No decision of the staff is lost, and no old mark leaves. `test_random_terms` mixes these."""

import shutil
import sys

import pytest

from propgrade.model.bundle.contents import ReleaseCell
from propgrade.model.bundle.notebooks import notebook_bytes, notebook_cell
from propgrade.model.report import Report
from propgrade.model.submission.notebook import read_cells
from tests.engine.markers import WHY, F, Marker, hand_in, serve
from tests.engine.quick import cells_of, work


def total(course, student, score):
    course.run("total", "one", student, score, "--reason", "Agreed.")


def merge(course, old, new):
    shutil.rmtree(course.folder(old))
    course.run("merge", old, new)


def group(course, *members):
    course.assignments["one"]["groups"] = [members] if members else []
    course.save()


def at_answer(course, student, part=F, alone=True):
    """The instructor, after a restart."""
    ((key,),) = course.sql("SELECT id FROM submitted_assignment WHERE student_id = ?", student)
    return Marker(serve()).open(f"{part}?s={key}" + ("&alone=1" if alone else ""))


def mend_graders(course, leniency):
    course.graders["one"]["leniency"] = leniency
    course.run("grade")


# Edited graders


@pytest.mark.parametrize("command", ["audit", "build", "roster"])
@pytest.mark.parametrize("has_cache", [True, False])
def test_edited_graders_hold_every_grade_until_it_is_graded_again(quick, command, has_cache):
    hand_in(quick, ada=(3, ""))
    quick.graders["one"]["leniency"] = 1
    quick.run(command)
    if not has_cache:
        shutil.rmtree(".propgrade")
    assert quick.grades() == {"ada": "held"}
    assert "stays held" in quick.run("release", "one", "ada")
    quick.run("grade")
    assert quick.grades() == {"ada": 4}


def test_a_killed_build_lets_no_old_mark_out(quick, monkeypatch):
    hand_in(quick, ada=(3, ""))
    quick.graders["one"]["leniency"] = 1
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("propgrade.cli.building.register", lambda *_: sys.exit())
        quick.run("build")
    assert quick.grades() == {"ada": "held"}
    quick.graders["one"]["leniency"] = 0
    assert quick.grades() == {"ada": 3}


@pytest.mark.parametrize(
    ("given", "leniency", "grade"), [(3, 2, "held"), (3, 1, 3), (3, -1, 3), (1, -1, "held")]
)
def test_a_mark_waits_if_mended_graders_overtake_or_move_it(quick, given, leniency, grade):
    hand_in(quick, ada=(2, ""))
    at_answer(quick, "ada").save(mark=given)
    mend_graders(quick, leniency)
    assert quick.grades() == {"ada": grade}
    quick.run("release", "one", "ada")
    assert quick.grades() == {"ada": given}


# Merges


def test_a_total_of_nothing_outlasts_a_merge(quick):
    hand_in(quick, ada_1="")
    total(quick, "ada_1", 0)
    hand_in(quick, ada="")
    merge(quick, "ada_1", "ada")
    assert quick.grades() == {"ada": 0}


def test_different_totals_hold_a_merged_student(quick):
    hand_in(quick, old="", new="")
    total(quick, "new", 5)
    total(quick, "old", 1)
    merge(quick, "old", "new")
    assert "different totals: 5 of 6, 1 of 6." in quick.rows()["new"]["note"]
    assert quick.grades() == {"new": "held"}
    quick.run("release", "one", "new")
    assert quick.grades() == {"new": 1}


@pytest.mark.parametrize("dropped", ["old", "new"])
def test_a_merge_restores_nobody(quick, dropped):
    hand_in(quick, old="", new="", cy="")
    quick.run("drop", dropped)
    merge(quick, "old", "new")
    assert quick.grades() == {"cy": 4}


def test_a_released_grade_stays_released_under_a_new_id(quick):
    quick.hand_in("old", time="unknown")
    quick.run("grade")
    Marker(serve()).show("old", F).act("flag")
    quick.run("release", "one", "old")
    quick.run("merge", "old", "new")
    assert quick.grades() == {"new": 4}


def test_course_yml_may_go_on_using_an_id_that_was_merged_away(quick):
    quick.assignments["one"] |= {"extensions": {"old": "2020-03-05"}, "groups": [["old", "bob"]]}
    quick.hand_in("old", time="2020-03-04")
    quick.run("grade")
    quick.run("merge", "old", "new")
    assert quick.grades() == {"bob": 4, "new": 4}


def test_a_merge_that_is_cut_short_holds_the_partners_too(quick, monkeypatch):
    group(quick, "old", "bob")
    quick.hand_in("bob", work(1), "2020-03-01 09:00")
    quick.run("grade")
    quick.hand_in("old", work(4), "2020-03-01 10:00")
    quick.run("grade")
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("propgrade.record.roster.moves.forget", lambda *_: sys.exit())
        quick.run("merge", "old", "new")
    assert set(quick.grades().values()) == {"held"}
    quick.run("merge", "old", "new")
    assert quick.grades() == {"bob": 4, "new": 4}


# Resubmissions and groups


def test_a_mark_keeps_its_item_and_comment_when_only_a_remark_changes(quick):
    hand_in(quick, ada=(3, ""))
    Marker(serve()).show("ada", F).edit(None, "-1", "Uses a loop.").save(1, comment="See me.")
    quick.hand_in("ada", work(3, remark="Sorry."))
    quick.run("grade")
    assert quick.grades() == {"ada": 2}
    assert "Uses a loop." in quick.page("ada") and "See me." in quick.page("ada")


def test_a_groups_mark_stays_when_a_partner_hands_in_the_same_answer(quick):
    group(quick, "ada", "bob")
    quick.hand_in("ada", work(1), "2020-03-01 09:00")
    quick.run("grade")
    at_answer(quick, "ada").save(mark=3, comment="Appeal upheld.")
    quick.hand_in("bob", work(1, remark="Again."), "2020-03-01 10:00")
    quick.run("grade")
    assert quick.grades() == {"ada": 3, "bob": 3} and "Appeal upheld." in quick.page("bob")


def test_the_marking_page_follows_a_hand_in_that_only_changes_whose_copy_counts(quick):
    files = {"ada/one.ipynb": work(1), "bob/one.ipynb": work(1)}
    quick.collect(files | {"ada/timestamp.txt": "2020-02-01", "bob/timestamp.txt": "2020-02-02"})
    quick.run("grade")
    group(quick, "ada", "bob")
    boss = Marker(serve()).show("ada", F)
    quick.collect({"ada/one.ipynb": work(1), "ada/timestamp.txt": "2020-02-03"})
    quick.run("grade")
    boss.show("bob", F).save(mark="3")
    assert quick.grades() == {"ada": 3, "bob": 3}


@pytest.mark.parametrize(
    ("quarters", "form", "grade"),
    [(2, {"mark": 3}, 4), (2, {"mark": 3, "extra": 1}, "held"), (4, {"mark": 3}, "held")],
)
def test_fixed_code_needs_nobody_unless_its_mark_was_for_more(quick, quarters, form, grade):
    hand_in(quick, ada=(quarters, ""), bob=(quarters, ""))
    at_answer(quick, "ada", alone=False).save(**form)
    quick.hand_in("ada", work(4, comment="# Fixed.\n"))
    quick.run("grade")
    assert quick.grades() == {"ada": grade, "bob": sum(form.values())}
    at_answer(quick, "ada").save()
    assert quick.grades()["ada"] == 4


def test_a_released_conflict_does_not_cover_graders_that_are_mended_later(quick):
    hand_in(quick, ada=(1, ""), bob=(1, ""))
    at_answer(quick, "ada").save(mark=3)
    at_answer(quick, "bob").save(mark=2)
    group(quick, "ada", "bob")
    assert "3 of 4 (the instructor), 2 of 4 (the instructor)" in quick.rows()["ada"]["note"]
    quick.run("release", "one", "ada")
    assert quick.grades() == {"ada": 2, "bob": 2}
    mend_graders(quick, 3)
    assert quick.grades() == {"ada": "held", "bob": "held"}


def test_a_release_leaves_a_partners_own_holds(quick):
    group(quick, "ada", "bob")
    hand_in(quick, ada=(1, ""))
    total(quick, "ada", 2)
    total(quick, "bob", 0)
    hand_in(quick, ada=(4, ""))
    quick.run("release", "one", "ada")
    assert quick.grades() == {"ada": 2, "bob": "held"}


# Rubrics


def test_removing_an_item_holds_no_released_grade_and_can_be_undone(quick):
    hand_in(quick, ada=(1, ""), bob=(1, ""))
    boss = at_answer(quick, "ada", alone=False).edit(None, "1", "Nearly.").save(1)
    hand_in(quick, ada=(2, ""))
    quick.run("release", "one", "ada")
    boss.show("bob", F).act("remove", editing=boss.items[0])
    assert "Students who had it: 1." in boss.text and quick.grades() == {"ada": 2, "bob": 1}
    Marker(serve()).show("bob", F).act("undo")
    assert quick.grades() == {"ada": 2, "bob": 2}


def test_what_was_meant_for_one_student_is_not_offered_for_another(quick):
    hand_in(quick, ada="Same.", bob="Same.")
    boss = at_answer(quick, "ada", WHY).save(mark="2", extra="1").show("bob")
    assert boss.find(r'name="(?:mark|extra)"[^>]* value="([^"]*)"') == ["", ""]


# The formgrader


def test_a_formgraders_mark_goes_to_the_group_that_it_showed(quick):
    group(quick, "ada", "bob")
    hand_in(quick, ada=(1, ""), bob=(1, ""))
    quick.mark_by_hand("ada", "f-tests", 3)
    group(quick)
    quick.run("grade", "--student", "bob")
    assert quick.total_on_page("bob") == "3 / 6" and quick.grades() == {"ada": 3, "bob": 3}


def test_a_total_settles_a_flag_that_the_formgrader_raised_before_it(quick):
    hand_in(quick, ada="")
    quick.sql("UPDATE submitted_notebook SET flagged = 1")
    total(quick, "ada", 0)
    assert quick.grades() == {"ada": 0}


@pytest.mark.parametrize(("time", "status"), [("09:00", "graded"), ("10:00", "awaiting marking")])
def test_a_mark_from_before_propgrade_stays_with_the_hand_in_that_it_was_for(quick, time, status):
    quick.hand_in("ada", work(4, "First."), "2020-03-01 09:00")
    quick.run("grade")
    for table in "result", "notebooks", "answers", "log", "mirror":  # as if nbgrader had graded it
        quick.sql(f"DELETE FROM propgrade_{table}")
    quick.mark_by_hand("ada", "why", 1)
    (quick.folder("ada") / "timestamp.txt").write_text(f"2020-03-01 {time}")
    assert quick.rows()["ada"]["status"] == ("graded" if status == "graded" else "ungraded")
    quick.run("grade")
    assert quick.grades() == {"ada": 5 if status == "graded" else status}


def test_tests_that_share_a_comment_in_the_formgrader_each_keep_their_own_lines(quick, monkeypatch):
    """As in an ordinary nbgrader course, where one answer has several test cells."""
    answer, _, why = cells_of("one")
    tests = [ReleaseCell(name, "code", "tests", "assert f_one()", 2) for name in ("t1", "t2")]
    cells = read_cells("one.ipynb", notebook_bytes(map(notebook_cell, [answer, *tests, why])))
    report = Report(scores={"one": {"t1": 1, "t2": 1, "why": 0}}, notebooks={"one": cells})
    monkeypatch.setattr("tests.engine.quick.cells_of", lambda *_, **__: [answer, *tests, why])
    monkeypatch.setattr("tests.engine.quick.report_on", lambda *_: report)
    hand_in(quick, ada="")
    for name, comment in ("t1", "Good"), ("t2", "Slow"):
        boss = at_answer(quick, "ada", f"/mark/one/one/{name}")
        boss.edit(None, "1", "Nearly.").save(1, comment=comment)
    quick.sql("UPDATE comment SET manual_comment = replace(manual_comment, 'Good', 'Good work')")
    quick.run("feedback")
    (box,) = quick.sql("SELECT manual_comment FROM comment WHERE manual_comment NOT NULL")[0]
    assert sorted(filter(None, box.splitlines())) == ["Good work", "Slow", *["☑ Nearly."] * 2]
    boss.show("ada", "/mark/one/one/t2").act("remove", editing=boss.items[0])
    assert quick.grades() == {"ada": 3}


# History


def test_history_tells_all_that_is_behind_a_grade_in_order(quick):
    quick.collect({"old/one.ipynb": work(2), "old/timestamp.txt": "2020-03-01 09:00"})
    quick.run("grade")
    tam = Marker(serve()).invite("Tam").show("old", F)
    tam.save(mark="3", comment="Close.\n2020-03-02 10:00  ada: Set the total").show("old", F)
    tam.act("flag", reason="Copied?").act("undo")
    quick.collect({"old/one.ipynb": work(1), "old/timestamp.txt": "2020-03-01 10:00"})
    quick.run("grade")
    quick.run("release", "one", "old")
    quick.run("merge", "old", "ada")
    total(quick, "ada", 5)
    told = quick.run("history", "ada", "one")
    assert told == quick.run("history", "old", "one") and told.startswith("one, ada: 5 / 6, graded")
    assert "\n      2020-03-02 10:00" in told  # a comment cannot pass for an event
    rest = " ".join(told.split())
    for words in (
        *("Handed in attempt 1.", "Handed in attempt 2.", "Graded version 1"),
        "Tam: Gave 3 of 4 for f in version 1. Its automatic mark was 2. Comment: “Close.",
        *("Tam: Flagged at f. “Copied?” (Undone.)", "Tam: Undid this", "Graded version 2"),
        *("Released the grade", "Merged old into ada.", "Set the total to 5 of 6: “Agreed.”"),
    ):
        assert words in rest, told
        rest = rest.partition(words)[2]
