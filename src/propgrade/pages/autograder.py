"""Runs inside a Gradescope container: grades the one submission, and writes `results.json`."""

import json
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from propgrade.grading.worker import WORKER
from propgrade.model.bundle.contents import Bundle
from propgrade.model.cell_ids import exercise_of
from propgrade.model.course.settings import Practice
from propgrade.model.errors import Problem
from propgrade.model.policy import Policy
from propgrade.model.report import Report
from propgrade.model.submission.files import Submission, read_submission
from propgrade.pages import render
from propgrade.pages.cells import Formatter
from propgrade.pages.holds import concerns, hold_words
from propgrade.pages.marks import marks_text
from propgrade.pages.practice import PracticeResult, answers_in

COUNTS = "counts_as_practice"  # a key of our own in the results
HELD = (
    "Your notebook needs something that the grading machine lacks, so its score is not final. "
    "Please tell your instructor."
)


class PackedPractice(msgspec.Struct):
    bundle: Bundle
    settings: dict[str, Any]
    timezone: str


class EarlierSubmission(msgspec.Struct):
    submission_time: datetime
    results: dict[str, Any] | None = None

    @property
    def counts(self) -> bool:
        """Towards the day's limit. One that is still being graded has no results yet."""
        return bool(((self.results or {}).get("extra_data") or {}).get(COUNTS, True))


class Metadata(msgspec.Struct):
    """What we use of Gradescope's `submission_metadata.json`."""

    created_at: datetime | None = None
    users: list[dict[str, Any]] = []
    previous_submissions: list[EarlierSubmission] = []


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


def as_results(bundle: Bundle, report: Report, scale: float) -> dict[str, Any]:
    """Verdicts wait until grades are published, or resubmitting would reveal the hidden cases."""
    if report.faults or report.is_engine_failure:
        raise Problem(f"A grader is at fault, so there is no score: {concerns(report)[0]}")
    if report.ungradable:
        return {"score": 0, "output": f"Not graded. {report.ungradable} Please submit again."}
    bonus = [exercise_of(cell) for cell in bundle.bonus]
    tests: list[dict[str, Any]] = [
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
    held = {
        "name": "Held for a person",
        "status": "failed",
        "output": "\n".join(map(hold_words, report.holds)),
        "output_format": "text",
        "visibility": "hidden",
    }
    tests = [held, *tests] if report.holds else tests
    tests += to_mark_by_hand(bundle, report)
    # Only a failing answer is held, so a hold would tell whether a guess was right.
    guessable = {marks.exercise for marks in report.exercises if marks.is_stored or marks.is_plain}
    is_held = any(hold.subject not in guessable for hold in report.holds)
    return {"output": HELD if is_held else "Your notebook was read and graded.", "tests": tests}


def to_mark_by_hand(bundle: Bundle, report: Report) -> Iterator[dict[str, Any]]:
    """Each written answer and plot, as a test that is worth nothing."""
    formatter = Formatter(report.notebooks.get(bundle.assignment, []))
    for cell in answers_in(bundle, report):
        yield {
            "name": f"{cell.grade_id} (marked by hand)",
            "score": 0,
            "max_score": 0,
            "output": render("answer.html", cell=cell.for_student(), formatter=formatter),
            "output_format": "html",
            "visibility": "after_published",
        }


def practise(base: Path, submission: Submission) -> dict[str, Any]:
    """What the student sees at once."""
    packed = msgspec.msgpack.decode((base / "source/practice").read_bytes(), type=PackedPractice)
    settings, metadata = Practice(**packed.settings), read_metadata(base)
    counted = [each for each in metadata.previous_submissions if each.counts]
    zone = ZoneInfo(packed.timezone)
    today = (metadata.created_at or datetime.now(zone)).astimezone(zone).date()
    used_today = sum(each.submission_time.astimezone(zone).date() == today for each in counted)
    report, is_graded = Report(), used_today < settings.attempts_per_day
    if is_graded:
        open_confined(base, packed.bundle)
        student = " ".join(sorted(str(user.get("id")) for user in metadata.users))
        report = WORKER.grade(replace(submission, student=student, turn=len(counted) + 1))
        used_today += 1
    result = PracticeResult(packed.bundle, settings, report, used_today, is_graded)
    return {"output": result.text(), "extra_data": {COUNTS: is_graded}}


def read_metadata(base: Path) -> Metadata:
    file = base / "submission_metadata.json"
    return msgspec.json.decode(file.read_bytes(), type=Metadata) if file.exists() else Metadata()


def run(base: Path, scale: float) -> None:
    started, results_file = time.monotonic(), base / "results" / "results.json"
    bundle = msgspec.msgpack.decode((base / "source" / "bundle").read_bytes(), type=Bundle)
    results_file.unlink(missing_ok=True)
    with WORKER:
        open_confined(base, bundle)
        submission = read_submission("", base / "submission", base)
        report = WORKER.grade(submission)
        results = as_results(bundle, report, scale) | {"extra_data": {COUNTS: False}}
        if not report.ungradable and (base / "source" / "practice").exists():
            results |= practise(base, submission)
    results |= {"output_format": "text", "visibility": "visible", "stdout_visibility": "hidden"}
    results["execution_time"] = round(time.monotonic() - started)
    results_file.write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    try:
        run(Path(sys.argv[1]), float(sys.argv[2]))
    except Problem as problem:
        sys.exit(str(problem))
