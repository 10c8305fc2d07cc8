"""Untidy notebooks get in grading what their own checks give them in a real kernel."""

import json
import re

from nbclient import NotebookClient
from nbformat import v4

from tests.engine.harness import FULL
from tests.engine.untidy import TWO, untidy_notebook

RESET = """%reset -f
import builtins, glob, os
vars(builtins).pop("two", 0), os.environ.pop("TWO", 0), [os.remove(f) for f in glob.glob("two.*")]
get_ipython().compile.reset_compiler_flags()
del builtins, glob, os"""


def passed_in_a_real_kernel(toy, notebooks, folder):
    """One kernel, wiped between students, since starting one costs more than all their cells."""
    support = "averages_support.py"
    (folder / support).write_bytes((toy.root / "release/averages" / support).read_bytes())
    cells = {
        student: [v4.new_code_cell(c["source"]) for c in n["cells"] if c["cell_type"] == "code"]
        for student, n in notebooks.items()
    }
    whole = v4.new_notebook()
    whole.cells = [c for own in cells.values() for c in (v4.new_code_cell(RESET), *own)]
    whole.cells = [cell for cell in whole.cells if "!pip" not in cell.source]
    NotebookClient(whole, allow_errors=True, timeout=60).execute(cwd=folder)
    return {
        student: bool(
            re.search(r"median: (\d+) of \1 public", json.dumps([c.outputs for c in own]))
        )
        for student, own in cells.items()
    }


def test_marks_agree_with_a_real_kernel(toy, tmp_path):
    notebooks = {f"s{n:02}": untidy_notebook(toy, n, n < len(TWO)) for n in range(len(TWO) + 3)}
    for student, notebook in notebooks.items():
        toy.submit(student, notebook)
    toy.run("grade")
    passed = passed_in_a_real_kernel(toy, notebooks, tmp_path)
    assert sum(passed.values()) == len(TWO)
    assert toy.scores() == {s: FULL if ok else FULL | {"median": 0} for s, ok in passed.items()}
