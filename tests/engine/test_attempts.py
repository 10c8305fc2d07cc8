"""Collecting in any order, and the marks of work that is handed in again."""

import itertools
from pathlib import Path

import pytest

from propgrade.model.bundle.store import stored_bundle
from propgrade.pages.publisher import publishers
from propgrade.record.classic_course import classic_course
from propgrade.record.opening import readers
from propgrade.record.structure import register_classic
from tests.engine.quick import report_on, work

NAMES = {
    "Canvas": "ada_1_90{n}_one.ipynb",
    "Moodle": "ada_1_assignsubmission_file/one.ipynb",
    "Blackboard": "HW_ada_attempt_2020-03-01-10-00-0{n}_one.ipynb",
    "Brightspace": "1-7 - ada - 1 March 2020 132{n}/one.ipynb",
    "folders": "ada/one.ipynb",
}


def attempt(quick, system, n, notebook=None, *options):
    return quick.collect({NAMES[system].format(n=n): notebook or work(n)}, *options, day=n)


def only(found):
    (one,) = found
    return one


@pytest.mark.parametrize("system", NAMES)
def test_the_latest_attempt_counts_whatever_the_order(quick, system):
    del quick.settings["late"]
    told = [attempt(quick, system, n) for n in (2, 1, 3, 2, 3)]
    assert ["Replaced" in each for each in told] == [False, False, True, False, False]
    assert "an earlier one" in told[1] and "an earlier one" in told[3]
    assert only(Path("superseded").rglob("*.ipynb")).read_text() == work(2)
    quick.run("grade")
    assert only(quick.grades().values()) == 3
    attempt(quick, system, 1, None, "--force")
    quick.run("grade")
    assert only(quick.grades().values()) == 1


@pytest.mark.parametrize("system", NAMES)
def test_a_repair_and_a_typed_time_stay_until_new_work(quick, system):
    attempt(quick, system, 1, "{")
    folder = only(Path("submitted").glob("*/one"))
    (folder / "one.ipynb").write_text(work(4))
    (folder / "timestamp.txt").write_text("2020-03-02 13:00")
    assert "1 unchanged" in attempt(quick, system, 1, "{")
    quick.run("grade")
    assert only(quick.grades().values()) == 2.5
    assert "with staff's corrections" in attempt(quick, system, 2)
    quick.run("grade")
    assert only(quick.grades().values()) == ("held" if system == "Moodle" else 2)  # with no time


def test_another_assignments_work_replaces_nothing(quick):
    quick.run("build")
    first = {f"s_{i}_90{i}_one.ipynb": work(3) for i in range(3)}
    quick.collect(first)
    other = {f"s_{i}_95{i}_homework.ipynb": work(1, assignment="two") for i in range(3)}
    assert "This work is for two, not one" in quick.collect(other, fails=True)
    one_slip = dict([*list(first.items())[:2], list(other.items())[2]])
    assert "s_2: the download's work is for two" in quick.collect(one_slip)
    quick.run("grade")
    assert set(quick.grades().values()) == {3}


def test_work_whose_order_nothing_shows_is_held(quick):
    quick.hand_in("ada", work(3))
    assert "nothing shows which is later" in attempt(quick, "folders", 1)
    quick.run("grade")
    assert quick.grades() == {"ada": "held"}
    quick.run("release", "one", "ada")
    attempt(quick, "folders", 1)
    assert quick.grades() == {"ada": 3}


@pytest.mark.parametrize(
    "dates",
    [
        ("Mar 1, 2020 920 AM", "Mar 1, 2020 120 PM"),
        ("28 February 2020 2359", "1 March 2020 1320"),
        ("28 févr. 2020 23h59", "1 mars 2020 13h20"),
        ("28. Februar 2020 2359", "1. März 2020 1320"),
        ("2020-02-28 2359", "2020-03-01 13_20"),
    ],
)
def test_brightspace_attempts_in_any_locale_are_one_students(quick, dates):
    quick.collect({f"1-7 - A B - {date} - one.ipynb": work(n) for n, date in enumerate(dates)})
    quick.run("grade")
    assert quick.grades() == {"A_B": 1}
    assert quick.rows()["A_B"]["timestamp"] == "2020-03-01 13:20:00 UTC"
    assert quick.zipped_feedback() == [f"1-7 - A B - {dates[1]} - one.html"]


def test_a_date_that_reads_two_ways_is_held(quick):
    quick.collect({"1-7 - A B - 03-02-2020 1320/one.ipynb": work()})
    assert "'03-02-2020 1320', is unclear" in quick.run("grade")
    assert quick.grades() == {"A_B": "held"}


@pytest.mark.parametrize(("script", "used"), [("def f_one(): ...", "x.py"), ("n = 1", "one.ipynb")])
def test_a_later_script_counts_only_if_it_holds_the_exercises(quick, script, used):
    start = "HW_ada_attempt_2020-03-01-10-00-0"
    quick.collect({f"{start}1_one.ipynb": work(), f"{start}2_x.py": script})
    assert {file.name for file in quick.folder("ada").iterdir()} == {used, "timestamp.txt"}


def test_a_mark_belongs_to_its_answer(quick):
    quick.hand_in("ada", work(2, "First."))
    quick.run("grade")
    quick.mark_by_hand("ada", "why", 1.5)
    quick.sql("UPDATE comment SET manual_comment = 'Say more.' WHERE auto_comment IS NULL")
    quick.hand_in("ada", work(4, "First.\n"))
    quick.run("grade")
    assert quick.grades() == {"ada": 5.5}

    quick.hand_in("ada", work(4, "Second."))
    old = "why has changed since it was marked. It had 1.5 of 2 and the comment “Say more.”."
    assert old in quick.run("grade") and quick.grades() == {"ada": "awaiting marking"}
    assert (old,) in quick.sql("SELECT auto_comment FROM comment")
    assert "It had 1.5 of 2" in (quick.folder("ada", "autograded") / "one.ipynb").read_text()
    assert "Say more." not in quick.page("ada")

    quick.points["one"]["why"] = 4
    quick.hand_in("ada", work(4, "First."))
    assert "ada: +3, now 7 of 8: a new submission; marks by hand 0 → 3" in quick.run("grade")
    assert quick.grades() == {"ada": 7} and "Say more." in quick.page("ada")


@pytest.mark.parametrize("choice", ["mark", "release"])
def test_an_override_of_changed_code_waits_for_a_person(quick, choice):
    quick.hand_in("ada", work(1))
    quick.run("grade")
    quick.mark_by_hand("ada", "f-tests", 2)
    quick.hand_in("ada", work(3))
    assert "It had 2 of 4" in quick.run("grade") and quick.grades() == {"ada": "held"}
    if choice == "mark":
        quick.mark_by_hand("ada", "f-tests", 4)
    else:
        quick.run("release", "one", "ada")
    assert quick.grades() == {"ada": 4 if choice == "mark" else 3}


def test_reweighting_rescales_manual_marks_and_says_so(quick):
    quick.hand_in("ada", work(1, "Because."))
    quick.run("grade")
    quick.mark_by_hand("ada", "why", 2)
    quick.mark_by_hand("ada", "f-tests", 4)
    for f, why in itertools.permutations([2, 5]):
        quick.points["one"] = {"f": f, "why": why}
        told = quick.run("grade")
        assert f"→ {why}/{why}" in told and f"→ {f}/{f}" in told and quick.grades() == {"ada": 7}


def test_a_mark_for_an_answer_written_elsewhere_lapses_when_that_changes(toy):
    for words in "Outliers move the mean.", "I do not know at all.":
        toy.submit("ada", toy.notebook(f"# {words}"))
        toy.run("grade")
        assert toy.sql("SELECT count(*) FROM grade WHERE needs_manual_grade") == [(1,)]
        toy.mark_by_hand("ada", "why_median", 1)


def test_a_course_that_nbgrader_reweights_has_its_marks_rescaled(quick):
    quick.hand_in("ada", work(4, "Because."))
    quick.hand_in("bob", work(4, "Because."))
    quick.run("grade")
    Path("course.yml").unlink()
    Path("nbgrader_config.py").write_text("")
    course = classic_course()

    def regrade():
        for publisher in publishers(course, ["one"]):
            bundle = stored_bundle(course, "one")
            register_classic(publisher.db, course, bundle)
            for each in publisher.submissions(["ada", "bob"]):
                publisher.publish_report(each, report_on(bundle, each), bundle.digest, False)

    def grades():
        (reader,) = readers(course, ["one"])
        return {student: (r.status, r.grade()) for student, r in reader.grades().items()}

    quick.mark_by_hand("ada", "why", 1)
    regrade()
    quick.mark_by_hand("bob", "why", 1)  # before the reweighting or after: we cannot know
    quick.sql("UPDATE grade_cells SET max_score = 4")
    assert grades() == {"ada": ("held", 6), "bob": ("held", 6)}
    regrade()
    assert grades() == {"ada": ("graded", 6), "bob": ("held", 6)}


@pytest.mark.parametrize("stamp", [" ", "0001-01-01 00:00 +05:00", "9999-12-31 23:59"])
def test_a_timestamp_that_holds_no_possible_time_is_held(quick, stamp):
    quick.hand_in("ada", time=stamp)
    quick.run("grade")
    assert quick.grades() == {"ada": "held"}
