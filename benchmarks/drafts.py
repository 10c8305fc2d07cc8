"""Accepts every draft for some masters, and grades right answers to their functions.

Run it in the repository's root: python -m benchmarks.drafts FOLDER [ANSWERS]

FOLDER has a folder for each master. ANSWERS has one line of JSON for each right answer, with the
fields `master` (its folder's name), `function` and `source`. The audits' tables are printed first.
"""

import argparse
import ast
import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.timing import BIN, header, row
from propgrade.model.bundle.store import stored_bundle
from propgrade.model.course.folders import Course
from propgrade.model.files import write_file


def propgrade(root: Path, *arguments: str | Path) -> str:
    command = [BIN / "propgrade", *arguments]
    return subprocess.run(command, cwd=root, check=True, stdout=subprocess.PIPE, text=True).stdout


def submit(root: Path, name: str, student: str, answers: dict[str, str]) -> None:
    """The solved notebook, with these answers in place of its functions."""
    notebook = json.loads((root / "source" / name / f"{name}.ipynb").read_text())
    cells = {c["metadata"].get("nbgrader", {}).get("grade_id"): c for c in notebook["cells"]}
    for function, answer in answers.items():
        statements = ast.parse("".join(cells[function]["source"])).body
        at = [getattr(node, "name", "") for node in statements].index(function)
        texts = [ast.unparse(node) for node in statements]
        cells[function]["source"] = "\n".join([*texts[:at], answer, *texts[at + 1 :]])
    file = root / "submitted" / student / name / f"{name}.ipynb"
    write_file(file, json.dumps(notebook).encode())


def rejected(root: Path, name: str, answers: dict[str, list[str]]) -> dict[str, list[str]]:
    """For each function with an accepted draft, the answers that lose marks."""
    (root / "drafts" / f"{name}.py").rename(root / "graders" / f"{name}.py")
    propgrade(root, "build", name)
    bundle = stored_bundle(Course.at(root), name)
    assert bundle
    found: dict[str, list[str]] = {function: [] for function in bundle.exercises}
    count = max(len(answers[function]) for function in found)
    rounds = [{f: answers[f][at] for f in found if at < len(answers[f])} for at in range(count)]
    for at, own in enumerate(rounds):
        submit(root, name, f"s{at}", own)
    if rounds:
        propgrade(root, "grade", name, "--jobs", "1")
    for at, own in enumerate(rounds):
        report = json.loads(propgrade(root, "show", name, f"s{at}", "--json"))
        marks = {each["name"]: each for each in report["exercises"]}
        for function in (f for f in own if marks[f]["score"] < marks[f]["points"]):
            found[function].append(own[function])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("answers", type=Path, nargs="?")
    options = parser.parse_args()
    answers: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for line in map(
        json.loads, options.answers.read_text().splitlines() if options.answers else []
    ):
        answers[line["master"]][line["function"]].append(line["source"])
    results = []
    for master in sorted(options.folder.resolve().glob("*/*.ipynb")):
        with tempfile.TemporaryDirectory() as folder:
            propgrade(Path(folder), "init", "course", "--empty")
            propgrade(root := Path(folder, "course"), "import", master, "--id", "hw")
            print(master.parent.name, propgrade(root, "audit", "hw", "--jobs", "1"), flush=True)
            if (root / "drafts" / "hw.py").exists():
                own = answers[master.parent.name]
                for function, lost in rejected(root, "hw", own).items():
                    results.append((master.parent.name, function, len(own[function]), len(lost)))
                    print(*(f"Rejected:\n{source}" for source in lost), sep="\n", flush=True)
    header("master", "function", "right answers", "rejected")
    for result in results:
        row(*result)


if __name__ == "__main__":
    main()
