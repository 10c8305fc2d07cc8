"""Audits one exercise."""

import contextlib
from dataclasses import dataclass, field
from functools import lru_cache, partial

from propgrade.author.exercise import KnownAnswer
from propgrade.author.loading import load_graders
from propgrade.author.markers import has_markers
from propgrade.author.task import foundations
from propgrade.build.audit.credit import credit_for, idle_sources, with_a_typo
from propgrade.build.audit.marking_laws import double_mistakes, idle_patterns, is_raised
from propgrade.build.audit.mutants import diff, mutants
from propgrade.build.audit.wild import wild_answers
from propgrade.build.calibrate import first_failure, suite_of
from propgrade.build.cases import LawCases, settle_form, stored_cases
from propgrade.build.reference_runner import ReferenceRunner
from propgrade.grading.diagnosis import diagnose, is_telling
from propgrade.grading.sandbox.fork_server import ForkServer
from propgrade.grading.sandbox.session import Step
from propgrade.grading.stand_ins import install, model_session
from propgrade.grading.suite import GraderFault, Suite, open_suite
from propgrade.kit.shortcuts import find_shortcuts
from propgrade.kit.subjects import Invoke
from propgrade.model.bundle.contents import HEADROOM, Bundle, BundledExercise
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.policy import Policy
from propgrade.model.report import Marks

LEAST_KEPT = 0.1  # the share of drawn cases that a precondition must keep


@dataclass
class Tally:
    good: int = 0
    total: int = 0

    def count(self, is_good: object) -> bool:
        self.good, self.total = self.good + bool(is_good), self.total + 1
        return bool(is_good)

    def __str__(self) -> str:
        return f"{self.good}/{self.total}"


@dataclass
class Findings:
    assignment: str
    exercise: str
    properties: int = 0
    cases: int = 0
    right: Tally = field(default_factory=Tally)
    caught: Tally = field(default_factory=Tally)
    named: Tally = field(default_factory=Tally)
    by_hand: Tally = field(default_factory=Tally)
    trivial: Tally = field(default_factory=Tally)
    killed: Tally = field(default_factory=Tally)
    equivalent: int = 0
    failures: list[str] = field(default_factory=list)


@lru_cache(maxsize=1)
def shared_server(policy: Policy, libraries: tuple[str, ...]) -> ForkServer:
    """One for a worker's exercises of one assignment. It ends when its handle is dropped."""
    return ForkServer(policy, libraries)


def audit_exercise(course: Course, bundle: Bundle, name: str, seeds: range) -> Findings:
    exercises = load_graders(course.root, bundle.assignment).exercises
    models = {name: exercise.solution for name, exercise in bundle.exercises.items()}
    suites = {n: open_suite(course.root, exercises[n], e) for n, e in bundle.exercises.items()}
    cases = stored_cases(course, bundle.assignment, {name: exercises[name]})[name]
    server = shared_server(course.policy("none"), tuple(bundle.libraries))
    with ReferenceRunner(server, models, bundle.data) as runner:
        findings = Findings(bundle.assignment, name)
        audit = Audit(runner, bundle.exercises[name], suites[name], cases, findings)
        audit.preconditions()
        audit.right_answers(audit.suite, "the stored cases")
        for seed in seeds:
            audit.fresh_seed(seed)
        for mistake in audit.exercise.mistakes:
            audit.mistake(mistake)
        audit.further_bugs(seeds)
        audit.rules()
        audit.trivial_answers()
        audit.stand_ins()
        if audit.exercise.has_code:
            audit.credit()
            audit.mutants()
    return findings


@dataclass
class Audit:
    runner: ReferenceRunner
    bundled: BundledExercise
    suite: Suite
    cases: list[LawCases]
    findings: Findings
    scores: dict[str, float] = field(default_factory=dict)  # of the known mistakes

    def __post_init__(self) -> None:
        exercise = self.exercise = self.suite.exercise
        reference = KnownAnswer("the reference", {}, place=exercise.place)
        self.right = [(reference, self.bundled.solution)]
        self.right += [(answer, exercise.source(answer)) for answer in exercise.variations]
        self.findings.properties = len(self.bundled.cases)
        self.findings.cases = sum(map(len, self.bundled.cases))

    def fail(self, cause: str, source: str | None = None) -> None:
        changes = diff(self.bundled.solution, source) if source else ""
        self.findings.failures.append(f"{cause}\n{changes}".strip())

    def mark(self, source: str, suite: Suite | None = None, hasty: bool = False) -> Marks:
        """`hasty` stops at the first failure, and gives a hang a tenth of the budget."""
        invoke = self.runner.load(
            self.exercise, source, self.bundled.budget / (HEADROOM if hasty else 1)
        )
        try:
            return (suite or self.suite).mark(invoke, until_failure=hasty)
        except GraderFault as fault:
            self.fail(f"{fault} A property must fail by `assert`, whatever the answer.", source)
            return Marks(self.exercise.name, self.exercise.points, fault=str(fault))

    def preconditions(self) -> None:
        for cases in self.cases:
            kept, discarded = len(cases.hidden), cases.file.discarded
            if discarded and kept < LEAST_KEPT * (kept + discarded):
                self.fail(
                    f"{cases.law.place}: {cases.law.name} is vacuous: its precondition held for "
                    f"{kept} of {kept + discarded} cases."
                )

    def right_answers(self, suite: Suite, which: str) -> None:
        for answer, source in self.right:
            marks = self.mark(source, suite)
            shortcut = find_shortcuts(
                self.exercise.name, self.exercise.forbid, ["import numpy as np", source], {}
            )
            if not self.findings.right.count(marks.is_full and not shortcut) and not marks.fault:
                cause = shortcut[0].rule if shortcut else first_failure(marks)
                self.fail(
                    f"{answer.place}: {answer.name!r} loses points on {which}.\n{cause}", source
                )

    def fresh_seed(self, seed: int) -> None:
        fresh = [LawCases(cases.root, self.exercise, cases.law) for cases in self.cases]
        form, self.exercise.form = self.exercise.form, self.exercise.declared_form
        try:
            for cases in fresh:
                cases.draw(seed)
            settle_form(self.exercise, fresh)
            self.right_answers(suite_of(fresh), f"the fresh seed {seed}")
        except Problem as problem:
            self.findings.right.count(False)
            self.fail(f"On the fresh seed {seed}: {problem}")
        self.exercise.form = form

    def mistake(self, mistake: KnownAnswer) -> None:
        findings, source = self.findings, self.exercise.source(mistake)
        marks, subject = self.mark(source), f"{mistake.place}: the mistake {mistake.name!r}"
        self.scores[mistake.name] = marks.score
        if not findings.caught.count(not marks.is_full):
            self.fail(f"{subject} keeps full marks.", source)
            return
        if mistake.minor and marks.score < marks.points / 2:
            lost = ", ".join(v.law for v in marks.verdicts if v.status != "pass")
            kept = f"{marks.score:g} of {marks.points:g}"
            self.fail(f"{subject} is minor but keeps only {kept}. It fails {lost}.", source)
        if not mistake.minor and mistake.name in self.bundled.missed_by_check:
            cure = "Make a property that it fails public, or declare the mistake minor."
            self.fail(f"{subject} passes the student's own check. {cure}", source)
        invoke = self.runner.load(self.exercise, source, self.bundled.budget)
        known = diagnose(self.suite, invoke, marks, self.bundled.fingerprints)
        if not findings.named.count(known and known.mistake == mistake.name):
            story = "" if marks.fault else first_failure(marks)
            self.fail(f"{subject} is not named: {self.why_unnamed(mistake.name)}\n{story}", source)
        failed = [(cases, v) for cases, v in zip(self.cases, marks.verdicts) if v.lines]
        findings.by_hand.count(any(not c.size_at(v.tried - 1).is_large for c, v in failed))

    def further_bugs(self, seeds: range) -> None:
        for first, second, source in double_mistakes(self.exercise, seeds):
            alone = self.scores[first.name], self.scores[second.name]
            invoke = self.runner.load(self.exercise, source, self.bundled.budget)
            marks = self.mark_odd(f"{first.name!r} with {second.name!r}", invoke)
            if marks and is_raised(marks.score, alone, marks.points):
                passed = ", ".join(v.law for v in marks.verdicts if v.status == "pass")
                self.fail(
                    f"{first.place}: {first.name!r} and {second.name!r} earn {marks.score:g} "
                    f"together, and one of them only {min(alone):g} alone. Together they pass "
                    f"{passed}. Add a case that they fail.",
                    source,
                )

    def rules(self) -> None:
        for pattern in idle_patterns(self.exercise):
            self.fail(f"{self.exercise.place}: {pattern!r} matches no name, so it forbids nothing.")

    def why_unnamed(self, name: str) -> str:
        prints = self.bundled.fingerprints
        own = next(known for known in prints if known.mistake == name)
        if not is_telling(own):
            return "it raises or hangs on everything, like any crash. Let it give a wrong result."
        for twin in (k for k in prints if k is not own and k.outcome == own.outcome):
            return (
                f"it fails like {twin.mistake!r}. Join them, or add a case that tells them apart."
            )
        return "it does not give the same results twice."

    def trivial_answers(self) -> None:
        exercise, first_results = self.exercise, {}
        for law, cases in zip(exercise.laws, self.suite.cases):
            self.suite.try_case(law, model := exercise.model(), cases[0].values)
            first_results[law.name] = model.calls[0].result
        untouched = exercise.skeleton() if has_markers(exercise.source()) else exercise.stub()
        stub = self.runner.load(exercise, untouched, self.bundled.budget)
        idle: list[tuple[str, Invoke]] = [("the untouched stub", stub)]
        idle += exercise.idle_answers(first_results)
        for name, invoke in idle:
            marks = self.mark_odd(name, invoke)
            if marks and not self.findings.trivial.count(marks.score == 0):
                passed = ", ".join(v.law for v in marks.verdicts if v.status == "pass")
                self.fail(
                    f"{exercise.place}: {name} earns {marks.score:g} points, from {passed}. "
                    "Strengthen those properties, or declare them weak."
                )
        for name, invoke in wild_answers(exercise):
            self.mark_odd(name, invoke)
        for call, source in exercise.delegating_sources():
            if not self.findings.trivial.count(not self.mark(source, hasty=True).is_full):
                self.fail(f"{exercise.place}: handing the job to {call} earns full marks.", source)

    def mark_odd(self, name: str, invoke: Invoke) -> Marks | None:
        try:
            return self.suite.mark(invoke)
        except GraderFault as fault:
            self.fail(f"{fault} That was for {name}; a property must fail by `assert`.")
            return None

    def credit(self) -> None:
        exercise = self.exercise
        credit = partial(credit_for, self.runner, self.suite, self.bundled)
        with contextlib.suppress(GraderFault):  # reported with the wild results
            for words, source in idle_sources(exercise):
                share, is_set = credit(source)
                if not self.findings.trivial.count(is_set or not share):
                    self.fail(
                        f"{exercise.place}: {words} earns {share:.0%} as partial credit. "
                        "Make it a known mistake with a `worth`.",
                        source,
                    )
            for mistake in (mistake for mistake in exercise.mistakes if mistake.worth is not None):
                worse = with_a_typo(exercise.source(mistake))
                if worse and credit(worse)[0] > (mistake.worth or 0):
                    self.fail(
                        f"{mistake.place}: a typo raises the mark of {mistake.name!r}.", worse
                    )

    def stand_ins(self) -> None:
        exercise, runner = self.exercise, self.runner
        if not exercise.builds_on:
            return
        bases, budget = foundations(exercise.builds_on), self.bundled.budget
        workspace = runner.workspace
        models = model_session(workspace.server, runner.solutions.values(), workspace.files)
        with runner, models:
            invoke = runner.load(exercise, self.bundled.solution, budget)
            invoke.is_quick = False  # a new process would not have the stand-ins
            install(invoke.sandbox, models, bases, budget)
            if exercise.runs_in_its_cell:
                runner.run(Step(f"del {exercise.name}\n{exercise.solution_cell()}"))
                invoke.connect()
            with contextlib.suppress(GraderFault):  # reported with the right answers
                if not (marks := self.suite.mark(invoke)).is_full:
                    cause = first_failure(marks)
                    self.fail(f"{exercise.place}: the reference fails with stand-ins.\n{cause}")

    def mutants(self) -> None:
        excused = self.exercise.equivalents
        candidates = mutants(self.bundled.solution, self.exercise.given)
        for mutant in candidates:
            survives = self.mark(mutant.source, hasty=True).is_full
            if survives and mutant.name in excused:
                self.findings.equivalent += 1
            elif not self.findings.killed.count(not survives):
                self.fail(
                    f"{self.exercise.place}: a mutant survives: {mutant.name!r}\n"
                    "Add a case that shows it. If it is right, give that text to `.equivalent`.",
                    mutant.source,
                )
        for name in excused.keys() - {mutant.name for mutant in candidates}:
            self.fail(f"{excused[name].place}: there is no mutant {name!r} to excuse.")
