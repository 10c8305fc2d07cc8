"""Right work keeps its marks, and a failure of ours is held: never a silent zero."""

import json

import pytest

from tests.engine.harness import FULL, RIGHT, WRONG_MEDIAN, cell_named, code, markdown

MEDIAN_BODY = RIGHT["median"].partition("\n")[2]
SUMMING = "def median(values):\n    v = sorted(values)\n    n = len(v)\n"
SUMMING += "    return sum(v[(n - 1) // 2 : n // 2 + 1]) / (2 - n % 2)"
BY_HELPER = "def median(values):\n    return centre(sorted(values))"
CENTRE = "def centre(v):\n    return (v[len(v) // 2] + v[(len(v) - 1) // 2]) / 2"
NEWER = "type Numbers = list\n" + RIGHT["median"].replace("v =", "f'{'a'}'\n    v =")


def starting(line):
    """A right median, whose body starts with this line."""
    return f"def median(values):\n    {line}\n{MEDIAN_BODY}"


def ending(notebook, *sources):
    notebook["cells"] += map(code, sources)
    return notebook


def right_work(toy):
    yield "star-import", toy.notebook("from statistics import *\nfrom math import *")
    yield "shadows-later", ending(toy.notebook(median=SUMMING), "sum = 0", "np, nq = 1, 2")
    yield "shadows-earlier", toy.notebook("sum = 0", median=SUMMING)
    yield "lesson-overwrites", toy.notebook(CENTRE, median=BY_HELPER)
    yield "helper-below", ending(toy.notebook(median=BY_HELPER), CENTRE, "centre = 3")
    yield "lessons-variable", toy.notebook(best=RIGHT["best"] + " * len(ones) // 2")
    yield "above-the-stub", toy.notebook(RIGHT["median"], answers=RIGHT | {"median": STUB})
    yield "broken-afterwards", ending(toy.notebook(), WRONG_MEDIAN)
    yield "mended-afterwards", ending(toy.notebook(median=WRONG_MEDIAN), RIGHT["median"])
    in_check = toy.notebook(spread=RIGHT["spread"].replace("max(x - m, m - x)", "math.fabs(x - m)"))
    cell_named(in_check, "median-tests")["source"] = 'import math\ncheck("median")'
    yield "code-in-a-check", in_check
    yield "unneeded-import", toy.notebook("import absent, math", median=starting("math.pi"))
    yield "unneeded-inside", toy.notebook(median=starting("from absent.part import thing"))
    annotated = RIGHT["median"].replace("(values):", "(values: absent.Array | None):")
    yield "annotated", toy.notebook("import absent", median=annotated)
    guarded = f"try:\n    from absent import centre\nexcept ImportError:\n    exec({CENTRE!r})"
    yield "guarded-import", toy.notebook(guarded, median=BY_HELPER)
    filled = "table = {}", "alias = table", "def fill(): alias['two'] = 2", "fill()"
    yield "filled-table", toy.notebook(*filled, median=RIGHT["median"][:-1] + "table['two']")
    written = f"%%writefile made.py\n{CENTRE}", "%run made.py"
    yield "writefile-and-run", toy.notebook(*written, median=BY_HELPER)
    yield "history", toy.notebook("1 + 1", "two = _", median=RIGHT["median"][:-1] + "two")
    awaited = "import asyncio\ntwo = await asyncio.sleep(0, 2)"
    yield "awaits", toy.notebook(awaited, median=RIGHT["median"][:-1] + "two")
    drawing = "if len(values) == 9: plt.figure().add_subplot(); plt.tight_layout(); plt.show()"
    yield "plots", toy.notebook("import matplotlib.pyplot as plt", median=starting(drawing))
    yield (
        "slow-plots",
        toy.notebook(
            "import matplotlib.pyplot as plt",
            median=starting("plt.subplots(20, 20)"),
        ),
    )
    fraction = "import fractions\n" + SUMMING.replace("sum(v", "fractions.Fraction(1) * sum(v")
    by_numpy = RIGHT["spread"].replace("m = median(values)", "m = round(median(values).real, 9)")
    zero_d = SUMMING.replace("return ", "return np.array(") + ")"
    yield "form-accepted", toy.notebook(median=zero_d, spread=by_numpy.replace(".real", ""))
    yield "fraction", toy.notebook(median=fraction)
    yield "cross-check-off", toy.notebook(median=starting("if False:\n        np.median(values)"))


def held_work(toy):
    """Each with words from its cause."""
    yield "library", toy.notebook("import absent", median=starting("absent.f()")), "'absent'"
    returned = "def median(values):\n    return absent.x"
    yield "library-returned", toy.notebook("import absent", median=returned), "'absent'"
    yield "star", toy.notebook("from absent import *", median=starting("f()")), "grader lacks"
    yield "other-version", toy.notebook(median=starting("np.later_function")), "grader lacks"
    yield "syntax", toy.notebook(median=NEWER), "newer than the grading machine's Python"
    yield "refused", toy.notebook(median=starting("import os; os.fork() or os._exit(0)")), "refuses"
    yield "memory", toy.notebook(median=starting("np.empty(2**29)")), "memory_mb"
    yield "file", toy.notebook(median=starting("open('mine.csv')")), "not handed in"
    yield "command", toy.notebook("two = !echo 2", median=starting("two[0]")), "`echo 2`"
    pretends = "def median(values):\n    raise ModuleNotFoundError('numpy')"
    yield "pretends", toy.notebook(median=pretends), "grader lacks"


def wrong_work(toy):
    colab = "from google.colab import drive\ndrive.mount('/content')", "!pip install absent\n!ls"
    yield "with-colab", toy.notebook(*colab, "import absent", median=WRONG_MEDIAN)
    yield (
        "no-colon",
        toy.notebook(median="def median(values)\n    print(f'{values}')\n    return 1e3"),
    )
    yield "typo", toy.notebook(median="def median(values):\n    return np.tranpose(values)")
    unreadable = "class Odd:\n    def __array__(self, *_, **__):\n        raise KeyError('odd')"
    yield "unreadable", toy.notebook(unreadable, median="def median(values):\n    return Odd()")
    indented = " def median(values):\n     return np.median(values)"
    yield "shortcut-indented", toy.notebook(median=indented)
    yield "shortcut-timed", toy.notebook(median="%%time\n" + indented.replace("\n ", "\n").strip())
    toy.folder("shortcut-deep").joinpath("lib").mkdir(parents=True)
    (toy.folder("shortcut-deep") / "lib/mine.py").write_text("from numpy import median as centre")
    yield "shortcut-deep", toy.notebook("from lib.mine import centre", median=BY_HELPER)


def answers_elsewhere(toy):
    edited = toy.notebook()
    next(c for c in edited["cells"] if "Two more" in c["source"])["source"] += " Outliers."
    yield "in-the-lesson", edited
    at_the_end = toy.notebook()
    at_the_end["cells"].append(markdown("Outliers."))
    yield "at-the-end", at_the_end
    yield "in-a-comment", ending(toy.notebook(), "# Outliers move the mean.")
    toy.submit("in-a-pdf", toy.notebook(), **{"answers.pdf": "%PDF"})
    yield "in-a-pdf", toy.notebook()


STUB = 'def median(values):\n    """The task."""\n    raise NotImplementedError()'


@pytest.fixture(scope="module")
def graded(new_toy):
    toy = new_toy()
    toy.edit(
        "assignments/averages.md",
        '    print("median"',
        '    centre, ones = 39, [1, 1]\n    print("median"',
    )
    toy.run("build")
    toy.groups = {}
    for group in right_work, held_work, wrong_work, answers_elsewhere:
        toy.groups[group] = {student: rest for student, *rest in group(toy)}
        for student, (notebook, *_) in toy.groups[group].items():
            toy.submit(student, notebook)
    toy.submit("copy", toy.release())
    toy.submit("copy", toy.notebook(), "averages-Copy1.ipynb")
    toy.submit("rivals", toy.notebook(median=WRONG_MEDIAN))
    toy.submit("rivals", toy.notebook(), "final.ipynb")
    for name in "averages (1).ipynb", "averages-Copy1.ipynb":
        toy.submit("twins", toy.notebook(), name)
    toy.submit("sibling", toy.notebook("%run helpers.ipynb", median=BY_HELPER))
    helpers = {"cells": [code(CENTRE, execution_count=None)], "metadata": {}, "nbformat": 4}
    toy.submit("sibling", helpers | {"nbformat_minor": 4}, "helpers.ipynb")
    toy.submit("script", "\n\n".join(RIGHT.values()).encode(), "averages.py")
    toy.submit("blank", toy.notebook())
    toy.printed = toy.run("grade")
    toy.marks, toy.rows = toy.scores(), toy.exported()
    return toy


def test_right_work_keeps_its_marks_and_is_not_held(graded):
    students = [*graded.groups[right_work], "copy", "twins", "sibling", "script"]
    assert {s: graded.marks[s] for s in students if graded.marks[s] != FULL} == {}
    assert [s for s in students if graded.rows[s]["status"] == "held"] == []
    assert "averages-Copy1.ipynb was graded, and not averages.ipynb" in graded.feedback("copy")


def test_a_failure_that_may_be_ours_is_held_with_its_cause(graded):
    causes = {student: cause for student, (_, cause) in graded.groups[held_work].items()}
    for student, cause in (causes | {"rivals": "final.ipynb may hold other answers"}).items():
        row = graded.rows[student]
        assert (row["status"], row["score"]) == ("held", "") and cause in row["note"], student
        assert graded.marks[student] == FULL | {"median": 0}, student


def test_a_release_lets_the_grade_go_as_it_stands(graded):
    graded.run("release", "averages", "pretends")
    graded.run("grade", "--force", "--student", "pretends")
    row = graded.exported()["pretends"]
    assert (row["status"], row["score"]) == ("graded", "5")


def test_wrong_work_is_not_held(graded):
    for student in graded.groups[wrong_work]:
        assert graded.marks[student] == FULL | {"median": 0}, student
        assert graded.rows[student]["status"] != "held", student
    assert "KeyError" in graded.feedback("unreadable")


def test_staff_see_each_hit_of_a_shortcut_rule(graded):
    hits = graded.printed.partition("Shortcut rules (4)")[2]
    assert hits.count("median lost its marks") == 3 and "cross-check-off: median kept" in hits


def test_an_answer_is_blank_only_if_nothing_was_added_anywhere(graded):
    scores = graded.cell_scores()
    assert [s for s in graded.groups[answers_elsewhere] if scores[s]["why_median"] == 0] == []
    assert scores["blank"]["why_median"] == 0
    shown = (graded.folder("in-a-pdf", "autograded") / "averages.ipynb").read_text()
    assert "answers.pdf" in json.loads(shown)["cells"][0]["source"]


def test_the_build_checks_the_courses_libraries(toy):
    toy.append("course.yml", "libraries: [PyYAML, absent]\n")
    assert "absent cannot be imported" in toy.run("build", fails=True)
