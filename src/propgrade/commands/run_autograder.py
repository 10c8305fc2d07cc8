"""Runs inside a Gradescope container: grades the one submission, and writes `results.json`."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import msgspec

from propgrade.bundle.contents import Bundle
from propgrade.errors import Problem
from propgrade.grading.report import Report
from propgrade.jobs import Task, grade_submission
from propgrade.sandbox.policy import Policy
from propgrade.submission.files import read_submission
from propgrade.views.marks import marks_text
from propgrade.workers import shared_server


def strongest_policy(base: Path, bundle: Bundle) -> Policy:
    """Without Landlock, file modes keep an unprivileged user from the secrets and the results."""
    secrets = [base / name for name in ("source", "results", "submission")]
    for folder in secrets:
        folder.mkdir(exist_ok=True)
        folder.chmod(0o700)
    limits = bundle.limits
    policy = Policy("landlock", tuple(map(str, secrets)), limits.memory_mb, limits.disk_mb)
    try:
        shared_server(policy)
    except Problem:
        policy = msgspec.structs.replace(policy, confinement="user")
    return policy


def as_results(result: Report) -> dict[str, Any]:
    """Verdicts wait until grades are published, or resubmitting would reveal the hidden cases."""
    if result.faults:
        raise Problem(f"A grader is at fault, so there is no score: {result.faults[0]}")
    if result.ungradable:
        return {"score": 0, "output": f"Not graded. {result.ungradable} Please submit again."}
    tests = [
        {
            "name": marks.exercise,
            "number": str(number),
            "score": marks.score,
            "max_score": marks.points,
            "status": "passed" if marks.is_full else "failed",
            "output": "\n".join([marks_text(marks), *(result.notes if number == 1 else [])]),
            "output_format": "text",
            "visibility": "after_published",
        }
        for number, marks in enumerate(result.exercises, 1)
    ]
    return {"output": "Your notebook was read and graded.", "tests": tests}


def run(base: Path) -> None:
    started, root = time.monotonic(), base / "source" / "course"
    (file,) = (root / ".propgrade").glob("*.bundle")
    bundle = msgspec.msgpack.decode(file.read_bytes(), type=Bundle)
    (base / "results" / "results.json").unlink(missing_ok=True)
    task = Task(root, bundle.assignment, bundle.digest, strongest_policy(base, bundle))
    _, graded = grade_submission(task, read_submission("", base / "submission", base))
    results = as_results(graded) | {"output_format": "text", "stdout_visibility": "hidden"}
    results["execution_time"] = round(time.monotonic() - started)
    (base / "results" / "results.json").write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    os.environ["MPLBACKEND"] = "agg"
    try:
        run(Path(sys.argv[1]))
    except Problem as problem:
        sys.exit(str(problem))
