"""`propgrade audit`."""

import secrets
from collections.abc import Sequence

from propgrade.build.audit.exercise import Findings, audit_exercise
from propgrade.commands.build import up_to_date
from propgrade.grading.pool.processes import as_finished, cores, local_pool
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.terminal import say, say_table, with_progress

COLUMNS = (
    *("exercise", "properties", "cases", "right runs\nat full marks", "mistakes\ncaught", "named"),
    *("shown\nby hand", "trivial answers\nrefused", "mutants\nkilled", "equivalent"),
)


def audit(
    course: Course, ids: Sequence[str] | None, count: int, first_seed: int | None, jobs: int | None
) -> None:
    first = secrets.randbits(32) if first_seed is None else first_seed
    seeds = range(first, first + count)
    with course.locked():
        bundles = up_to_date(course, course.chosen(ids))
    work = [(course, bundle, name, seeds) for bundle in bundles for name in bundle.exercises]
    jobs = jobs or cores()
    with local_pool(jobs) as pool:
        done = with_progress(as_finished(pool, audit_exercise, work, jobs), len(work), "Auditing")
        found = {(findings.assignment, findings.exercise): findings for findings in done}
    for bundle in bundles:
        audited = [found[bundle.assignment, name] for name in bundle.exercises]
        say_table(bundle.assignment, COLUMNS, map(row, audited))
        for findings in audited:
            for failure in findings.failures:
                say(f"✗ {findings.exercise}: {failure}\n")
    if faults := sum(len(findings.failures) for findings in found.values()):
        raise Problem(f"The audit failed. Faults in the graders: {faults}.")
    say(f"The audit passed, on the stored cases and {count} fresh seeds from {first}.")


def row(f: Findings) -> list[object]:
    counts = [f.right, f.caught, f.named, f.by_hand, f.trivial, f.killed]
    return [f.exercise, f.properties, f.cases, *counts, f.equivalent]
