"""`solutions`: what students get after the deadline, and when they may have it."""

import json

import pytest

from propgrade.build.solved_lesson.notebook import for_students
from propgrade.cli.solutions import why_open, write_solutions
from propgrade.lms.closing import Closing
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.files import read_tree, write_tree
from propgrade.record.opening import readers
from tests.engine.canvas_stand_in import TOKEN, serving
from tests.engine.harness import cell_named, code, markdown
from tests.engine.quick import in_hours, work


def openness(quick):
    quick.run("build")
    course = Course.at(quick.root)
    (records,) = readers(course, ["one"])
    return " ".join(why_open(Closing(records.hand_ins)))


@pytest.mark.parametrize(
    ("due", "extension", "late", "reason"),
    [
        (None, None, {}, "no due date"),
        (1, None, {}, "The class has until"),
        (-1, None, {"grace_minutes": 90}, "with grace minutes"),
        (-47, None, {"grace_days": 2}, "with grace days"),
        (-99, 1, {}, "ada has until"),
        (-99, -47, {"grace_days": 2}, "ada has until"),
        (-99, -49, {"grace_days": 2, "grace_minutes": 90}, None),
    ],
)
def test_an_assignment_closes_after_every_deadline_and_grace(quick, due, extension, late, reason):
    quick.settings["late"] = late
    quick.assignments["one"] = {"id": "one", "due": due and in_hours(due)}
    quick.assignments["one"]["extensions"] = {"ada": in_hours(extension)} if extension else {}
    assert reason in openness(quick) if reason else not openness(quick)


def test_the_extension_of_a_student_who_has_dropped_does_not_count(quick):
    quick.assignments["one"]["extensions"] = {"ada": in_hours(5)}
    quick.hand_in("ada")
    assert "ada" in openness(quick)
    quick.run("drop", "ada")
    assert not openness(quick)


def test_canvas_gives_the_dates_of_those_who_have_not_handed_in(quick, monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    del quick.assignments["one"]["due"]
    with serving() as canvas:
        canvas.hand_in([1], work())
        canvas.hand_in([2], None)
        dates = {"2999-01-01T00:00:00Z": "has until 2999", None: "has no known due date"}
        for due, reason in dates.items():
            canvas.submissions[2]["cached_due_date"] = due
            quick.run("collect", "one", canvas.address)
            assert openness(quick).startswith(f"Canvas user 2 {reason}")
        canvas.submissions[2]["cached_due_date"] = "2020-03-04T12:00:00Z"
        quick.run("collect", "one", canvas.address)
    assert not openness(quick)


def test_moodles_worksheet_gives_the_dates_of_those_who_have_not_handed_in(quick):
    quick.collect({"Ada_1_assignsubmission_file/one.ipynb": work()})
    quick.run("grade")
    assert not openness(quick)
    quick.fill(
        "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)\n"
        "Participant 1,Ada,ada@x.org,Submitted,,6,2020-03-01 10:00\n"
        'Participant 2,Bob,bob@x.org,"Extension granted until: 3 March 2999, 1:00 PM",,6,-\n'
    )
    assert "bob@x.org has until 2999-03-03" in openness(quick)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("It is so (1 point). And thus (0.5\nmarks).", "It is so. And thus."),
        ("It is so. (One point for f(x), one\nfor the rest.)", "It is so."),
        ("So.\n=== BEGIN MARK SCHEME ===\nBe kind.\n=== END MARK SCHEME ===", "So."),
        ("A set (one point per class) is separable.", "A set (one point per class) is separable."),
        ("The mean (a point for which J = 0).", "The mean (a point for which J = 0)."),
    ],
)
def test_a_model_answer_loses_its_notes_for_markers_and_nothing_else(written, shown):
    cell = markdown(f"### BEGIN SOLUTION\n\n{written}\n\n### END SOLUTION")
    assert for_students(cell).text == f"**Model answer.**\n\n{shown}"


NOTES = [
    *("2 pts", "1pt", "1 mark for outliers", "1 point: mentions skew", "2 Points", "0,5 points"),
    *("½ mark", "half a mark each", "1 point per reason", "worth two points", "Points: 2"),
    *("+1 bonus point for f(x)", "TAs: be kind", "Note to markers: any order", "Marking: strict"),
    *("full marks if they say so", "partial credit for this", "Do not penalise rounding"),
    *("Accept the mode too", "deduct 1 point otherwise", "see the rubric", "be lenient"),
]
CONTENT = [
    "Two points fix a line (2 points on the boundary suffice).",
    "The points: (0, 1), [1, 2] and {3}. A mark on $x_{2 points}$, or [2 points](page.html).",
    "We accept the null hypothesis (the credit data has 30 points in each class).",
]


@pytest.mark.parametrize("note", NOTES)
def test_a_note_is_cut_and_reported_or_else_doubted(note):
    for start, end in ("(", ")"), ("[", "]"), ("*(", ")*"), ("{", "}"), ("<!--", "-->"):
        for content in CONTENT:
            wrapped = start + note.replace(" ", "\n", 1) + end
            answer = for_students(markdown(f"{content} {wrapped} So."))
            assert answer.text.endswith(f"\n{content} So.") and not answer.doubts
            assert answer.cut == [start + note + end]
    answer = for_students(markdown(f"It is so.\n\n{note}. So."))
    assert answer.doubts == [f"{note}."] and not answer.cut
    answer = for_students(code(f"# Why.\nx = '#'  # {note}\n# More of it.\ny = 2  # Kept."))
    assert answer.text == "# Why.\nx = '#'\ny = 2  # Kept." and len(answer.cut) == 2


def test_a_comment_or_a_mark_scheme_is_cut_whatever_it_says():
    for note in "<!-- Sam -->", "<!-- Sam", "[//]: # (Sam)", "begin mark scheme\nSam":
        answer = for_students(markdown(f"So.\n{note}"))
        assert answer.text.endswith("So.") and "Sam" in answer.cut[0]


def test_a_note_in_a_cell_that_is_not_python_is_doubted():
    assert for_students(code("%%bash\necho \\(\n# 2 marks")).doubts == ["# 2 marks"]


def test_a_note_in_running_text_waits_for_a_person(toy):
    toy.edit("graders/averages.py", 'hardly."', 'hardly (2 pts). Give full marks for skew."')
    told = toy.run("solutions", "averages", "--force", fails=True)
    assert "why_median: Give full marks for skew." in told
    assert not (toy.root / "solutions").exists()
    assert "why_median: (2 pts)" in toy.run("solutions", "averages", "--force", "--allow-notes")
    page = (toy.root / "solutions/averages/averages-solutions.html").read_text()
    assert "hardly. Give full marks" in page


def test_the_solutions_are_run_and_hold_nothing_for_staff(toy, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "1")
    source = toy.root / "source/averages/averages.ipynb"
    notebook = json.loads(source.read_text())
    notebook["cells"].append(code("# Staff only."))
    cell_named(notebook, "median")["source"] += "\nprint(open('data/note.txt').read())"
    source.write_text(json.dumps(notebook))
    write_tree(toy.root / "release/averages", {"data/note.txt": b"from a subfolder"})
    with pytest.raises(Problem, match="no due date"):
        write_solutions(Course.at(toy.root), ["averages"], False, False)
    assert not (toy.root / "solutions").exists()

    toy.edit("course.yml", "id: averages", "id: averages\n    due: 2020-01-01")
    write_solutions(Course.at(toy.root), ["averages"], False, False)
    files = read_tree(toy.root / "solutions/averages")
    solved = {"averages-solutions.ipynb", "averages-solutions.html"}
    assert files.keys() == {*solved, "averages_support.py", "data/note.txt"}
    for text in (files[name].decode() for name in solved):
        for shown in "sorted(values)", "One huge income", "median 39", "checks pass", "subfolder":
            assert shown in text
        for hidden in "SOLUTION", "nbgrader", "Staff only", "YOUR", "hand in", "Negating the":
            assert hidden not in text


def test_it_neither_gives_away_an_open_assignment_nor_replaces_the_instructors_files(toy):
    (toy.root / "graders/later.py").write_text("from graders.averages import median\n")
    toy.edit("course.yml", "- id: averages", "- id: averages\n  - id: later")
    with pytest.raises(Problem, match="give away median in later"):
        write_solutions(Course.at(toy.root), ["averages"], True, False)
    write_tree(toy.root / "solutions/averages", {"mine.tex": b"My own."})
    with pytest.raises(Problem, match="Move it first"):
        write_solutions(Course.at(toy.root), ["averages"], True, True)
    assert read_tree(toy.root / "solutions") == {"averages/mine.tex": b"My own."}
