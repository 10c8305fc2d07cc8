"""Practice before the deadline, through each channel. All students are simulated."""

import html
import json
import os
import re
import shutil
import signal
import time
from itertools import pairwise
from pathlib import Path

import msgspec
import pytest
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import ExchangeFetchFeedback, ExchangeSubmit
from traitlets.config.loader import PyFileConfigLoader

from propgrade.grading.practice import deal
from propgrade.grading.sandbox.codec import decode
from propgrade.model.bundle.contents import Bundle, Fingerprint, Probe
from propgrade.model.bundle.store import course_digest, stored_bundle
from propgrade.model.course.folders import Course
from tests.engine import masters
from tests.engine.canvas_stand_in import TOKEN, serving
from tests.engine.harness import RIGHT, WRONG_MEDIAN, Classroom, cell_named
from tests.engine.test_exchange import as_student
from tests.engine.test_import import imported

UNSORTED = RIGHT["median"].replace("sorted(values)", "values")
SECRETS = '''
from propgrade.author import MultipleChoice, StoredAnswer, TestCell

pick = MultipleChoice("pick", ["The mean", "The median"], "b", points=1)
told = MultipleChoice("told", ["The mean", "The median"], "b", points=1)
told.gets_practice = True
secret = StoredAnswer("secret", 731942, points=1)
median.builds_on = [secret]
hidden = TestCell("hidden", 1, "assert median([515151, 616161]) == 565656")


@spread.law(points=1, examples=[{"values": [424242, 5]}])
def has_an_example(spread, values):
    """It is right on an example."""
    expect_close(spread(values), reference.spread(values), "The spread")
'''


@pytest.fixture(scope="module")
def drawn(new_toy):
    """With its practice cases."""
    toy = new_toy()
    toy.submit("first", toy.notebook(median=UNSORTED))
    assert "Drawing practice cases" in toy.run("watch", "--once")
    shutil.rmtree(toy.root / "submitted")
    shutil.rmtree(toy.root / "practice")
    return toy.root


@pytest.fixture
def toy(drawn, tmp_path):
    return Classroom(shutil.copytree(drawn, tmp_path / "toy"))


def text_of(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page.partition("<body>")[2]))


def page_of(toy, student):
    return text_of((toy.folder(student, "practice") / f"{toy.assignment}.html").read_text())


def pool_of(toy):
    return msgspec.msgpack.decode(
        (toy.root / ".propgrade/averages.practice").read_bytes(), type=Bundle
    )


def inputs_in(bundle):
    cases = (case for e in bundle.exercises.values() for law in e.cases for case in law)
    return {str(decode(case.values)["values"]) for case in cases}


def counterexample(page):
    return re.search(r"median\((\[.*?\])\)", page)[1]


def wait_for(is_so):
    deadline = time.monotonic() + 120
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_no_final_case_is_in_the_pool_or_on_a_page(toy):
    final = inputs_in(stored_bundle(Course.at(toy.root), "averages"))
    pool = inputs_in(pool_of(toy))
    assert len(pool) > len(final) > 200 and not pool & final
    answers = [
        UNSORTED,
        WRONG_MEDIAN,
        "def median(values):\n    return sorted(values)[len(values) // 2]",
        "def median(values):\n    raise ValueError(values)",
        "def median(values):\n    values.sort()\n    return -values[0]",
        RIGHT["median"].replace("return (", "return abs("),
    ]
    for number, answer in enumerate(answers):
        toy.submit(f"s{number}", toy.notebook(median=answer, spread="def spread(v): return -1"))
    toy.run("watch", "--once")
    for number in range(len(answers)):
        shown = re.findall(r"(?:median|spread)\((\[.*?\])\)", page_of(toy, f"s{number}"))
        assert len(shown) >= 2 and final.isdisjoint(shown)


def test_each_hand_is_new_and_shows_rare_mistakes(toy):
    median = pool_of(toy).exercises["median"]
    unknown = msgspec.structs.replace(median, fingerprints=[])
    hands = [deal(unknown, "ada", turn)[0] for turn in range(1, 21)]
    assert len(set(map(tuple, hands))) == 20 and all(len(hand) >= 95 for hand in hands)
    assert all(set(one).isdisjoint(following) for one, following in pairwise(hands))
    assert hands[0] != deal(unknown, "bob", 1)[0]
    rare = Fingerprint("rare", "", ["fail", "pass", "pass"], [Probe(0, 7, b""), Probe(0, 9, None)])
    hangs = Fingerprint("hangs", "", ["pass", "stopped 5", "pass"], [])
    for turn in range(1, 20):
        hands = deal(msgspec.structs.replace(median, fingerprints=[rare, hangs]), "ada", turn)
        assert 7 in hands[0] and 4 in hands[1]


def test_a_week_with_the_exchange(toy, monkeypatch):
    monkeypatch.chdir(toy.root)
    toy.append("nbgrader_config.py", f"c.Exchange.root = {str(toy.root / 'exchange')!r}\n")
    toy.append("course.yml", "practice:\n  attempts_per_day: 3\n")
    Path("exchange").mkdir(0o777)
    config = PyFileConfigLoader(str(toy.root / "nbgrader_config.py")).load_config()
    api = NbGraderAPI(CourseDirectory(config=config), config=config)
    assert api.release_assignment("averages")["success"]

    def hand_in(student, notebook, name="averages.ipynb"):
        (home := Path("homes", student, "averages")).mkdir(parents=True, exist_ok=True)
        (home / name).write_text(notebook if isinstance(notebook, str) else json.dumps(notebook))
        as_student(ExchangeSubmit, config, student, "averages")

    def fetched(student):
        as_student(ExchangeFetchFeedback, config, student, "averages")
        return [
            text_of(page.read_text()) for page in sorted(Path("homes", student).rglob("*.html"))
        ]

    gradebook = Path("gradebook.db").read_bytes()
    hand_in("ada", "{ cut short")
    for median in UNSORTED, UNSORTED, RIGHT["median"]:
        hand_in("ada", toy.notebook(median=median))
    hand_in("ada", toy.notebook())
    hand_in(
        "bob",
        toy.notebook(
            median="import absent_library\n" + WRONG_MEDIAN.replace("1000.0", "absent_library.f()")
        ),
        "mine.ipynb",
    )
    assert "Attempts answered: 6" in toy.run("watch", "averages", "--once")
    unreadable, first, second, right, too_many = fetched("ada")
    assert "cannot be graded" in unreadable and "left today: 3 of 3" in unreadable
    for page in first, second:
        assert "This is practice" in page and "known mistake, “unsorted”" in page
        assert "→     v = values" in page and "sorted(values)" not in page
    assert counterexample(first) != counterexample(second)
    assert "pass: 3 of 3" in right and "not yet answered why_median" in right
    assert "no verdicts" in too_many and "pass" not in too_many.replace("passing", "")
    assert "needs a library that the grading machine lacks" in fetched("bob")[0]
    assert Path("gradebook.db").read_bytes() == gradebook and not Path("submitted").exists()

    hand_in("bob", toy.notebook(median=UNSORTED), "mine.ipynb")
    assert "Attempts answered: 1" in toy.run("watch", "--once")
    toy.run("report")
    report = text_of(Path("report.html").read_text())
    assert "practised: 2. Attempts: 7" in report and re.search(r"1median:\s+unsorted", report)

    hand_in("cyd", toy.notebook())  # never answered
    assert api.collect("averages")["success"]
    toy.run("grade")
    assert api.release_feedback("averages")["success"]
    assert "Attempts answered: 0" in toy.run("watch", "--once")
    for student in "ada", "bob", "cyd":
        *earlier, final = fetched(student)
        assert "Feedback for" in final and all("This is practice" in page for page in earlier)
    grades = toy.exported()
    assert {row["status"] for row in grades.values()} == {"graded"}
    assert float(grades["ada"]["score"]) == 10 > float(grades["bob"]["score"])


def test_a_week_in_canvas(toy, monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    wrong, right = (
        {"averages.ipynb": json.dumps(toy.notebook(median=m))} for m in (UNSORTED, RIGHT["median"])
    )
    with serving() as canvas:
        canvas.hand_in([1], wrong)
        canvas.hand_in([2, 3], wrong, group=8)
        canvas.hand_in([4], None)
        canvas.throttled, canvas.fails_after, canvas.expires_after = [0, 0, 429], 1, 2
        told = toy.run("watch", "averages", canvas.address, "--once", fails=True)
        assert "500" in told and "Renew CANVAS_TOKEN" in told
        canvas.expires_after = None
        toy.run("watch", "--once")
        assert [len(canvas.pages(user)) for user in (1, 2, 3, 4)] == [1, 1, 1, 0]
        assert "“unsorted”" in canvas.pages(1)[0] and "left today: 9 of 10" in canvas.pages(3)[0]

        canvas.hand_in([1], right, "2020-03-03T12:00:00Z")  # late
        toy.run("watch", "--once")
        assert "pass: 3 of 3" in canvas.pages(1)[0] and "3 of 3" in page_of(toy, "doejo_1")
        comments = canvas.submissions[1]["submission_comments"]
        assert [c["attempt"] for c in comments] == [1, 2] and "practice" in comments[1]["comment"]
        assert set(canvas.scores().values()) == {None}

        canvas.hand_in([1], right, "2020-03-03T13:00:00Z")  # after practice, which holds nothing
        toy.run("collect", "averages", canvas.address)
        assert "Held" not in toy.run("grade")
        toy.run("post", "averages", "--yes")
        assert canvas.scores()[1] > canvas.scores()[2] == canvas.scores()[3] > 0
        writes = canvas.writes
        assert "Attempts answered: 0" in toy.run("watch", "--once") and canvas.writes == writes
        assert ["This is practice" in page for page in canvas.pages(2)] == [True, False]
        assert ["This is practice" in page for page in canvas.pages(1)] == [False]


def test_a_page_is_the_same_whether_or_not_what_could_be_guessed_is_right(toy):
    toy.append("graders/averages.py", SECRETS)
    toy.edit("graders/averages.py", "given=samples", "given=samples, cases=10")
    toy.edit("graders/averages.py", "cases=10, cases=30", "cases=10")
    cells = "".join(
        f"\n```python\n# exercise: {name}\n```\n" for name in ("secret", "pick", "told")
    )
    lesson = (toy.root / "assignments/averages.md").read_text()
    first = lesson.index("```python\n# exercise: median")
    tests = "\n```python\n# tests: hidden\n```\n"
    (toy.root / "assignments/averages.md").write_text(
        lesson[:first] + cells + lesson[first:] + tests
    )
    toy.run("build")
    spy = "def median(values):\n    return secret if len(values) > 1 else values[0]"
    pages = []
    for guesses in ("'b'", "731942"), ("'a'", "731942"), ("'b'", "7"):
        shutil.rmtree(toy.root / "practice", ignore_errors=True)
        pick, secret = f"pick = {guesses[0]}", f"secret = {guesses[1]}"
        median = spy if guesses[1] == "7" else WRONG_MEDIAN
        notebook = toy.notebook(pick=pick, secret=secret, told="told = 'a'", median=median)
        (toy.submit("ada", notebook) / "timestamp.txt").write_text("2027-01-01 12:00")
        told = toy.run("watch", "--once")
        pages.append(page_of(toy, "ada"))
        assert len(pages) > 1 or "spread: has_an_example" in told
    assert pages[0] == pages[1] and "no verdict on secret, pick, hidden" in pages[0]
    assert "told does not pass yet" in pages[0] and "not try 1 of its 2 properties" in pages[0]
    assert not re.search("731942|515151|424242|for your secret|an example", "".join(pages))


def test_it_runs_on_past_loops_and_a_kill_and_follows_the_settings(toy):
    course = Course.at(toy.root)
    before = course_digest(course, "averages", [])
    with (toy.root / "told").open("w") as told:
        watcher = toy.start("propgrade", "watch", stdout=told)
    try:
        toy.submit(
            "slow", toy.notebook(median="def median(values):\n    import time; time.sleep(99)")
        )
        toy.submit("then", toy.notebook(median=UNSORTED))
        wait_for(toy.folder("then", "practice").joinpath("averages.html").exists)
        assert not toy.folder("slow", "practice").exists()
        assert "already watching" in toy.run("watch", "--once", fails=True)
        assert "→" in page_of(toy, "then")
        shutil.rmtree(toy.root / "submitted" / "slow")
        assert "1 graded" in toy.run("grade")
        toy.append("course.yml", "practice:\n  lines: no\n")
        wait_for(lambda: (toy.root / "told").read_text().count("Watching") == 2)
        toy.submit("then", toy.notebook("# again", median=UNSORTED))
        wait_for(lambda: (toy.root / "told").read_text().count("averages, then") == 2)
        assert "→" not in page_of(toy, "then") and "“unsorted”" in page_of(toy, "then")
        toy.submit("last", toy.notebook())
    finally:
        os.kill(watcher.pid, signal.SIGKILL)
        watcher.wait()
    toy.run("watch", "--once")
    assert "left today: 9 of 10" in page_of(toy, "last") and "8 of 10" in page_of(toy, "then")
    assert course_digest(Course.at(toy.root), "averages", []) == before
    toy.edit("course.yml", "practice:\n  lines: no", "practice: off")
    toy.submit("none", toy.notebook())
    assert "Practice is off" in toy.run("watch", "--once")
    assert not toy.folder("none", "practice").exists()


def test_gradescope_shows_practice_within_the_limit_and_answers_to_markers(toy, tmp_path):
    toy.append("course.yml", "timezone: America/Chicago\npractice:\n  attempts_per_day: 1\n")
    toy.run("gradescope", "averages", "-o", "grader.zip")
    base = Classroom(tmp_path / "autograder")
    shutil.unpack_archive(toy.root / "grader.zip", base.root / "source")
    notebook = toy.notebook(median=UNSORTED)
    cell_named(notebook, "why_median")["source"] = "It is **robust**. <script>x</script>"
    (base.root / "submission").mkdir()
    (base.root / "submission/averages.ipynb").write_text(json.dumps(notebook))

    def results(*earlier):
        metadata = {"created_at": "2027-03-01T20:00:00.5-08:00", "users": [{"id": 1}]}
        metadata["previous_submissions"] = earlier
        (base.root / "submission_metadata.json").write_text(json.dumps(metadata))
        base.shell("python", "-m", "propgrade.pages.autograder", base.root, 1)
        return json.loads((base.root / "results/results.json").read_text())

    yesterday = {"submission_time": "2027-02-28T21:00:00-08:00", "results": None}
    first = results(yesterday)
    assert "This is practice" in first["output"] and "“unsorted”" in first["output"]
    final = inputs_in(stored_bundle(Course.at(toy.root), "averages"))
    assert counterexample(first["output"]) not in final
    assert counterexample(first["tests"][0]["output"]) in final
    assert {test["visibility"] for test in first["tests"]} == {"after_published"}
    answer = first["tests"][-1]["output"]
    assert "<strong>robust</strong>" in answer and "<script>" not in answer
    second = results({"submission_time": "2027-02-28T23:00:00-08:00", "results": first})
    assert "no verdicts" in second["output"] and second["tests"] == first["tests"]


@pytest.mark.parametrize(
    ("cells", "files", "function", "exercise", "public_result"),
    [
        (masters.OTTER, masters.OTTER_FILES, "triangle", "q1_a", 3),
        (masters.NBGRADER, masters.NBGRADER_FILES, "mean", "test_mean", 2),
    ],
    ids=["otter", "nbgrader"],
)
def test_hidden_tests_get_a_verdict_only_if_the_course_allows(
    tmp_path, cells, files, function, exercise, public_result
):
    room = imported(tmp_path, "hw", cells, files)

    def hand_in(student, result):
        answer = f"def {function}(given):\n    return {result}"
        room.submit(student, room.notebook(answers={exercise.removeprefix("test_"): answer}))

    hand_in("fits", public_result)
    hand_in("wrong", 4)
    room.run("watch", "hw", "--once")
    pages = {student: page_of(room, student) for student in ("fits", "wrong", "solved", "blank")}
    assert f"{exercise} passes" in pages["fits"] and f"{exercise} passes" in pages["solved"]
    assert f"{exercise} does not pass" in pages["wrong"]
    assert not re.search(r"(?i)hidden|triangle\(10|1, 2, 6|expected.txt", "".join(pages.values()))
    room.append("course.yml", f"practice:\n  also: {exercise}\n")
    hand_in("told", public_result)
    room.run("watch", "hw", "--once")
    assert f"{exercise} does not pass" in page_of(room, "told")
