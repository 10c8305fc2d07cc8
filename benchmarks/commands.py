"""Times every command, on small and large classes, and prints a Markdown table.

Run it in the repository's root, on an idle machine: python -m benchmarks.commands
"""

import argparse
import json
import shutil
import tempfile
import zipfile
from pathlib import Path

from benchmarks.timing import Cost, header, row, run, settle_on_two_cores
from propgrade.model.bundle.store import stored_bundle
from propgrade.model.course.folders import Course


def report(words: str, cost: Cost) -> None:
    row(words, f"{cost.wall:.2f}", f"{cost.cpu:.1f}", round(cost.memory_mb) or "")


def timed(root: Path, words: str, arguments: str, watch_memory: bool = False) -> None:
    report(words, run(root, f"propgrade {arguments}", watch_memory=watch_memory))


def a_term(built: Path, name: str, count: int) -> Path:
    """From a simulated Canvas download to its sheet."""
    root = shutil.copytree(built, built.with_name(f"{name}-{count}"))
    run(root, f"propgrade simulate {name} --students {count}")
    with zipfile.ZipFile(root / "download.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for key, file in enumerate(sorted(root.glob("submitted/*/*/*.ipynb"))):
            archive.write(file, f"simulated_{key}_{key}_{file.name}")
    shutil.rmtree(root / "submitted")
    rows = [f"Student,ID,Section,{name} (1)", *(f"simulated,{key},A," for key in range(count))]
    (root / "sheet.csv").write_text("\n".join(rows))
    size = f"{count} of `{name}`"
    timed(root, f"`collect`, {size}", f"collect {name} download.zip")
    timed(root, f"`grade`, {size}", f"grade {name}", watch_memory=True)
    timed(root, f"`grade` again, {size}", f"grade {name}")
    for words, key in ("a right", 0), ("a mistaken", 1):
        script = f"propgrade grade {name} --force --student simulated_{key}"
        costs = sorted((run(root, script) for _ in range(5)), key=lambda cost: cost.wall)
        report(f"{words} student again (median of 5), {size}", costs[2])
    timed(root, f"`export`, {size}", f"export {name} --template sheet.csv --partial -o out.csv")
    timed(root, f"`report`, {size}", f"report {name}")
    return root


def hangs(root: Path, name: str) -> None:
    bundle = stored_bundle(Course.at(root), name)
    assert bundle
    exercise = next(iter(bundle.exercises))
    files = sorted(root.glob("submitted/*/*/*.ipynb"))
    timed(root, f"`grade --force`, {len(files)}", "grade --force")
    for file in files[::5]:
        notebook = json.loads(file.read_text())
        cell = next(cell for cell in notebook["cells"] if cell["id"] == exercise)
        cell["source"] = f"def {exercise}(*args, **kwargs):\n    while True:\n        pass"
        file.write_text(json.dumps(notebook))
    budget = bundle.exercises[exercise].budget
    timed(root, f"the same, with one in five hanging ({budget:g} s each)", "grade --force")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assignment", default="adaline")
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 2000])
    options = parser.parse_args()
    settle_on_two_cores()
    with tempfile.TemporaryDirectory() as folder:
        run(Path(folder), "propgrade init built")
        root = Path(folder, "built")
        header("command", "wall, s", "CPU, s", "peak memory, MB")
        timed(root, "`--help`", "--help")
        timed(root, "`build` of all eleven", "build")
        timed(root, "`build` again", "build")
        classes = [a_term(root, options.assignment, count) for count in options.sizes]
        hangs(classes[0], options.assignment)
        timed(root, f"`audit` of `{options.assignment}`", f"audit {options.assignment}")
        timed(root, f"`demo` of `{options.assignment}`", f"demo {options.assignment} --out slides")


if __name__ == "__main__":
    main()
