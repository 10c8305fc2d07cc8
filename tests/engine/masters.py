"""Small masters, in otter's format and in nbgrader's."""

import json

from tests.engine.harness import code, markdown


def raw(source):
    return {"cell_type": "raw", "source": source, "metadata": {}}


def shows(source, value):
    """A test cell, saved with its value."""
    return code(source, outputs=[{"output_type": "execute_result", "data": {"text/plain": value}}])


def block(name, *cells):
    return [raw(f"# BEGIN {name}"), *cells, raw(f"# END {name}")]


def question(settings, *cells, solution=(), tests=(), prompt=()):
    blocks = {"PROMPT": prompt, "SOLUTION": solution, "TESTS": tests}
    inner = [cell for name, held in blocks.items() if held for cell in block(name, *held)]
    return [raw(f"# BEGIN QUESTION\n{settings}"), *cells, *inner, raw("# END QUESTION")]


def graded(cell, name, points=None, **flags):
    settings = {"grade_id": name, "grade": points is not None, "schema_version": 3, **flags}
    return cell | {
        "metadata": {"nbgrader": settings | ({} if points is None else {"points": points})}
    }


def save(file, cells, language="python"):
    kernel = {"name": "a-foreign-kernel", "language": language}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4}
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(notebook | {"nbformat_minor": 4}))
    return file


TRIANGLE = """\
def triangle(n):
    # BEGIN SOLUTION
    total = 0
    for step in range(1, n + 1):
        total += step
    return total
    # END SOLUTION"""
OTTER = [
    raw("# ASSIGNMENT CONFIG\ngenerate:\n  seed: 7\nautograder_files: [expected.txt]"),
    markdown("# Sums\n\nThe numbers in `heights.txt` are in centimetres."),
    code("import numpy as np\n\nheights = np.loadtxt('heights.txt')"),
    code("raise ValueError('on purpose')\nheights = None"),
    *question(
        "name: q1.a\npoints: 4",
        markdown("Write `triangle`."),
        solution=[code(TRIANGLE, outputs=[{"name": "stdout", "text": "a saved secret"}])],
        tests=[shows("triangle(2)", "3"), shows("# HIDDEN\ntriangle(10) - 13", "42")],
    ),
    *question(
        "name: q2\npoints: 2\nall_or_nothing: true",
        markdown("Find the range, and draw one number."),
        solution=[
            code("span = heights.max() - heights.min()  # SOLUTION"),
            code("drawn = np.random.randint(1000)  # SOLUTION"),
        ],
        tests=[
            shows("span > 0", "True"),
            shows("# HIDDEN\nspan == float(open('expected.txt').read())", "True"),
            shows("# HIDDEN\ndrawn", "175"),
        ],
    ),
    *question(
        "name: why\nmanual: true\npoints: 3",
        markdown("Why is that so?"),
        solution=[markdown("Because the pairs all have the same sum.")],
    ),
]
OTTER_FILES = {"heights.txt": "150 172 181", "expected.txt": "31", "unrelated.txt": ""}

MEAN = """\
def mean(values):
    ### BEGIN SOLUTION
    return sum(values) / len(values)
    ### END SOLUTION"""
MEAN_TESTS = """\
assert mean([2, 2]) == 2
### BEGIN HIDDEN TESTS
from secret_numbers import THREE
assert mean([1, 2, 6]) == THREE
### END HIDDEN TESTS"""
TASK = "Try it out.\n\n=== BEGIN MARK SCHEME ===\nOne point for each try.\n=== END MARK SCHEME ==="
NBGRADER = [
    markdown("# Means"),
    graded(code("LIMIT = 10"), "limit", locked=True),
    graded(code(MEAN), "mean", solution=True),
    graded(code(MEAN_TESTS), "test_mean", 2, locked=True),
    markdown("Now list the small numbers."),
    graded(code("small = list(range(LIMIT))"), "small", solution=True),
    graded(code("len(set(small) & set(range(LIMIT))) / 5"), "test_small", 2, locked=True),
    markdown("Now replace them with their number."),
    graded(code("small = len(small)"), "count", solution=True),
    graded(code("assert small == 10"), "test_count", 1, locked=True),
    graded(code("assert small.bit_cont() == 2"), "test_bits", 1, locked=True),
    graded(markdown(TASK), "try", None, task=True, locked=True),
]
NBGRADER[-1]["metadata"]["nbgrader"]["points"] = 3
NBGRADER_FILES = {"secret_numbers.py": "THREE = 3"}
