"""`propgrade audit`."""

import secrets
from typing import Annotated

from typer import Option

from propgrade.author.loading import graders_files
from propgrade.build.audit.drafts import drafts_file
from propgrade.build.audit.exercise import Findings, audit_exercise
from propgrade.build.audit.master import FunctionFindings, audit_master
from propgrade.cli.arguments import Ids, Jobs, here
from propgrade.cli.building import up_to_date
from propgrade.grading.cores import cores
from propgrade.grading.pool import as_finished, local_pool
from propgrade.kit.wording import clip
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.files import write_file
from propgrade.model.terminal import say, say_table, with_progress

COLUMNS = (
    *("exercise", "properties", "cases", "right runs\nat full marks", "mistakes\ncaught", "named"),
    *("shown\nby hand", "trivial answers\nrefused", "mutants\nkilled", "equivalent"),
)
MASTER_COLUMNS = ("function", "wrong\nmutants", "caught by\nyour tests", "with the\ndraft", "")
MOST_SHOWN = 3  # of the wrong mutants that one function's tests accept


def audit(
    ids: Ids = None,
    seeds: Annotated[
        int, Option(min=0, help="How many fresh sets of cases to try right answers on.")
    ] = 2,
    first_seed: Annotated[
        int | None, Option(help="Repeat an earlier run. Default: random.")
    ] = None,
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
        masters = [bundle for bundle in bundles if bundle.is_master and bundle.test_cells]
        for bundle in masters:
            functions = pool.submit(audit_master, course, bundle).result()
            say_functions(bundle.assignment, functions)
            save_drafts(course, bundle.assignment, [f.draft for f in functions if f.draft])
    for bundle in (bundle for bundle in bundles if bundle.exercises):
        audited = [found[bundle.assignment, name] for name in bundle.exercises]
        say_table(bundle.assignment, COLUMNS, map(row, audited))
        for findings in audited:
            for failure in findings.failures:
                say(f"✗ {findings.exercise}: {failure}\n")
    if faults := sum(len(findings.failures) for findings in found.values()):
        raise Problem(f"The audit failed. Faults in the graders: {faults}.")
    tried = "1 fresh seed" if seeds == 1 else f"{seeds} fresh seeds"
    if found:
        passed = "The properties passed the audit" if masters else "The audit passed"
        say(f"{passed}, on the stored cases and {tried} from {first}.")
    elif not masters:
        say("Nothing was audited, since no exercise has properties.")


def row(f: Findings) -> list[object]:
    counts = [f.right, f.caught, f.named, f.by_hand, f.trivial, f.killed]
    return [f.exercise, f.properties, f.cases, *counts, f.equivalent]


def say_functions(assignment: str, functions: list[FunctionFindings]) -> None:
    if not functions:
        say(f"{assignment}: its plain tests were not audited, as no function rests on them alone.")
        return
    say_table(f"{assignment}: plain tests", MASTER_COLUMNS, map(function_row, functions))
    for function in (function for function in functions if function.accepted):
        say(f"Wrong answers that the tests of {function.name} accept ({len(function.accepted)}):")
        for change, evidence in function.accepted[:MOST_SHOWN]:
            say(f"  {clip(change, 200)}\n      {clip(evidence, 200)}")
    accepted, wrong = sum(len(f.accepted) for f in functions), sum(f.wrong for f in functions)
    say(f"The tests of these functions accept {accepted} of {wrong} wrong mutants.")
    say("Answers that are not functions were not audited.")


def function_row(function: FunctionFindings) -> list[object]:
    caught = function.wrong - len(function.accepted)
    with_draft = caught + function.gained if function.draft else "-"
    return [function.name, function.wrong, caught, with_draft, clip(function.remark, 150)]


def save_drafts(course: Course, assignment: str, drafts: list[str]) -> None:
    """Outside graders/, so that no grade goes stale."""
    if not drafts:
        return
    name, graders = f"drafts/{assignment}.py", f"graders/{assignment}.py"
    file, content = course.root / name, drafts_file(drafts).encode()
    if file.exists() and file.read_bytes() != content:
        say(f"{name} differs from these drafts, and was left alone. Delete it to get them.")
        return
    write_file(file, content)
    has_graders = any((course.root / each).exists() for each in graders_files(assignment))
    step = f"copy them into {graders}" if has_graders else f"move that file to {graders}"
    say(f"The drafts in {name} cost no marks. Read them, and to accept them, {step}.")
