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
from propgrade.bundle.contents import Bundle
from propgrade.bundle.notebooks import notebook_bytes, notebook_cell
from propgrade.bundle.store import stored_bundle
from propgrade.course.folders import Course

HERE = Path(__file__).resolve().parent
START_UP: dict[int, Cost] = {}  # of nbgrader's commands, by the number of processes
SCORES = """SELECT s.student_id, c.name, g.auto_score FROM grade g
    JOIN base_cell c ON c.id = g.cell_id JOIN submitted_notebook n ON n.id = g.notebook_id
    JOIN submitted_assignment s ON s.id = n.assignment_id
    JOIN assignment a ON a.id = s.assignment_id WHERE c.name LIKE '%-tests' AND a.name = ?"""


def stock_course(
    ours: Course, bundle: Bundle, root: Path, students: list[str], tests: bool
) -> None:
    """The same notebooks and submissions in a course that knows nothing of propgrade."""
    name = bundle.assignment
    sources = {}
    for exercise, released in bundle.exercises.items():
        counts = [len(cases) for cases in released.cases]
        sources[f"{exercise}-tests"] = (
            "pass"
            if not tests
            else (
                f"import sys; sys.path += {[str(ours.root), str(HERE)]}\n"
                "from stock_tests import score\n"
                f"score({name!r}, {exercise!r}, {exercise}, {counts})"
            )
        )
    source = shutil.copytree(ours.folder("source", name), root / "source" / name)
    cells = (notebook_cell(cell, sources.get(cell.id)) for cell in bundle.cells)
    (source / f"{name}.ipynb").write_bytes(notebook_bytes(cells))
    (root / "nbgrader_config.py").write_text("c = get_config()\nc.Execute.timeout = 300\n")
    for student in students:
        shutil.copytree(
            ours.folder("submitted", name, student), root / "submitted" / student / name
        )


def stock_cost(roots: list[Path], name: str, scale: float) -> Cost:
    """Scaled to the class. Start-up, measured by a second run with nothing to do, counts once."""
    scripts = [
        f"cd {root}; nbgrader autograde {name}; nbgrader generate_feedback {name}" for root in roots
    ]
    whole = run(roots[0], *scripts)
    if len(roots) not in START_UP:
        START_UP[len(roots)] = run(roots[0], *scripts)
    start = START_UP[len(roots)]
    return Cost(
        start.wall + (whole.wall - start.wall) * scale, start.cpu + (whole.cpu - start.cpu) * scale
    )


def scores(root: Path, name: str) -> dict[tuple[str, str], float]:
    with closing(sqlite3.connect(root / "gradebook.db")) as db:
        return {(student, cell): score for student, cell, score in db.execute(SCORES, [name])}


def differences(ours: Course, stock: Path, name: str) -> list[str]:
    """Each score on which baseline A disagrees, and whether follow-through explains it."""
    own, found = scores(ours.root, name), []
    with closing(sqlite3.connect(ours.root / "gradebook.db")) as db:
        query = "SELECT student, result FROM propgrade_result WHERE assignment = ?"
        results = {student: json.loads(result) for student, result in db.execute(query, [name])}
    for (student, cell), score in scores(stock, name).items():
        if score != own[student, cell]:
            marks = next(
                m for m in results[student]["exercises"] if f"{m['exercise']}-tests" == cell
            )
            why = "follow-through" if marks.get("stand_ins") else "other cases"
            found.append(
                f"{name} {student} {cell}: A {score:g}, ours {own[student, cell]:g} ({why})"
            )
    return found


def compare(ours: Course, name: str, count: int, sample: int, notes: list[str]) -> list[float]:
    run(ours.root, f"propgrade simulate {name} --students {count}")
    bundle, students = stored_bundle(ours, name), ours.students(name)[:sample]
    assert bundle
    own = run(ours.root, f"propgrade grade {name}")
    unshared = run(ours.root, f"python {HERE / 'unshared.py'} grade {name} --force")
    setups = {"A": students, "B": students, "A1": students[::2], "A2": students[1::2]}
    roots = {key: ours.root.parent / f"{name}-{key}" for key in setups}
    for key, root in roots.items():
        stock_course(ours, bundle, root, setups[key], tests=key != "B")
    run(ours.root, *(f"cd {root}; nbgrader generate_assignment {name}" for root in roots.values()))
    a, b, split = (
        stock_cost([roots[key] for key in keys], name, count / sample)
        for keys in (["A"], ["B"], ["A1", "A2"])
    )
    script = [sys.executable, str(HERE / "floor.py"), name]
    floor, median, on_cases = map(float, subprocess.check_output(script, cwd=ours.root).split())
    differing, total = differences(ours, roots["A"], name), sample * len(bundle.exercises)
    notes += differing
    ratios = [a.wall / own.wall, b.wall / own.wall, split.wall / own.wall, a.wall / unshared.wall]
    row(
        name,
        *(f"{cost.wall:.0f} ({cost.cpu:.0f})" for cost in (own, unshared, a, b, split)),
        *(f"{ratio:.1f}×" for ratio in ratios),
        f"{floor:.2f} ({median:.2f})",
        *(f"{seconds:.2f}" for seconds in (own.cpu / count - floor, on_cases)),
        f"{total - len(differing)}/{total}",
    )
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--sample", type=int, default=6, help="students given to each baseline")
    options = parser.parse_args()
    settle_on_two_cores()
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder), "propgrade init ours")
        ours, notes = Course.at(Path(folder, "ours")), list[str]()
        subprocess.run([sys.executable, "-m", "compileall", "-qq", folder], check=True)
        header(
            *("assignment", "propgrade", "unshared", "A", "B", "A on two"),
            *("÷A", "÷B", "÷A on two", "÷A unshared", "floor", "above it", "on cases", "A agrees"),
        )
        ratios = [
            compare(ours, name, options.students, options.sample, notes)
            for name in ours.chosen(options.ids)
        ]
    medians = [f"**{statistics.median(column):.1f}×**" for column in zip(*ratios)]
    row("**median**", *[""] * 5, *medians, *[""] * 4)
    print("\n".join(notes))


if __name__ == "__main__":
    main()
