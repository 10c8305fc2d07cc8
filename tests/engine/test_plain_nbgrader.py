"""Ordinary nbgrader courses: its own sample course and test notebooks, read where they are."""

import importlib.util
import json
import shutil
from pathlib import Path

import pytest

from tests.engine.harness import Classroom, cell_named, code

NBGRADER = Path(importlib.util.find_spec("nbgrader").origin).parent
GUIDE, FILES = NBGRADER / "docs/source/user_guide", NBGRADER / "tests/apps/files"
CONFIG = """c = get_config()
c.CourseDirectory.submitted_directory = "inbox"
c.LateSubmissionPlugin.penalty_method = "zero"
c.Execute.timeout = 3
"""


def course_with(root, sources):
    """nbgrader only reads its files, so links to them will do."""
    room = Classroom(root, "ps1")
    (root / "source" / "ps1").mkdir(parents=True)
    (root / "nbgrader_config.py").write_text(CONFIG)
    for name, file in sources.items():
        (root / "source" / "ps1" / name).symlink_to(file)
    room.shell("nbgrader", "generate_assignment", "ps1")
    return room


def hand_in(room, student, files):
    (folder := room.folder(student, "inbox")).mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.read_bytes())


def test_honest_work_gets_stock_nbgraders_scores(tmp_path):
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


@pytest.fixture(scope="module")
def problem(tmp_path_factory):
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


def test_an_assignment_that_cannot_run_confined_is_refused(tmp_path):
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
