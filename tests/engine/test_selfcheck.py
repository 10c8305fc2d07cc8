"""What a student reads in their own kernel, after each of the usual mistakes."""

import html
import json
import re
import time

import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel

from propgrade.build.lesson_calls import CallRecorder
from propgrade.kit import Subject
from propgrade.kit.forms import Form
from propgrade.kit.handout import PublicExercise
from propgrade.kit.lesson_calls import suits_the_lesson
from propgrade.kit.trial import attempt, call_here
from tests.engine.harness import RIGHT, cell_named

MEDIAN = RIGHT["median"]
STUB = "    raise NotImplementedError()"
UNFINISHED = {
    "left from the stub. Delete": MEDIAN.replace("    return", f"{STUB}\n    return"),
    "left from the stub. Return": f"def median(values):\n    m = sorted(values)[0]\n{STUB}",
    "You defined medain, but": MEDIAN.replace("median", "medain"),
    "syntax error: expected ':'": MEDIAN.replace("(values):", "(values)"),
}


class Student:
    """A real kernel, beside the toy course's release."""

    def __init__(self, folder):
        self.manager, self.client = start_new_kernel(cwd=str(folder))
        self.notebook = json.loads((folder / "averages.ipynb").read_text())
        self.setup = self.notebook["cells"][1]["source"]
        self.example = next(c["source"] for c in self.notebook["cells"] if '"mean"' in c["source"])

    def run(self, *cells):
        """What the last cell shows."""

        def keep(message):
            content = message["content"]
            shown.append(content.get("text", "") + "\n".join(content.get("traceback", [])))

        for cell in cells:
            shown = []
            self.client.execute_interactive(cell, output_hook=keep, timeout=60, stop_on_error=False)
        assert "averages_support.py" not in "".join(shown)
        return "".join(shown)

    def check(self, *cells, name="median"):
        return self.run(*cells, cell_named(self.notebook, f"{name}-tests")["source"])


@pytest.fixture(scope="module")
def kernel(toy_template):
    student = Student(toy_template / "release" / "averages")
    student.run("import sys; sys.dont_write_bytecode = True")
    yield student
    student.client.stop_channels()
    student.manager.shutdown_kernel(now=True)


@pytest.fixture
def student(kernel):
    kernel.run("get_ipython().reset(new_session=True)", kernel.setup)
    kernel.run("import averages_support as s; s.HANDOUT.exercises['median'].seconds = 0.3; del s")
    return kernel


def test_the_notebook_says_how_to_work_and_hand_in(kernel):
    opening = kernel.notebook["cells"][0]["source"]
    assert "How to work" in opening and "hand it\nin as `averages.ipynb`" in opening


@pytest.mark.parametrize("body", ["pass", "try: print(1)\n        except Exception: pass"])
def test_an_endless_loop_is_stopped_and_shown_with_its_call_and_prints(student, body):
    told = student.check(f"def median(values):\n    print('in')\n    while True:\n        {body}")
    assert "median([" in told and "Does a loop end?" in told and "It printed:\n        in" in told
    assert len(told.splitlines()) < 20
    told = student.run(student.example)
    assert "median may never end" in told and len(told.splitlines()) < 20
    assert "✗" not in student.check(MEDIAN)


def test_an_interrupt_shows_the_call_and_no_traceback(student):
    interrupts = "def median(values):\n    raise KeyboardInterrupt"
    assert "when you interrupted it" in student.check(interrupts)
    student.run(interrupts)
    assert student.run(student.example) == "Interrupted at: raise KeyboardInterrupt"


@pytest.mark.parametrize("words", UNFINISHED)
def test_work_that_cannot_run_is_not_called_unattempted(student, words):
    stub = cell_named(student.notebook, "median")["source"]
    assert "not attempted" in student.check(stub)
    assert words in student.check(UNFINISHED[words])
    assert words in student.run(student.example)


def test_the_page_says_the_same_of_such_work_and_prints_no_log(toy):
    for number, source in enumerate(UNFINISHED.values()):
        toy.submit(f"s{number}", toy.notebook(median=source))
    unwritten = f"def middle(values):\n{STUB}\ndef median(values):\n    return middle(values)"
    toy.submit("calls", toy.notebook(median=unwritten))
    logs = "log = []\ndef median(values):\n    log.append(values)\n    return 0"
    raises = [f"log.pop(); raise ValueError('LOG', log[{n}:])" for n in range(30)]
    toy.submit(
        "logs",
        toy.notebook(
            median=logs, spread="\n".join(["log += [[7] * 99] * 99", *raises, RIGHT["spread"]])
        ),
    )
    toy.run("grade")
    assert "Not attempted" not in toy.feedback("calls")
    notices = re.findall(r"did not finish: (.*)", html.unescape(toy.feedback("logs")))
    assert 0 < len(notices) <= 5 and all(len(re.findall(r"\d+", n)) <= 4 for n in notices)
    for number, words in enumerate(UNFINISHED):
        page = toy.feedback(f"s{number}").replace("&#39;", "'")
        assert words in page or "small edit" in page
        assert "Not attempted" not in page and "does not define" not in page


def test_the_cell_that_has_not_been_run_is_named(student):
    assert "Run the cell that defines it" in student.check()
    assert "median is not defined yet. Run the cell that" in student.run(student.example)
    uses_numpy = "def median(values):\n    return np.sort(values)[0]"
    assert "Run the first code cell" in student.check("del np, check, incomes", uses_numpy)
    assert "incomes is not defined yet. Run the first code cell" in student.run("incomes")


def test_a_variable_of_the_notebook_in_place_of_an_argument_is_named(student):
    told = student.check(MEDIAN.replace("sorted(values)", "sorted(incomes)"))
    assert "uses incomes, which is a variable of the notebook" in told
    assert "Did you mean values?" in told
    assert "!" not in student.check("TWO = 2", MEDIAN.replace("// 2", "// TWO"))


def test_a_lessons_cell_that_fails_after_a_wrong_answer_is_brief(student):
    told = student.run("median = lambda v: None", "with when_ready():\n    np.sqrt(median([1]))")
    assert "np.sqrt(median([1]))" in told and "A result of your median" in told
    assert len(told.splitlines()) == 3


def test_the_lessons_own_calls_are_tried(student):
    told = student.check(MEDIAN.replace("    v =", "    assert max(values) < 100\n    v ="))
    assert "2 of 3 public checks pass" in told and "median([31, 28, 45, 39, 900])" in told
    assert "0 of 3 public checks pass" in student.check("median = lambda values: 1 / 0")


def test_an_endless_loop_is_blamed_on_the_function_that_holds_it(student):
    helper = "def step(v):\n    return sum(range(9999))\n"
    told = student.check(helper + "def median(values):\n    while True: step(values)")
    assert "never left your median. It was at: while True: step(values)" in told
    helper = "def step(v):\n    while v: pass\n"
    told = student.check(helper + "def median(values):\n    return step(values)")
    assert "never left your step. It was at: while v: pass" in told


def test_a_def_that_was_mistyped_after_a_right_one_is_pointed_out(student):
    assert "You have since defined medain" in student.check(MEDIAN, MEDIAN.replace("dian", "dain"))
    assert "!" not in student.check(MEDIAN)


def test_a_missing_file_of_the_release_is_named_with_no_traceback(student):
    student.run("import averages_support as s; s.HANDOUT.files = ['data/rain.csv']")
    assert student.run("open('data/rain.csv')").startswith("data/rain.csv is missing. Put it")
    assert "Traceback" in student.run("open('mine.csv')")


def test_a_propertys_own_exception_is_not_the_students(student):
    broken = "import averages_support as s; laws = s.HANDOUT.exercises['median'].laws\n"
    told = student.check(MEDIAN, broken + "laws.append((lambda f: f([1]) / 0, [{}]))")
    student.run("laws.pop()")
    assert "our fault" in told and "✗" not in told


def halves(x, out=None):
    out = np.zeros_like(x) if out is None else out
    out[:] = x / 2
    return out


@pytest.mark.parametrize(
    ("function", "fails"),
    [
        (halves, True),
        (lambda x: x / 2, False),
        (lambda x: np.arange(9.0)[x], False),
        (lambda x: np.random.default_rng().random(2), False),
    ],
)
def test_integers_must_give_what_floats_give(function, fails):
    subject = Subject("f", Form("x", "y: float[2]"), call_here(function, bool))
    failure = attempt(suits_the_lesson, subject, {"call": "f(x=np.array([1, 3]))"})
    assert ("as floats, it returns [0.5, 1.5]" in str(failure)) if fails else not failure


def test_only_the_lessons_own_plain_calls_are_recorded():
    notebook = {"f": lambda x: 1.0, "g": lambda x: notebook["f"]("inner")}
    exercise = PublicExercise(Form("x", "y: float"), {}, [], 1)
    recorder = CallRecorder(notebook, {"f": exercise, "g": exercise})
    recorder.start()
    for argument in 1.5, 2.5, np.array([1]), np.array([2]), np.zeros(10**6), time.time:
        notebook["g"](argument)
    recorder.stop()
    assert recorder() == {"g": ["g(1.5)", "g(np.array([1]))", "g(np.array([2]))"]}
