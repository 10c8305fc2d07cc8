"""Grades one simulated class with propgrade and with stock nbgrader, and prints the ratios.

Run it in the repository's root, on an idle machine: python -m benchmarks.versus_nbgrader [ID…]
"""

import argparse
import json
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.timing import Cost, header, row, run, settle_on_two_cores
from propgrade.grading.sandbox.codec import decode
from propgrade.model.bundle.contents import Bundle
from propgrade.model.bundle.notebooks import notebook_bytes, notebook_cell
from propgrade.model.bundle.store import stored_bundle
from propgrade.model.cell_ids import id_of_tests
from propgrade.model.course.folders import Course

HERE = Path(__file__).resolve().parent
ANSWERS = HERE.parent / "tests" / "answers"
START_UP: list[Cost] = []  # of nbgrader's two commands, once it has been measured
SCORES = """SELECT s.student_id, c.name, g.auto_score FROM grade g
    JOIN base_cell c ON c.id = g.cell_id JOIN submitted_notebook n ON n.id = g.notebook_id
    JOIN submitted_assignment s ON s.id = n.assignment_id
    JOIN assignment a ON a.id = s.assignment_id WHERE c.name LIKE '%-tests' AND a.name = ?"""


def stock_course(ours: Course, bundle: Bundle, root: Path, students: list[str]) -> None:
    """The same notebooks and submissions in a course that knows nothing of propgrade."""
    name = bundle.assignment
    sources = {
        id_of_tests(exercise): f"import sys; sys.path += {[str(ours.root), str(HERE)]}\n"
        "from stock_tests import score\n"
        f"score({name!r}, {exercise!r}, {exercise}, {list(map(len, bundled.cases))}, "
        f"{bundled.form!r}, {decode(bundled.value) if bundled.value else None!r})"
        for exercise, bundled in bundle.exercises.items()
    }
    source = shutil.copytree(ours.folder("source", name), root / "source" / name)
    cells = (notebook_cell(cell, sources.get(cell.id)) for cell in bundle.cells)
    (source / f"{name}.ipynb").write_bytes(notebook_bytes(cells))
    (root / "nbgrader_config.py").write_text("c = get_config()\nc.Execute.timeout = 60\n")
    for student in students:
        shutil.copytree(
            ours.folder("submitted", name, student), root / "submitted" / student / name
        )


def stock_cost(root: Path, name: str, scale: float) -> Cost:
    """Scaled to the class. Start-up, measured by a second run with nothing to do, counts once."""
    run(root, f"nbgrader generate_assignment {name}")
    script = f"nbgrader autograde {name}; nbgrader generate_feedback {name}"
    whole = run(root, script)
    if not START_UP:
        START_UP.append(run(root, script))
    (start,) = START_UP
    return Cost(
        start.wall + (whole.wall - start.wall) * scale, start.cpu + (whole.cpu - start.cpu) * scale
    )


def scores(root: Path, name: str) -> dict[tuple[str, str], float]:
    with closing(sqlite3.connect(root / "gradebook.db")) as db:
        return {(student, cell): score for student, cell, score in db.execute(SCORES, [name])}


def differences(ours: Course, stock: Path, name: str) -> list[str]:
    """Each score on which the baseline disagrees, and what explains it."""
    own, found = scores(ours.root, name), []
    with closing(sqlite3.connect(ours.root / "gradebook.db")) as db:
        query = "SELECT student, result FROM propgrade_result WHERE assignment = ?"
        results = {student: json.loads(result) for student, result in db.execute(query, [name])}
    for (student, cell), score in scores(stock, name).items():
        if score != own[student, cell]:
            marks = next(
                m for m in results[student]["exercises"] if id_of_tests(m["exercise"]) == cell
            )
            why = "follow-through" if marks.get("stand_ins") else "other cases"
            why = (
                "near miss"
                if marks.get("near_miss", {}).get("earned") == own[student, cell]
                else why
            )
            found.append(
                f"{name} {student} {cell}: stock {score:g}, ours {own[student, cell]:g} ({why})"
            )
    return found


def compare(ours: Course, name: str, count: int, sample: int, notes: list[str]) -> float:
    run(ours.root, f"propgrade simulate {name} --students {count} --answers {ANSWERS}")
    own = run(ours.root, f"propgrade grade {name}")
    bundle, stock = stored_bundle(ours, name), ours.root.with_name(f"stock-{name}")
    assert bundle
    stock_course(ours, bundle, stock, ours.students(name)[:sample])
    baseline = stock_cost(stock, name, count / sample)
    differing, total = differences(ours, stock, name), sample * len(bundle.exercises)
    notes += differing
    ratio, agreed = baseline.wall / own.wall, f"{total - len(differing)}/{total}"
    row(name, f"{own.wall:.1f}", f"{own.cpu:.0f}", f"{baseline.wall:.0f}", f"{ratio:.1f}×", agreed)
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--sample", type=int, default=12, help="students given to the baseline")
    options = parser.parse_args()
    settle_on_two_cores()
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder), "propgrade init ours")
        ours, notes = Course.at(Path(folder, "ours")), list[str]()
        run(ours.root, f"propgrade build {' '.join(options.ids)}")
        subprocess.run([sys.executable, "-m", "compileall", "-qq", folder], check=True)
        header("assignment", "wall, s", "CPU, s", "stock, wall, s", "speed-up", "scores that agree")
        ratios = [
            compare(ours, name, options.students, options.sample, notes)
            for name in ours.chosen(options.ids)
        ]
    row("**median**", "", "", "", f"**{statistics.median(ratios):.1f}×**", "")
    print("\n".join(notes))


if __name__ == "__main__":
    main()
