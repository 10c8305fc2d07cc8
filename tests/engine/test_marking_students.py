"""The instructor's list of students, each one's screen, and the files that they attached."""

import base64
import html
import json
import re

import pytest

from tests.engine import quick as quick_course
from tests.engine.markers import WHY, F, Marker, hand_in, serve, text_of, write_rubric

PDF, SCRIPT = b"%PDF-1.4 simulated", b"<svg xmlns='http://www.w3.org/2000/svg' onload='x()'/>"


@pytest.fixture
def boss(quick):
    write_rubric(quick)
    quick.hand_in("cy", quick_course.work(2, "No idea."), time="2020-03-02 13:00")
    hand_in(quick, ada="One outlier.", bob="One outlier.")
    return Marker(serve())


def send(boss, form_with, action, status=200, **typed):
    """Posts the form that holds these words, on the screen that is open."""
    form = next(form for form in boss.find("<form.*?</form>") if form_with in form)
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form))
    return boss.post(
        boss.find('data-here="([^"]*)"')[0], status, **hidden | typed | {"action": action}
    )


def undo(boss, words, status=200):
    """Presses the button beside the last event that starts with these words."""
    row = [row for row in boss.find("<tr>.*?</tr>") if f'"lines">{words}' in row][-1]
    action = re.search(r'name="undoes" value="(\w+)"', row)[1]
    return send(boss, 'id="history"', "undo", status, undoes=action)


def test_the_list_has_everyones_total_and_status(quick, boss):
    quick.hand_in("di", assignment="two")
    quick.hand_in("ed", "{")
    quick.run("grade")
    boss.show("cy").save(mark="1", extra="1")
    rows = boss.open("/students/one").find("<tr><td>.*?</tr>")
    assert list(map(text_of, rows)) == [
        "ada awaiting marking 4 / 6 4 2 still to mark",
        "bob awaiting marking 4 / 6 4 2 still to mark",
        f"cy graded 3 / 6 +1 −{4 - quick.grades()['cy']:g} {quick.grades()['cy']:g}",
        "di missing",
        "ed ungraded",
    ]
    assert "ada" not in boss.follow("1 graded").text
    for student in "di", "ed":
        send(
            boss.open(f"/students/one/{student}"), "total-form", "total", score="7", reason="Paper."
        )
        assert quick.grades()[student] == 7 and quick.total_on_page(student) == "7 / 6"
    send(boss.open("/students/one/di"), "total-form", "clear")
    assert not quick.folder("di", "feedback").exists()
    boss.open("/students/one/nobody", 404)


def test_an_appeal_is_settled_from_the_students_screen(quick, boss):
    tam = boss.invite("Tam")
    tam.open(WHY).save(1, comment="Thin.").save(1, comment="Thin.")
    boss.show("cy").act("flag", reason="Copied?")
    boss.open("/students/one/cy")
    for words in (
        "held",
        "No idea.",
        "Names the outlier.",
        "Thin.",
        "Tam",
        "1 h 0 min late",
        "Copied?",
    ):
        assert words in boss.text
    send(boss, 'value="release"', "release")
    released = quick.grades()["cy"]
    assert undo(boss, "Released") and quick.grades()["cy"] == "held"
    assert undo(boss, "Flagged") and quick.grades()["cy"] == released

    send(boss, "total-form", "total", 409, score="5", reason=" ")
    assert 'value="5"' in boss.page
    send(boss, "total-form", "total", score="5,5", reason="On appeal.")
    assert quick.grades()["cy"] == 5.5 and "On appeal." in quick.page("cy")
    assert send(boss, "total-form", "clear") and quick.grades()["cy"] == released
    assert undo(boss, "Cleared") and quick.grades()["cy"] == 5.5
    assert undo(boss, "Undid this: Cleared") and quick.grades()["cy"] == released

    assert "Undo for all 2" in boss.open("/students/one/ada").text
    send(boss, 'value="why"', "save", mark="2", comment="Upheld.")
    assert (quick.grades()["ada"], quick.grades()["bob"]) == (6, 5.5)
    assert "Upheld." in quick.page("ada")
    assert undo(boss, "Gave 2 of 2 for why") and "Thin." in quick.page("ada")


def test_the_instructor_can_undo_a_markers_change_to_the_rubric(quick, boss):
    tam = boss.invite("Tam")
    tam.open(WHY).save(1).save(1)
    tam.open(boss.show("cy").find('data-here="([^"]*)"')[0]).act("remove", editing=tam.items[0])
    assert "Undo for the class" in boss.open("/students/one/cy").text
    assert undo(boss, "Removed") and quick.grades()["ada"] == 5.5
    assert "Names the outlier." in quick.page("bob")


def test_nothing_is_decided_about_a_grade_that_has_changed_unseen(quick, boss):
    tam = Marker(boss.app)
    boss.open("/students/one/cy")
    tam.show("cy").save(mark="1")
    send(boss, "total-form", "total", 409, score="1", reason="Kept.")
    tam.show("cy").save(mark="2")
    for _ in range(2):
        assert "Mine." in send(boss, 'value="why"', "save", 409, mark="0", comment="Mine.").text
    send(boss, 'value="why"', "confirm", mark="0")
    assert "Saved 0 / 2" in boss.text


def test_a_merge_and_another_students_decision_cannot_be_undone_there(quick, boss):
    send(boss.open("/students/one/ada"), 'value="why"', "save", mark="1")
    quick.hand_in("cyril", assignment="two")
    quick.run("merge", "cy", "cyril")
    assert "Merged cy into cyril" in boss.open("/students/one/cyril").text
    for (entry,) in quick.sql("SELECT entry FROM propgrade_log"):
        send(boss, 'id="history"', "undo", 409, undoes=json.loads(entry)["action"])


def test_saying_that_two_ids_are_two_people_can_be_undone(quick, boss):
    hand_in(quick, Di="", di="")
    send(boss.open("/students/one/di"), 'value="release"', "release")
    assert quick.grades()["Di"] == 4
    assert undo(boss, "Said that") and quick.grades()["Di"] == "held"


def test_a_marker_is_not_said_to_have_read_code_that_they_never_saw(quick, boss):
    quick.hand_in("di", quick_course.work(2).replace("return 2", "return 0 + 2"))
    quick.run("grade")
    assert "1 more whose code fails alike" in boss.open(F).text
    shown, other = ("di", "cy") if "0 + 2" in boss.answer else ("cy", "di")
    boss.save(mark="3")
    assert "shown another student's code" in quick.run("history", other, "one")
    assert "shown another student's code" not in quick.run("history", shown, "one")


def links_on(marker):
    found = re.findall(r'<a href="([^"]*)"[^>]*>([^<]*)', marker.page)
    return {html.unescape(words): html.unescape(address) for address, words in found}


@pytest.fixture
def attaching(quick, monkeypatch):
    """Work whose answer links to a PDF beside it, one inside it, a script and a file elsewhere."""
    links = "[a](./di's%20plot.pdf) [b](attachment:in.pdf) [c](x.svg) [d](../../../course.yml)"
    notebook, grade = json.loads(quick_course.work(4, links)), quick_course.report_on
    inside = base64.b64encode(PDF + b" inside").decode()
    notebook["cells"][2]["attachments"] = {"in.pdf": {"application/pdf": inside}}
    quick.hand_in("di", json.dumps(notebook))
    (quick.folder("di") / "di's plot.pdf").write_bytes(PDF)
    (quick.folder("di") / "x.svg").write_bytes(SCRIPT)
    (quick.folder("di") / "link.txt").symlink_to(quick.root / "course.yml")

    def with_files(bundle, submission):
        report = grade(bundle, submission)
        report.attached = sorted(submission.files.keys() - {"one.ipynb"})
        return report

    monkeypatch.setattr(quick_course, "report_on", with_files)
    quick.run("grade")


def test_an_attached_file_opens_for_a_marker_and_can_never_run(quick, boss, attaching):
    tam = boss.invite("Tam").open(boss.show("di").find('data-here="([^"]*)"')[0])
    links = links_on(tam)
    assert "d" not in links and "plot" not in tam.page and "file 1 (pdf)" in links
    beside, inside, script = (tam.client.get(links[words]) for words in "abc")
    assert (beside.data, inside.data, beside.mimetype) == (PDF, PDF + b" inside", "application/pdf")
    assert script.mimetype == "application/octet-stream"
    assert script.headers["Content-Disposition"].startswith("attachment")
    assert script.headers["X-Content-Type-Options"] == "nosniff"

    own = links_on(boss.open("/students/one/di"))
    assert "link.txt" not in own and boss.client.get(own["di's plot.pdf"]).data == PDF
    assert boss.client.get(own["one.ipynb"]).status_code == 200
    for address in own["one.ipynb"], links["a"].rpartition("/")[0] + "/..%2f..%2fcourse.yml":
        tam.open(address, 404)
    (quick.folder("di") / "di's plot.pdf").write_bytes(b"Not what was graded.")
    assert "replaced" in tam.open(links["a"], 404).text


def test_the_formgrader_has_a_safe_copy_of_each_attached_file(quick, boss, attaching):
    def copies():
        cells = json.loads((folder / "one.ipynb").read_text())["cells"]
        links = re.findall(r'href="([^"]*)"', "".join(cells[-1]["source"]))
        return [(link[-4:], (folder / html.unescape(link)).read_bytes()) for link in links]

    folder = quick.folder("di", "autograded")
    assert copies() == [(".pdf", PDF), (".pdf", PDF + b" inside"), (".bin", SCRIPT)]
    (quick.folder("di") / "x.svg").unlink()
    quick.run("grade")
    assert len(copies()) == len(list(folder.glob("attached/*"))) == 2
