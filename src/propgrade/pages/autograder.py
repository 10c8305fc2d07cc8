"""Runs inside a Gradescope container: grades the one submission, and writes `results.json`."""

import json
import sys
import time
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec

from propgrade.grading.worker import WORKER
from propgrade.model.bundle.contents import Bundle
from propgrade.model.cell_ids import exercise_of
from propgrade.model.errors import Problem
from propgrade.model.policy import Policy
from propgrade.model.report import Report
from propgrade.model.submission.files import read_submission
from propgrade.pages.holds import concerns, hold_words
from propgrade.pages.marks import marks_text


def open_confined(base: Path, bundle: Bundle) -> None:
    """Without Landlock, file modes keep an unprivileged user from the secrets and the results."""
    secrets = [base / name for name in ("source", "results", "submission")]
    for folder in secrets:
        folder.mkdir(exist_ok=True)
        folder.chmod(0o700)
    limits = bundle.limits
    policy = Policy("landlock", tuple(map(str, secrets)), limits.memory_mb, limits.disk_mb)
    try:
        WORKER.open(bundle, policy, preloads=False)
    except Problem:
        WORKER.open(bundle, msgspec.structs.replace(policy, confinement="user"), preloads=False)


def as_results(report: Report, scale: float, bonus: Collection[str]) -> dict[str, Any]:
    """Verdicts wait until grades are published, or resubmitting would reveal the hidden cases."""
    if report.faults or report.is_engine_failure:
        raise Problem(f"A grader is at fault, so there is no score: {concerns(report)[0]}")
    if report.ungradable:
        return {"score": 0, "output": f"Not graded. {report.ungradable} Please submit again."}
    tests = [
        {
            "name": marks.exercise,
            "number": str(number),
            "score": round(marks.score * scale, 4),
            "max_score": 0 if marks.exercise in bonus else round(marks.points * scale, 4),
            "status": "passed" if marks.is_full else "failed",
            "output": "\n".join([marks_text(marks), *(report.notes if number == 1 else [])]),
            "output_format": "text",
            "visibility": "after_published",
        }
        for number, marks in enumerate(report.exercises, 1)
    ]
    if not report.holds:
        return {"output": "Your notebook was read and graded.", "tests": tests}
    held = {
        "name": "Held for a person",
        "status": "failed",
        "output": "\n".join(map(hold_words, report.holds)),
    }
    return {
        "output": "Your notebook needs something that the grader lacks, so its score is not "
        "final. Please tell your instructor.",
        "tests": [held | {"output_format": "text", "visibility": "hidden"}, *tests],
    }


def run(base: Path, scale: float) -> None:
    started, results_file = time.monotonic(), base / "results" / "results.json"
    bundle = msgspec.msgpack.decode((base / "source" / "bundle").read_bytes(), type=Bundle)
    results_file.unlink(missing_ok=True)
    with WORKER:
        open_confined(base, bundle)
        report = WORKER.grade(read_submission("", base / "submission", base))
    results = as_results(report, scale, [exercise_of(cell) for cell in bundle.bonus])
    results |= {"output_format": "text", "stdout_visibility": "hidden"}
    results["execution_time"] = round(time.monotonic() - started)
    results_file.write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    try:
        run(Path(sys.argv[1]), float(sys.argv[2]))
    except Problem as problem:
        sys.exit(str(problem))
