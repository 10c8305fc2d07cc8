"""No grade depends on the words of a message."""

import ast
import re
import shutil
import subprocess
import sys
from functools import partial

from propgrade.model.home import ENGINE
from tests.engine.harness import RIGHT, WRONG_MEDIAN, Classroom
from tests.engine.test_honest_work import CENTRE, starting

# It starts with a capital and goes on in words, or is the end of a sentence.
SENTENCE = re.compile(r"[A-Z][a-z]*:? .*|[A-Z][a-z]+:|[ a-z]+ [a-z]+ |[^\n]* [a-z]+[.?]")


class Rewording(ast.NodeTransformer):
    """Gives each message other words, and no two the same."""

    count = 0

    def visit_Expr(self, node):
        return node if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Constant(self, node):
        if not (isinstance(node.value, str) and SENTENCE.fullmatch(node.value)):
            return node
        self.count += 1
        return ast.Constant(f"reworded {self.count} ")


def reworded_engine(folder):
    copy, rewording = shutil.copytree(ENGINE, folder / "propgrade"), Rewording()
    files = [*(copy / "kit").glob("*.py"), *(copy / "grading").rglob("*.py")]
    for file in [*files, *(copy / "model").glob("report.py"), *copy.glob("model/submission/*.py")]:
        if file.name not in ("obstacles.py", "stand_ins.py"):  # they quote libraries, and code
            file.write_text(ast.unparse(rewording.visit(ast.parse(file.read_text()))))
    assert rewording.count > 100
    return folder


def failing_work(toy):
    yield "wrong", toy.notebook(median=WRONG_MEDIAN)
    yield "slip", toy.notebook(median=RIGHT["median"].replace("sorted", "list"))
    yield "no-return", toy.notebook(median=RIGHT["median"].replace("return", "print"))
    yield "misnamed", toy.notebook(median=RIGHT["median"].replace("def median", "def medain"))
    yield "star", toy.notebook("from absent import *", median=starting("f()"))
    yield "slow", toy.notebook("two = sum(iter(int, 1))", median=starting("two"))
    yield "input", toy.notebook(median=starting("input()"))
    yield "history", toy.notebook(CENTRE, "2", "two = _", median=RIGHT["median"][:-1] + "two")
    yield "blank", toy.release()
    yield "damaged", b"{"


def test_rewording_every_message_changes_no_grade(toy, tmp_path):
    for student, notebook in failing_work(toy):
        toy.submit(student, notebook)
    other = Classroom(shutil.copytree(toy.root, tmp_path / "other"))
    toy.run("grade")

    # A sandbox takes the first engine on its path, so the copy gets an environment of its own.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    libraries = [path for path in sys.path if path.endswith("-packages")]
    (site / "paths.pth").write_text("\n".join([str(reworded_engine(tmp_path / "src")), *libraries]))
    other.run = partial(other.shell, tmp_path / "env/bin/python", "-m", "propgrade")
    other.run("grade")

    def statuses(room):
        return {student: row["status"] for student, row in room.exported().items()}

    assert "reworded" in other.feedback("no-return")
    assert other.scores() == toy.scores()
    assert statuses(other) == statuses(toy) and statuses(toy)["slow"] == "held"
