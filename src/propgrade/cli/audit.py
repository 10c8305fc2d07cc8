"""`propgrade audit`."""

import secrets
from typing import Annotated

from typer import Option

from propgrade.build.audit.exercise import Findings, audit_exercise
from propgrade.cli.arguments import Ids, Jobs, here
from propgrade.cli.building import up_to_date
from propgrade.grading.cores import cores
from propgrade.grading.pool import as_finished, local_pool
from propgrade.model.errors import Problem
from propgrade.model.terminal import say, say_table, with_progress

COLUMNS = (
    *("exercise", "properties", "cases", "right runs\nat full marks", "mistakes\ncaught", "named"),
    *("shown\nby hand", "trivial answers\nrefused", "mutants\nkilled", "equivalent"),
)


def audit(
    ids: Ids = None,
    seeds: Annotated[int, Option(min=0, help="Fresh seeds for the right answers.")] = 2,
    first_seed: Annotated[int | None, Option(help="To repeat a run; default: random.")] = None,
    jobs: Jobs = None,
) -> None:
    course = here()
    first = secrets.randbits(32) if first_seed is None else first_seed
    fresh = range(first, first + seeds)
    with course.locked():
        bundles = up_to_date(course, course.chosen(ids))
    work = [(course, bundle, name, fresh) for bundle in bundles for name in bundle.exercises]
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
    tried = "1 fresh seed" if seeds == 1 else f"{seeds} fresh seeds"
    say(f"The audit passed, on the stored cases and {tried} from {first}.")


def row(f: Findings) -> list[object]:
    counts = [f.right, f.caught, f.named, f.by_hand, f.trivial, f.killed]
    return [f.exercise, f.properties, f.cases, *counts, f.equivalent]
