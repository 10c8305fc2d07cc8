"""Deadlines, regrades, appeals and the report."""

import re

from tests.engine.harness import FULL, RIGHT, WRONG_MEDIAN

GRADERS = "graders/averages.py"
DEADLINE = """  - id: averages
    due: 2027-03-14 23:59
    extensions:
      Extended: 2027-03-17
timezone: America/New_York
late: {grace_minutes: 10, percent_per_day: 10, cap_percent: 20}
"""


def test_deadlines_reach_the_gradebook_the_page_and_the_export(toy):
    toy.edit("course.yml", "  - id: averages\n", DEADLINE)
    times = {"grace": "15 04:08", "late": "15 04:10", "capped": "25 00:00", "extended": "18 03:00"}
    for student, time in times.items():
        toy.submit(student, toy.notebook(), **{"timestamp.txt": f"2027-03-{time}:00.000000 UTC"})
    toy.run("grade")
    scores = {student: row["score"] for student, row in toy.exported().items()}
    assert scores == {"grace": "10", "late": "8.9", "capped": "7.8", "extended": "10"}
    assert "0 h 11 min late" in toy.feedback("late") and "−1.1" in toy.feedback("late")
    assert "2027-03-17 23:59 EDT, with your extension" in toy.feedback("extended")
    toy.shell("nbgrader", "export", "--to", "stock.csv")
    assert ",late,,,,10.0,1.1,8.9,11.0" in (toy.root / "stock.csv").read_text()

    toy.edit("course.yml", "03-14 23:59", "03-15 23:59")
    output = toy.run("grade")
    assert "0 graded" in output and "late: +1.1, now 10 of 11: late penalty 1.1 → 0" in output
    assert "−1.1" not in toy.feedback("late")


def test_regrades_do_only_what_changed_and_keep_manual_marks(toy):
    toy.submit("ada", toy.notebook(why_median="Outliers."))
    toy.submit("bob", toy.notebook(median=WRONG_MEDIAN))
    toy.run("grade")
    assert toy.exported()["ada"]["status"] == "awaiting marking"
    toy.mark_by_hand("ada", "why_median", 0.5)
    toy.mark_by_hand("ada", "best-tests", 1)
    toy.sql("UPDATE comment SET manual_comment = 'Say <more>.'")
    assert "0 graded" in toy.run("grade")
    assert "9.5 / 11" in toy.feedback("ada") and "Say &lt;more&gt;." in toy.feedback("ada")

    toy.submit("bob", toy.notebook())
    assert toy.exported()["bob"]["status"] == "ungraded"
    output = toy.run("grade")
    assert (
        "1 graded" in output and "bob: +5, now 10 of 11: a new submission; median 0 → 5" in output
    )

    graders, lesson = ((toy.root / f).read_text() for f in (GRADERS, "assignments/averages.md"))
    (toy.root / GRADERS).write_text(graders.partition("best = Exercise")[0])
    toy.edit(GRADERS, "points=3, given=samples)\ndef", "points=4, given=samples)\ndef")
    toy.edit("assignments/averages.md", "# exercise: best", "pass")
    assert "the graders changed; spread 3 → 4 (is_the_median_distance)" in toy.run("grade")
    assert toy.scores()["ada"] == {"median": 5, "spread": 4}

    (toy.root / GRADERS).write_text(graders)
    (toy.root / "assignments/averages.md").write_text(lesson)
    toy.run("grade")
    assert toy.scores() == {"ada": FULL, "bob": FULL}
    assert (toy.exported()["ada"]["status"], toy.exported()["ada"]["score"]) == ("graded", "9.5")
    kept = toy.sql("SELECT count(*) FROM comment WHERE manual_comment = 'Say <more>.'")
    assert kept == [(7,)]  # all but the one on the median that was rewritten
    assert toy.sql("SELECT count(*) FROM grade WHERE needs_manual_grade") == [(0,)]


def test_a_resubmission_that_cannot_be_graded_loses_the_old_marks_but_not_the_manual(toy):
    toy.submit("ada", toy.notebook(why_median="Outliers."))
    toy.run("grade")
    toy.mark_by_hand("ada", "why_median", 1)
    toy.submit("ada", b"{")
    toy.shell("nbgrader", "autograde", "averages", "--student", "ada")
    assert toy.exported()["ada"]["score"] == "" and "Not graded" in toy.feedback("ada")
    toy.submit("ada", toy.notebook(why_median="Outliers."))
    toy.run("grade")
    assert (toy.exported()["ada"]["status"], toy.exported()["ada"]["score"]) == ("graded", "11")


def test_an_appeal_shows_verdicts_and_inputs(toy):
    toy.submit("bob", toy.notebook(median=WRONG_MEDIAN))
    toy.run("grade")
    output = toy.run("show", "averages", "bob", "--inputs")
    assert "median([0])" in output and "returned 1000" in output
    assert output.count("{'values': [") > 130


def test_the_report_counts_groups_and_pairs(toy):
    elaborate = (
        "def median(xs):\n    pool = {i: x for i, x in enumerate(xs)}\n    while len(pool) > 2:\n"
        "        del pool[min(pool, key=pool.get)]\n        del pool[max(pool, key=pool.get)]\n"
        "    rest = [float(x) for x in pool.values() if x is not None]\n"
        "    return sum(rest) / len(rest) if len(rest) > 1 else rest.pop()"
    )
    for i in range(6):
        toy.submit(f"plain{i}", toy.notebook(best=RIGHT["best"].replace("argmax", "argmin", i % 2)))
    toy.submit("copier", toy.notebook(median=elaborate.replace("pool", "bag") + "  # mine"))
    toy.submit("original", toy.notebook(median=elaborate))
    toy.submit("odd1", toy.notebook(best="def best(score, n): return n - 1"))
    toy.submit("odd2", toy.notebook(best="def best(f, count): return list(range(count))[-1]"))
    toy.submit("broken", b"")
    toy.run("grade")
    toy.run("report")
    page = (toy.root / "report.html").read_text()
    text = " ".join(re.sub(r"<[^>]*>", " ", page).split())
    assert re.search(r"3 best : lowest\. [^:]*is better\. plain1 , plain3 , plain5", text)
    assert re.search(r"2 best : unnamed\. .{0,200} odd1 , odd2", text)
    assert "need a person: 1" in page and "empty file" in page
    assert "similar work: 1" in page and "copier and original" in page
