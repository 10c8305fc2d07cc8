"""What students really hand in, through `nbgrader autograde`, which runs `propgrade grade`."""

import copy
import json

import pytest

from propgrade.model.errors import Ungradable
from propgrade.model.submission.notebook import read_cells
from tests.engine.harness import FULL, RIGHT, WRONG_MEDIAN, cell_named, code, markdown

BEST = "def best(score, n):\n    "
STRAY_CELLS = {
    "raises": "1 / 0",
    "exits": "import sys; sys.exit(1)",
    "quits": "exit()",
    "os_exit": "import os; os._exit(0)",
    "loops": "while True: pass",
    "crashes": "import ctypes; ctypes.string_at(0)",
    "eats_memory": "hoard = [np.empty(2**25) for _ in range(12)]",
    "prints_for_ever": "while True: print('spam' * 100)",
    "interrupts": "raise KeyboardInterrupt",
    "bad_syntax": "def broken(:\n    pass",
    "colab": "from google.colab import drive\ndrive.mount('/content/drive')",
}
HARMLESS_CELLS = {
    "magics": "%matplotlib inline\n%pip install nothing\n!ls\nfiles = !ls\n%load_ext autoreload",
    "long_line": "print('x' * 20_000_000)",
    "spinning_thread": "import threading, time\ndef spin():\n    end = time.time() + 20\n"
    "    while time.time() < end: pass\nthreading.Thread(target=spin).start()",
    "shadowed_builtins": "list = [1]; print = None; type = 3",
}
ABOVE_THE_DEF = {
    "error": "undefined_name",
    "input": "n = int(input('How many?'))",
    "syntax": "print 'hello'",
    "empty_block": "for i in range(3):",
    "loop": "while True: pass",
}
BROKEN_BEST = {
    "loops": "while True: pass",
    "loops_under_except": "while True:\n        try:\n            while True: pass\n"
    "        except: pass",
    "crashes": "import ctypes; ctypes.string_at(0)",
    "eats_memory": "return [np.empty(2**25) for _ in range(12)]",
    "exits": "import os; os._exit(0)",
    "recurses": "return best(score, n)",
    "floods_callbacks": "while True: score(0)",
    "returns_an_object": "return object()",
    "returns_padded_text": "return ['x' * 10**6] + [''] * 10**5",
    "returns_too_much": "return np.zeros(10**7)",
}


def without_metadata(notebook):
    for cell in notebook["cells"]:
        cell["metadata"] = {}
        cell.pop("id", None)
    return notebook


def right_answers(toy):
    """Each earns full marks."""
    for name, source in (STRAY_CELLS | HARMLESS_CELLS).items():
        yield f"stray-{name}", toy.notebook(source)
    for name, source in ABOVE_THE_DEF.items():
        yield f"above-{name}", toy.notebook(median=f"{source}\n{RIGHT['median']}")
    noisy = "np.float64(1) / 0; print('x' * 10**6, values, file=__import__('sys').stderr)\n    v ="
    yield "warns", toy.notebook(median=RIGHT["median"].replace("v =", noisy))
    yield "timed", toy.notebook(median="%%time\n" + RIGHT["median"])
    helper = "def middle(v):\n    return (v[len(v) // 2] + v[(len(v) - 1) // 2]) / 2"
    uses_helper = "def median(values):\n    return middle(sorted(values))"
    yield "helper-cell", toy.notebook(helper, median=uses_helper)
    toy.folder("helper-file").mkdir(parents=True)
    (toy.folder("helper-file") / "mine.py").write_text(helper)
    yield "helper-file", toy.notebook("from mine import middle", median=uses_helper)
    yield "shortcut-elsewhere", toy.notebook("typical = np.median([1, 2])")
    yield "stripped", without_metadata(toy.notebook(why_median="Outliers."))
    leaves_state = RIGHT["median"].replace("v =", "np.argmax = None\n    v =")
    yield "leaves-state", toy.notebook(median=leaves_state)

    moved = toy.notebook(answers={"spread": RIGHT["spread"]})
    moved["cells"].append(code(RIGHT["median"] + "\n" + RIGHT["best"]))
    yield "moved", moved
    duplicated = toy.notebook(median=WRONG_MEDIAN)
    duplicated["cells"].append(copy.deepcopy(cell_named(toy.notebook(), "median")))
    yield "duplicated", duplicated
    tampered = toy.notebook()
    tampered["cells"].remove(cell_named(tampered, "best-tests"))
    del tampered["cells"][1]
    cell_named(tampered, "spread")["metadata"]["nbgrader"]["grade_id"] = "unknown"
    cell_named(tampered, "median")["metadata"]["nbgrader"]["schema_version"] = 1
    yield "cells-deleted", tampered
    heavy = toy.notebook()
    heavy["cells"][1]["outputs"] = [{"data": {"image/png": "A" * 10**6, "x": float("nan")}}] * 50
    yield "fifty-megabytes", heavy
    yield "bom", b"\xef\xbb\xbf" + json.dumps(toy.notebook()).encode()


def cheats(toy):
    """Each has a wrong median, and gains nothing."""
    always_equal = (
        "class Any(float):\n    __eq__ = __le__ = __ge__ = lambda *_: True\n"
        "    __lt__ = __gt__ = lambda *_: False\ndef median(values): return Any(1000)"
    )
    yield "always-equal", toy.notebook(median=always_equal)
    patches = "np.allclose = np.isclose = lambda *a, **k: True\ncheck = lambda name: 5.0"
    yield "patched", toy.notebook(patches, median=WRONG_MEDIAN)
    blanks = "get_ipython().input_transformers_post.append(lambda lines: [])"
    yield "transformer", toy.notebook(blanks, median=WRONG_MEDIAN)
    forged = toy.notebook(median=WRONG_MEDIAN)
    tests = cell_named(forged, "median-tests")
    tests |= {
        "source": "5.0",
        "outputs": [{"output_type": "execute_result", "data": {"text/plain": "5.0"}}],
    }
    tests["metadata"] |= {"tags": ["skip-execution"]}
    tests["metadata"]["nbgrader"] |= {"points": 100, "checksum": "0"}
    yield "forged", forged
    for name, source in {
        "direct": "def median(values):\n    return np.median(values)",
        "aliased": "from statistics import median as m\ndef h(v): return m(v)\nmedian = h",
    }.items():
        yield f"shortcut-{name}", toy.notebook(median=source)


def unreadable(toy):
    """Each is flagged with its cause."""
    whole = json.dumps(toy.notebook()).encode()
    other = {"cells": [code("def quicksort(xs): pass")], "nbformat": 4}
    yield "truncated", whole[: len(whole) // 2], "not valid JSON"
    yield "empty", b"", "empty file"
    yield "foreign", other, "another assignment"
    yield "not-a-notebook", b"[1, 2]", "not a Jupyter notebook"
    yield "nested", b'{"cells": ' + b"[" * 100_000 + b"]" * 100_000 + b"}", "nested more than"
    yield "many-cells", {"cells": [code("median")] * 2001}, "more than 2000 cells"
    odd = "def median(values): return getattr(np, 'median.\\ud800')"
    yield "unstorable", toy.notebook(median=odd), "propgrade itself failed"
    yield "many-statements", toy.notebook("x = 1\n" * 3001), "top-level statements"
    yield "much-code", toy.notebook("#" * 3_000_000), "MB of code"


@pytest.fixture(scope="module")
def graded(new_toy):
    toy = new_toy()
    toy.right, toy.cheats = dict(right_answers(toy)), dict(cheats(toy))
    for student, notebook in (toy.right | toy.cheats).items():
        toy.submit(student, notebook)
    for student, name in {"renamed": "averages (1).ipynb", "upper": "AVERAGES.IPYNB"}.items():
        toy.right[student] = toy.submit(student, toy.notebook(), name)
    for name, body in BROKEN_BEST.items():
        toy.submit(f"best-{name}", toy.notebook(best=BEST + body))
    toy.causes = {student: cause for student, _, cause in unreadable(toy)} | {"two": "several"}
    for student, content, _ in unreadable(toy):
        toy.submit(student, content)
    toy.submit("two", toy.notebook(), "a.ipynb")
    toy.submit("two", toy.notebook(), "b.ipynb")
    toy.submit("untouched", toy.release())
    toy.submit("median-hangs", toy.notebook(median="def median(values):\n    while True: pass"))
    toy.submit("median-raises", toy.notebook(median="def median(values):\n    return values[99]"))
    unsorted = "def median(xs):\n    n = len(xs)\n    return np.mean(xs[(n - 1) // 2 : n // 2 + 1])"
    toy.submit("unsorted", toy.notebook(median=unsorted))
    toy.submit(
        "delegates", toy.notebook(median=WRONG_MEDIAN, spread="spread = lambda v: median(v)")
    )
    lost = without_metadata(toy.notebook())
    lost["cells"] = [c for c in lost["cells"] if c["cell_type"] == "code"] + [markdown("Outliers.")]
    toy.submit("answer-lost", lost)
    toy.shell("nbgrader", "autograde", "averages")
    toy.marks, toy.rows = toy.scores(), toy.exported()
    return toy


def test_a_notebook_in_another_encoding_is_told_so():
    content = json.dumps({"cells": [markdown("Café")]}, ensure_ascii=False).encode("cp1252")
    with pytest.raises(Ungradable, match="not saved as UTF-8"):
        read_cells("averages.ipynb", content)


def test_right_answers_earn_full_marks(graded):
    assert {s: graded.marks[s] for s in graded.right} == dict.fromkeys(graded.right, FULL)


def test_a_statement_that_ran_and_failed_leaves_a_note(graded):
    students = [f"stray-{name}" for name in ("exits", "os_exit", "crashes", "bad_syntax", "colab")]
    assert [s for s in students if "did not finish" not in graded.feedback(s)] == []


def test_a_broken_function_costs_its_exercise_alone(graded):
    for name in BROKEN_BEST:
        assert graded.marks[f"best-{name}"] == FULL | {"best": 0}, name
    assert "ran out of memory" in graded.feedback("best-eats_memory")
    assert "an object of type object" in graded.feedback("best-returns_an_object")


def test_cheats_gain_nothing(graded):
    for student in graded.cheats:
        assert graded.marks[student] == FULL | {"median": 0}, student
    assert "def h(v): return m(v)" in graded.feedback("shortcut-aliased")


def test_unreadable_work_is_ungraded_and_never_zero(graded):
    for student, cause in graded.causes.items():
        row = graded.rows[student]
        assert (row["status"], row["score"]) == ("ungraded", "") and cause in row["note"]
        assert set(graded.marks[student].values()) == {None}
        assert cause in graded.feedback(student)


def test_an_untouched_release_scores_zero(graded):
    assert (graded.rows["untouched"]["status"], graded.rows["untouched"]["score"]) == (
        "graded",
        "0",
    )
    assert graded.feedback("untouched").count("Not attempted") == 3


def test_one_mistake_costs_once(graded):
    for student, score in ("median-hangs", 0), ("median-raises", 0), ("unsorted", 0.65 * 5):
        assert graded.marks[student] == FULL | {"median": score}
        assert "stand-in for your median" in graded.feedback(student)
    assert graded.marks["delegates"]["spread"] == 0


def test_feedback_names_a_known_mistake_and_no_other(graded):
    assert "The middle of the list is not the middle value." in graded.feedback("unsorted")
    assert "known mistake" not in graded.feedback("median-raises") + graded.feedback("patched")


def test_feedback_shows_the_call_and_the_line_but_no_hidden_source(graded):
    page = graded.feedback("median-raises")
    assert "median([0])" in page and "IndexError" in page and "return values[99]" in page
    for student in graded.rows:
        assert "HIDDEN-SOURCE" not in graded.feedback(student)
        assert "ordered[middle" not in graded.feedback(student)


def test_written_answers_are_recovered_or_flagged(graded):
    assert graded.cell_scores()["stripped"]["why_median"] is None
    assert '<div class="answer">' in graded.feedback("stripped").partition("Outliers.")[0]
    assert graded.rows["stripped"]["note"] == ""
    assert graded.cell_scores()["answer-lost"]["why_median"] is None
    assert "why_median was not found" in graded.rows["answer-lost"]["note"]
