"""Ordinary nbgrader courses: its own sample course and test notebooks, read where they are."""

import importlib.util
import json
import shutil
from pathlib import Path

import pytest

from tests.engine.harness import Classroom, cell_named, code
from tests.engine.markers import assert_every_kind_of_cell_can_be_marked

NBGRADER = Path(importlib.util.find_spec("nbgrader").origin).parent
GUIDE, FILES = NBGRADER / "docs/source/user_guide", NBGRADER / "tests/apps/files"
CONFIG = """c = get_config()
c.CourseDirectory.submitted_directory = "inbox"
c.LateSubmissionPlugin.penalty_method = "zero"
c.Execute.timeout = 3
"""


@pytest.fixture(scope="module")
def course_with(empty_gradebook):
    def make(root, sources):
        """nbgrader only reads its files, so links to them will do."""
        room = Classroom(root, "ps1")
        (root / "source" / "ps1").mkdir(parents=True)
        shutil.copy(empty_gradebook, root)
        (root / "nbgrader_config.py").write_text(CONFIG)
        for name, file in sources.items():
            (root / "source" / "ps1" / name).symlink_to(file)
        room.shell("nbgrader", "generate_assignment", "ps1")
        return room

    return make


def hand_in(room, student, files):
    (folder := room.folder(student, "inbox")).mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.read_bytes())


def test_honest_work_gets_stock_nbgraders_scores(course_with, tmp_path, monkeypatch):
    sources = {file.name: file for file in (GUIDE / "source/ps1").iterdir()}
    sources |= {"p1.ipynb": FILES / "submitted-unchanged.ipynb", "data.txt": FILES / "data.txt"}
    sources |= {"reads.ipynb": FILES / "open_relative_file.ipynb"}
    sources |= {"hidden.ipynb": FILES / "test-hidden-tests.ipynb"}
    partial = json.loads((FILES / "test.ipynb").read_text())
    cell_named(partial, "correct_squares")["source"] = "0.25"
    sources["partial.ipynb"] = tmp_path / "partial.ipynb"
    sources["partial.ipynb"].write_text(json.dumps(partial))
    ours = course_with(tmp_path / "ours", sources)
    ours.sql("UPDATE assignment SET duedate = '2015-02-02 23:00:00.000000'")
    for student, attempt in {"bitdiddle": "changed", "hacker": "locked-cell-changed"}.items():
        files = {file.name: file for file in (GUIDE / "submitted" / student / "ps1").iterdir()}
        files["p1.ipynb"] = FILES / f"submitted-{attempt}.ipynb"
        files |= {n: ours.root / "release/ps1" / n for n in ("reads.ipynb", "partial.ipynb")}
        files["timestamp.txt"] = b"2015-02-0%d 12:00:00 UTC" % (2 if student == "hacker" else 3)
        hand_in(ours, student, files)
    stock = Classroom(shutil.copytree(ours.root, tmp_path / "stock", symlinks=True), "ps1")
    ours.run("grade")
    stock.shell("nbgrader", "autograde", "ps1")
    query = """SELECT s.student_id, b.name, c.name, g.auto_score,
        coalesce(n.late_submission_penalty, 0)
        FROM grade g JOIN base_cell c ON c.id = g.cell_id JOIN notebook b ON b.id = c.notebook_id
        JOIN submitted_notebook n ON n.id = g.notebook_id
        JOIN submitted_assignment s ON s.id = n.assignment_id ORDER BY 1, 2, 3"""
    assert ours.sql(query) == stock.sql(query)
    assert {None, 0, 0.25, 1} <= {row[3] for row in ours.sql(query)}
    assert (ours.folder("hacker", "feedback") / "problem1.html").exists()
    assert ours.exported()["bitdiddle"]["late_penalty"] != "0"
    ours.run("report")
    monkeypatch.chdir(ours.root)
    assert_every_kind_of_cell_can_be_marked(ours)


@pytest.fixture(scope="module")
def problem(course_with, tmp_path_factory):
    return course_with(tmp_path_factory.mktemp("plain"), {"p.ipynb": FILES / "test.ipynb"})


def test_what_stock_nbgrader_gets_wrong(problem):
    def solved(*extra):
        notebook = json.loads((FILES / "test.ipynb").read_text())
        notebook["cells"][:0] = map(code, extra)
        return notebook

    stripped = solved()
    for cell in stripped["cells"]:
        cell["metadata"] = {}
    skipping = json.loads((problem.root / "release/ps1/p.ipynb").read_text())
    for cell in skipping["cells"]:
        cell["metadata"]["tags"] = ["skip-execution"]
    deleted = solved()
    deleted["cells"].remove(cell_named(deleted, "correct_squares"))
    work = {"clean": solved(), "exits": solved("import os; os._exit(0)"), "stripped": stripped}
    for student, notebook in (work | {"deleted": deleted, "skipping": skipping}).items():
        hand_in(problem, student, {"p (1).ipynb": json.dumps(notebook).encode()})
    problem.run("grade")
    totals = {s: sum(filter(None, cells.values())) for s, cells in problem.cell_scores().items()}
    assert totals == {"clean": 3, "exits": 3, "stripped": 3, "deleted": 3, "skipping": 0}


def test_an_assignment_that_cannot_run_confined_is_refused(course_with, tmp_path):
    notebook = json.loads((FILES / "test.ipynb").read_text())
    tests = cell_named(notebook, "correct_squares")
    tests["source"] = "import subprocess\nsubprocess.run(['true'])"
    (tmp_path / "p.ipynb").write_text(json.dumps(notebook))
    room = course_with(tmp_path / "course", {"p.ipynb": tmp_path / "p.ipynb"})
    hand_in(room, "ada", {"p.ipynb": tmp_path / "p.ipynb"})
    assert "is refused" in room.run("grade", fails=True)
    room.sql("""UPDATE notebook SET kernelspec = '{"language": "R", "name": "ir"}'""")
    assert "not Python" in room.run("grade", fails=True)
    assert room.cell_scores() == {}


def graded_cell(source, name, points=None, solution=False):
    settings = {"grade_id": name, "grade": points is not None, "solution": solution}
    settings |= {"locked": not solution, "task": False, "schema_version": 3}
    settings |= {} if points is None else {"points": points}
    return code(source, metadata={"nbgrader": settings}, execution_count=None)


def notebook_of(*cells):
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python"}}
    return json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 4})


RIGHT_WAYS = {  # each leaves 42 in x
    "sqlite": "import sqlite3\nc = sqlite3.connect('w.db')\n"
    "c.execute('create table t as select 42')"
    "\n(x,) = c.execute('select * from t').fetchone()",
    "files": "import os, shutil\nos.mkdir('d')\nshutil.copy2('data.txt', 'a')\n"
    "os.rename('a', 'd/a')\nx = int(open('d/a').read())",
    "pool": "from multiprocessing.pool import ThreadPool\nx = sum(ThreadPool(2).map(abs, [40, 2]))",
    "await": "import asyncio\nx = await asyncio.sleep(0, 42)",
    "extension": "%load_ext answers\n%answer x",
    "clusters": "from sklearn.cluster import KMeans\n"
    "x = KMeans(1).fit([[42]]).cluster_centers_.item()",
    "unneeded": "import absent\nx = 42",
    "large": "import numpy as np\nx = int(np.zeros(3 * 2**27)[0]) + 42",
}
HELD_WAYS = {"lacking": "import absent\nx = absent.f()", "shell": "x = !cat data.txt"}
SHOWS = """import matplotlib.pyplot as plt
from IPython.display import HTML, SVG, Markdown
display(Markdown('**bold** $x^2$'), HTML('<table><td>7<script>x</script></table>'))
display(SVG('<svg xmlns="http://www.w3.org/2000/svg"/>')); plt.plot([1]);"""
EXTENSION = """def load_ipython_extension(shell):
    shell.register_magic_function(lambda name: shell.push({name: 42}), magic_name="answer")"""


def test_cells_run_as_in_jupyter_and_our_limits_hold_the_work(course_with, tmp_path):
    flood = "for i in range(300): display(i)\nimport numpy as np\nnp.int64(2 * (x == 42))"
    sources = {
        "a.ipynb": notebook_of(
            graded_cell("x = 42", "answer", solution=True),
            graded_cell("open('left', 'w').write(str(int(x)))\n" + flood, "flood", 2),
            graded_cell("pass", "shown", 1, solution=True),
        ),
        "b.ipynb": notebook_of(graded_cell("assert open('left').read() == '42'", "shares", 1)),
        "data.txt": "42",
        "answers.py": EXTENSION,
    }
    for name, text in sources.items():
        (tmp_path / name).write_text(text)
    room = course_with(tmp_path / "course", {name: tmp_path / name for name in sources})
    room.append("nbgrader_config.py", "c.Propgrade.memory_mb = 4096\nc.Execute.timeout = 30\n")
    ways = RIGHT_WAYS | HELD_WAYS | {"wrong": "import absent\nx = 0", "edits": "x = 42"}
    for student, source in ways.items():
        notebook = json.loads(sources["a.ipynb"])
        cell_named(notebook, "answer")["source"] = source
        cell_named(notebook, "shown")["source"] = SHOWS if student == "await" else "pass"
        data = b"43" if student == "edits" else b"42\r\n"
        files = {"a.ipynb": json.dumps(notebook).encode(), "b.ipynb": tmp_path / "b.ipynb"}
        hand_in(room, student, files | {"data.txt": data})
    room.run("grade")
    scores, rows = room.cell_scores(), room.exported()
    totals = {student: cells["flood"] + cells["shares"] for student, cells in scores.items()}
    assert totals == dict.fromkeys(ways, 0) | dict.fromkeys([*RIGHT_WAYS, "edits"], 3)
    assert {student for student in ways if rows[student]["status"] == "held"} == {
        *HELD_WAYS,
        "edits",
    }
    assert "exclude_overwriting" in rows["edits"]["note"]
    shown = (room.folder("await", "autograded") / "a.ipynb").read_text()
    for part in "<strong>bold", "<math", "<td>7</td>", "data:image/svg+xml", "image/png":
        assert part in shown
