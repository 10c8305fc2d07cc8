"""Marks made on the marking page, and how they fit with everything else that changes a grade."""

import csv
import random
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

from propgrade.model.report import Marks, NearMiss, Report, Verdict
from propgrade.model.submission.notebook import Cell
from propgrade.model.submission.outputs import Output
from propgrade.pages.feedback import feedback_page
from propgrade.pages.marking.answers import failure, gist_of
from propgrade.pages.marking.forms import Refused, number_in
from propgrade.pages.marking.likeness import by_likeness
from propgrade.pages.marking.parts import Part
from propgrade.record.answers import Answers
from propgrade.record.decisions import Answer, Given, MarkGiven, Place, Seen
from propgrade.record.gradebook.facts import InLms
from propgrade.record.marks import Mark, applied
from propgrade.record.rubric import Item, Rubric, joined
from propgrade.record.student_record import StudentRecord
from tests.engine.markers import RUBRIC, WHY, F, Marker, hand_in, serve, text_of, write_rubric

WAITS = "awaiting marking"


@pytest.fixture
def boss(quick):
    write_rubric(quick)
    hand_in(quick, ada="One outlier.", bob="One  outlier.\n", cy=(2, "No idea."), di=(2, ""))
    return Marker(serve())


def per_question(quick):
    quick.run("export", "one", "--per-question", "-o", "questions.csv")
    with Path("questions.csv").open(newline="") as file:
        return {(row["student_id"], row["question"]): row for row in csv.DictReader(file)}


def find(marker, words):
    """Skips to the unmarked answer that has these words."""
    marker.open(WHY)
    return marker if words in marker.answer else marker.follow("Skip")


def test_identical_answers_are_marked_once_and_reach_pages_and_exports(quick, boss):
    assert "The model." in find(boss, "outlier").text and "for 2 students" in boss.text
    assert "ada" not in boss.text and "bob" not in boss.text
    boss.save(1, 2, extra="0,25", comment="=**Good**: $x^2$")
    assert boss.answer == "No idea." and "2 of 3" in boss.text
    assert quick.grades() == {"ada": 6.25, "bob": 6.25, "cy": WAITS, "di": 2}
    page = quick.page("bob")
    assert "+1.5 Names the outlier. +0.5 Says that the mean moves." in text_of(page)
    assert "<strong>Good</strong>" in page and "<math" in page and "☑" not in page
    row = per_question(quick)["bob", "why"]
    assert (row["score"], row["marker"]) == ("2.25", "the instructor")
    assert row["comment"] == "'=**Good**: $x^2$"
    assert row["rubric"] == "Names the outlier. (+1.5)\nSays that the *mean* moves. (+0.5)"


def test_enter_alone_gives_no_mark_and_a_refusal_keeps_what_was_typed(quick, boss):
    find(boss, "No idea").save(comment="Kept.", status=409)
    assert "It has no mark yet" in boss.text and "Kept." in boss.text
    boss.save(mark="2.5", status=409)
    assert "from 0 to 2" in boss.text and quick.grades()["cy"] == WAITS


@pytest.mark.parametrize("typed", ["nan", "inf", "1e9", "-1", "3", "1/2", "1,000.5", "1_0", "x"])
def test_what_is_not_a_mark_is_refused(typed):
    with pytest.raises(Refused):
        number_in(typed, "The mark", 0, 2)


def test_a_number_is_read_as_people_type_it():
    typed = ["1,5", " 1.5 ", "+1.50", "１．５", "−.5", "1.", ""]
    assert [number_in(t, "", -2, 2) for t in typed] == [1.5, 1.5, 1.5, 1.5, -0.5, 1, None]


def test_changing_an_item_changes_everyone_who_has_it(quick, boss):
    tam = boss.invite("Tam")
    find(tam, "outlier").save(1).save(1, mark="1")
    boss.show("cy").edit(1, "1", "Finds the outlier.")
    assert quick.grades() == {"ada": 5, "bob": 5, "cy": 2.5, "di": 2}  # a typed mark moves too
    assert "+1 Finds the outlier." in text_of(quick.page("ada"))
    assert per_question(quick)["ada", "why"]["marker"] == "Tam"
    boss.act("remove", editing=boss.items[0])
    assert quick.grades() == {"ada": WAITS, "bob": WAITS, "cy": 2, "di": 2}
    assert "2 now have no mark" in boss.text
    boss.act("undo").act("undo")
    assert quick.grades() == {"ada": 5.5, "bob": 5.5, "cy": 3, "di": 2}


def test_an_item_that_changed_unseen_is_not_given(quick, boss):
    find(tam := boss.invite("Tam"), "outlier")
    boss.open(WHY).edit(1, "0.5", "Names the outlier.")
    assert "has just been changed" in tam.save(1, status=409).text
    boss.edit(None, "-0.5", "Too long.")
    tam.save(1)  # a new item is no obstacle
    assert quick.grades()["ada"] == 4.5


def test_a_rubric_that_only_takes_away_starts_from_full_and_stays_so(quick, boss):
    write_rubric(quick, {"Is unclear.": -0.5})
    find(boss, "outlier").save(1)
    boss.edit(None, "0.25", "Has a picture.").save(1, 2)
    assert quick.grades() == {"ada": 5.5, "bob": 5.5, "cy": 3.75, "di": 2}


def test_an_authors_edit_counts_until_marking_begins_and_then_is_only_offered(quick, boss):
    write_rubric(quick, {"Names the outlier.": 1})
    find(boss, "outlier").save(1)
    write_rubric(quick, {"Names the outlier.": 2, "New.": 1})
    assert "The author has edited" in boss.open(WHY).text and len(boss.items) == 1
    assert quick.grades()["ada"] == 5
    assert "The author has edited" not in boss.act("seen").text and len(boss.items) == 1


def test_broken_graders_stop_no_marking(quick, boss):
    (quick.root / "graders" / "one.py").write_text("why = (")
    assert "rubrics cannot be read" in find(boss, "No idea").text
    boss.save(mark="1")
    write_rubric(quick)
    assert len(boss.open(WHY).items) == len(RUBRIC) and quick.grades()["cy"] == 3


def test_markers_get_different_answers_and_never_overwrite_unawares(quick, boss):
    tam, uma = boss.invite("Tam"), boss.invite("Uma")
    assert tam.open(WHY).answer != uma.open(WHY).answer
    assert "open in front of Tam" in boss.open(WHY).text
    first = tam if "No idea" in tam.answer else uma
    assert "has this answer open too" in boss.show("cy").text
    first.save(mark="1")
    boss.act("flag")  # no other action makes the change count as seen
    assert "while you had it open" in boss.save(mark="0", status=409).text
    boss.save(mark="0", status=409)  # nor does a second Enter
    boss.act("confirm", mark="0")
    assert "the instructor has replaced a mark of yours" in first.open(WHY).text
    first.act("undo")
    quick.run("release", "one", "cy")
    assert quick.grades()["cy"] == 2


def test_a_marker_hears_that_they_were_overruled_at_their_next_save(boss):
    find(tam := boss.invite("Tam"), "No idea").save(mark="1")
    boss.show("cy").save(mark="2")
    assert "the instructor has replaced a mark of yours" in tam.save(mark="0").text


def test_every_action_can_be_undone_in_turn_after_a_restart(quick, boss):
    def standing():
        return quick.grades(), text_of("".join(boss.open(f"{WHY}/all").find("<main>.*</main>")))

    steps = [
        lambda: boss.show("cy").save(1),
        lambda: boss.show("cy").edit(None, "0.25", "New."),
        lambda: boss.show("cy").edit(1, "1", "Finds it."),
        lambda: boss.show("cy").act("flag", reason="Copied?"),
        lambda: boss.show("cy").save(1, 4),
        lambda: boss.show("cy").act("remove", editing=boss.items[0]),
    ]
    before = []
    for step in steps:
        before.append(standing())
        step()
    assert "Flagged by the instructor, at why. “Copied?”" in boss.text
    boss = Marker(serve())
    for was in reversed(before):
        boss.show("di").act("undo", comment="Half a thought")
        assert "Half a thought" in boss.text and standing() == was


def test_the_form_follows_the_markers_own_changes_to_the_rubric(quick, boss):
    def chosen():
        return boss.find(r'name="item" value="(\w+)"[^>]* checked')

    boss.show("cy").save(1).show("cy").act("remove", 1, editing=boss.items[0])
    assert chosen() == []
    assert boss.act("undo") and chosen() == boss.items[:1]
    boss.act("item", 1, 2, editing=boss.items[0], item_points="1", item_comment="Finds it.")
    assert boss.act("undo", 1, 2) and chosen() == boss.items[:2]
    boss.save(1, 2)
    assert quick.grades()["cy"] == 4


def test_removing_an_item_says_beforehand_what_it_will_do(quick, boss):
    find(boss, "outlier").save(1).save(1, 2)
    asked = boss.client.get(f"{WHY}/removal?item={boss.show('cy').items[0]}").json["question"]
    assert "who have it: 3." in asked and "marked again: 2." in asked
    assert WAITS not in quick.grades().values()


def test_one_students_exception_is_not_offered_to_the_rest(boss):
    find(boss, "outlier").follow("and 1 more").follow("#").save(mark="2", extra="1")
    assert find(boss, "outlier").find('name="(?:mark|extra)"[^>]*value="([^"]*)"') == ["", ""]


def test_passing_code_is_not_said_to_fail(boss):
    first = boss.open(f"{F}/all").find(r'href="([^"]*\?s=[^"]*)"[^\n]*\n[^\n]*\n<td>Passes')[0]
    assert "1 more whose code passes too" in boss.open(first).text


def test_a_server_that_has_run_all_along_shows_what_a_new_one_would(quick, boss):
    """It keeps the groups between requests, so every kind of change must reach them."""
    chance, students = random.Random(3), ["ada", "bob", "cy", "di"]

    def any_answer():
        boss.open(chance.choice(boss.open(f"{WHY}/all").find(r'href="([^"]*\?s=[^"]*)"')))
        return boss

    def regroup():
        quick.assignments["one"]["groups"] = [chance.sample(students, 2)]
        quick.run("grade")

    def shown(marker):
        rows = marker.open(f"{WHY}/all").find("<tr>.*?</tr>")
        return sorted(map(text_of, rows)), marker.find('id="progress">.*?</span>')

    changes = [
        lambda: any_answer().save(1, comment=str(chance.random())),
        lambda: any_answer().save(2, comment=str(chance.random())).act("undo"),
        lambda: any_answer().edit(1, str(chance.randint(1, 8) / 4), "Names it."),
        lambda: hand_in(quick, **{chance.choice(students): chance.choice(["No idea.", "Ah."])}),
        lambda: quick.mark_by_hand(chance.choice(students), "why", chance.randint(0, 2)),
        regroup,
    ]
    merge = [
        lambda: quick.hand_in("zed", assignment="two"),
        lambda: quick.run("merge", "di", "zed"),
    ]
    for change in [*chance.sample(changes * 2, 12), lambda: quick.run("drop", "cy"), *merge]:
        change()
        assert shown(boss) == shown(Marker(serve()))


def test_an_abandoned_answer_goes_to_someone_else(boss, monkeypatch):
    monkeypatch.setattr("propgrade.pages.marking.state.CLAIM_SECONDS", -1)
    assert boss.invite("Tam").open(WHY).answer == boss.open(WHY).answer


def test_marks_made_in_the_formgrader_are_the_same_marks(quick, boss):
    find(boss, "No idea")
    quick.mark_by_hand("cy", "why", 0.5)
    assert "changed by the formgrader" in boss.save(1, status=409).text
    quick.mark_by_hand("ada", "why", 1)
    assert "same answer from another student" in boss.open(WHY).text
    assert boss.find('name="mark"[^>]*value="([^"]*)"') == ["1"] and quick.grades()["bob"] == WAITS
    boss.save(1, 3)
    assert quick.sql("SELECT manual_comment FROM comment WHERE manual_comment > ''") == [
        ("☑ Names the outlier.\n☑ Is unclear.",)
    ]
    assert "the formgrader : 0.75 over 2 the instructor : 0.5 over 1" in boss.open("/mark/one").text


def test_undo_goes_back_step_by_step_and_a_repeated_save_counts_once(quick, boss):
    shown = find(boss, "outlier").page
    boss.save(1).page = shown  # as if the answer had been lost on its way
    boss.save(1).save(mark="0")
    assert boss.act("undo").answer == "No idea." and quick.grades()["cy"] == WAITS
    assert "outlier" in boss.act("undo").answer and quick.grades()["bob"] == WAITS
    assert "Names the outlier" not in quick.page("bob")
    boss.act("undo", status=409)


def test_one_of_a_pile_can_be_marked_alone(quick, boss):
    find(boss, "outlier").follow("and 1 more").follow("#").save(mark="2")
    assert sorted(map(str, map(quick.grades().get, ["ada", "bob"]))) == ["6.0", WAITS]


def test_a_mark_is_never_given_to_an_answer_that_was_not_read(quick, boss):
    find(boss, "No idea")
    hand_in(quick, cy=(2, "Now I know."))
    assert boss.save(mark="0", status=409).answer == "Now I know."
    assert quick.grades()["cy"] == WAITS


def test_items_follow_an_answer_through_resubmission_reweighting_and_merging(quick, boss):
    find(boss.invite("Tam"), "No idea").save(1)
    hand_in(quick, cy=(2, "Another answer."))
    assert "It had 1.5 of 2" in boss.show("cy").text
    boss.edit(1, "1", "Finds the outlier.")
    quick.points["one"]["why"] = 4
    hand_in(quick, cy=(2, "No idea."))
    quick.hand_in("cyril", assignment="two")
    quick.run("merge", "cy", "cyril")
    quick.run("feedback", "one")
    row = per_question(quick)["cyril", "why"]
    assert (row["score"], row["rubric"], row["marker"]) == ("2", "Finds the outlier. (+2)", "Tam")
    assert "+2 Finds the outlier." in text_of(quick.page("cyril"))


def test_only_work_that_counts_is_shown(quick, boss):
    find(boss, "No idea")
    quick.run("drop", "cy")
    assert "no longer counts" in boss.save(mark="1", status=409).text
    quick.assignments["one"]["groups"] = [["ada", "bob"]]
    hand_in(quick, bob="One outlier.")
    assert "0 of 1" in boss.open(WHY).text
    boss.save(1)
    assert quick.grades() == {"ada": 5.5, "bob": 5.5, "di": 2}
    assert "Names the outlier." in quick.page("ada") and "Names the outlier." in quick.page("bob")
    shutil.rmtree(quick.root / "submitted" / "di")
    assert "f 4 0 of 0" in boss.open("/mark/one").text


def test_failing_code_is_reviewed_by_group(quick, boss):
    quick.mark_by_hand("cy", "why", 0)
    assert "1 more whose code fails alike" in boss.open(F).text
    assert "Nothing is left" in boss.save(comment="See `f`.").text
    assert "<code>f</code>" in quick.page("di") and "by hand" not in quick.page("di")
    boss.act("undo").edit(None, "1", "Only a slip.").save(1)
    assert (quick.grades()["cy"], quick.grades()["di"]) == (3, 3)
    assert "+1 Only a slip." in text_of(quick.page("di"))
    hand_in(quick, di=(1, ""))
    assert quick.grades()["di"] == "held" and "It had 3 of 4" in boss.open(F).text
    assert per_question(quick)["di", "f"]["score"] == ""
    boss.save(mark="1.5")
    assert quick.grades()["di"] == 1.5


def test_held_work_has_its_cause_and_a_release(quick, boss):
    find(tam := boss.invite("Tam"), "No idea").act("flag")
    assert "is flagged" in tam.text
    tam.save(mark="1")
    quick.hand_in("ed", "{")
    quick.run("grade")
    assert quick.total_on_page("cy") == "No grade yet"
    assert "It is flagged" in boss.open("/held/one").text and "not valid JSON" in boss.text
    causes = boss.find('name="causes" value="([^"]*)"')
    boss.post("/held/one", 409, student="cy", causes="other")
    boss.post("/held/one", 409, student="ed", causes=causes[1])
    boss.post("/held/one", student="cy", causes=causes[0])
    assert quick.total_on_page("cy") == "3 / 6" and quick.grades()["ed"] == "ungraded"


def test_failures_are_grouped_by_mistake_then_repair_then_behaviour():
    def key(tried, **found):
        return failure(Marks("f", 1, [Verdict("law", "A law.", 1, "fail", tried)], **found)).key

    slip = NearMiss(1, [], [], ["a → b"])
    assert key(1, mistake="m", near_miss=slip) == key(2, mistake="m") != key(2, mistake="n")
    assert key(1, near_miss=slip) == key(2, near_miss=slip) != key(2)
    assert key(1, code="one spelling") == key(1, code="another") != key(2)


def test_answers_are_identical_only_if_all_that_is_marked_is():
    def key(cell, work, attached=()):
        cell.grade_id, cell.nbgrader = "q", {"grade": True, "solution": True}
        report = Report(notebooks={"n": [cell]}, attached=list(attached))
        answer = Answers(work, report, {("n", "q"): "IHRE ANTWORT"}).at(Place("n", "q"))
        return gist_of(Part("a", "n", "q", 1, False, "q"), report, Seen(work, "", answer, 1)).key

    def plot(picture):
        return Cell("code", "plot()", outputs=[Output("picture", picture=picture)])

    assert key(plot(b"a"), "1") == key(plot(b"a"), "2") != key(plot(b"b"), "2")
    for text in "IHRE ANTWORT", "", "Not found.", "In why.pdf", "As above.":
        cell = Cell("markdown", text, is_placeholder=text == "Not found.")
        one, other = (key(cell, work, ["why.pdf"]) for work in "12")
        assert one != other


def test_a_written_answer_is_shown_under_its_own_question():
    texts = ["Lesson.", "Why?", "Because.", "A second answer, with no question of its own."]
    cells = [Cell("markdown", text) for text in texts]
    for cell, name in zip(cells[2:], "ab"):
        cell.grade_id, cell.nbgrader = name, {"solution": True}
    marks = {"n": {name: Mark(Seen("w", "", Answer("", ""), 1), 1) for name in "ab"}}
    page = feedback_page("", StudentRecord("ada", marks=marks, work="w"), "n", cells, "", InLms())
    assert "a 1 / 1 Why? Because. b 1 / 1 A second" in text_of(page)


def test_similar_answers_come_together():
    topics = ["outliers drag the mean", "the step size diverges", "a singular matrix, no inverse"]
    texts = {f"{n}{topic}": f"{topics[topic]} {n * 7}" for topic in range(3) for n in range(9)}
    order = by_likeness(texts | {"empty": "…"})
    assert sorted(order) == sorted([*texts, "empty"])
    order.remove("empty")
    assert sum(a[-1] != b[-1] for a, b in pairwise(order)) == 2


def test_changing_an_item_gives_what_marking_with_the_new_one_would_have():
    chance, seen = random.Random(1), Seen("w", "b", Answer("a", "a"), 3)
    for _ in range(500):
        items = [Item(str(n), f"Item {n}", chance.randint(-8, 8) / 4) for n in range(4)]
        new, chosen = Item("0", "New", chance.randint(-8, 8) / 4), chance.sample(range(4), 2)
        start, comment = chance.choice([0, 3]), chance.choice(["", "- Item 0\n\n    code"])
        rubrics = Rubric(3, tuple(items)), Rubric(3, (new, *items[1:]))
        picks = [tuple(rubric.items[n] for n in sorted(chosen)) for rubric in rubrics]
        was, now = (MarkGiven(("n", "q"), seen, Given(None, p, start, 1, comment)) for p in picks)
        assert applied(was, seen, rubrics[1]).content == applied(now, seen, rubrics[1]).content
        assert rubrics[1].split(joined(picks[1], comment)) == (picks[1], comment)
