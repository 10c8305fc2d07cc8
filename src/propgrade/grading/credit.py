"""What a failing answer earns beyond its properties."""

import contextlib
from dataclasses import dataclass, field

from propgrade.grading.diagnosis import diagnose, may_make
from propgrade.grading.own_code import OwnCode
from propgrade.grading.remote import RemoteFunction
from propgrade.grading.repair.candidate import Candidate
from propgrade.grading.repair.honesty import most_edits
from propgrade.grading.repair.search import NAMED, THOROUGH, UNGUIDED, VALUED, Effort, Search
from propgrade.grading.repair.trials import GiveUp, Trials, has_hung
from propgrade.grading.steps.attempts import steps_of_attempt
from propgrade.grading.steps.operations import operations_in
from propgrade.grading.suite import GraderFault, Suite
from propgrade.grading.suspects import mark_lines
from propgrade.model.bundle.contents import BundledExercise, Fingerprint, KnownWork
from propgrade.model.report import Marks, NearMiss

ATTEMPT = 0.8  # what a real attempt earns, as a share of what one edit from right does
GUIDING_STEPS = 3  # of the reference, for values to tell the search where to look


@dataclass
class Evidence:
    """What was found out about a failing answer."""

    named: Fingerprint | None = None  # the known mistake that it behaves like
    near_miss: NearMiss = field(default_factory=NearMiss)
    included: Fingerprint | None = None  # one with a worth, that it makes among others
    takes_a_shortcut: bool = False

    @property
    def worth(self) -> float | None:
        """The most that it can earn, where an author has said so."""
        mistake = self.named or self.included
        return mistake.worth if mistake else None

    def share(self, one_edit: float) -> float:
        """Of the exercise's points. No second fault can lead to a higher branch than the first."""
        if self.takes_a_shortcut:
            return 0
        if self.named and self.worth is not None:
            return self.worth
        if self.near_miss.edits == 1:
            share = one_edit
        elif self.near_miss.edits or self.near_miss.steps or self.named:
            share = one_edit * max(ATTEMPT, one_edit)
        else:
            share = 0
        return share if self.worth is None else min(share, self.worth)


def examine(
    suite: Suite,
    bundled: BundledExercise,
    function: RemoteFunction,
    code: OwnCode,
    marks: Marks,
    named: Fingerprint | None,
    effort: Effort | None = None,
) -> Evidence:
    """`function` runs the code in a sandbox that gives no other mark."""
    if code.takes_a_shortcut(suite.exercise, [source.text for source in code.sources]):
        return Evidence(named, takes_a_shortcut=True)
    effort = effort or effort_for(bundled.work, named)
    trials = Trials(suite, function, bundled.work.cases, effort.lines)
    trials.add_counterexamples(marks)
    search = Search(trials, code, effort, bundled.fingerprints.index(named) if named else None)
    evidence = Evidence(named, search.run() or NearMiss())
    if search.has_met_a_shortcut:
        return Evidence(named, takes_a_shortcut=True)
    with contextlib.suppress(GiveUp, GraderFault, RecursionError):
        weigh(evidence, search, bundled, marks)
    return evidence


def effort_for(known: KnownWork, named: Fingerprint | None) -> Effort:
    if named:
        return NAMED if named.worth is None else VALUED
    has_steps = any(len(case.solutions[0]) >= GUIDING_STEPS for case in known.cases)
    return THOROUGH if has_steps else UNGUIDED


def weigh(evidence: Evidence, search: Search, bundled: BundledExercise, marks: Marks) -> None:
    """Adds what the answer's values show, as it stands and after the edits that helped most."""
    near_miss, named, mistakes = evidence.near_miss, evidence.named, bundled.fingerprints
    if not (versions := search.versions()):
        return
    if named and named.worth is None and not operations_in(search.work_of(versions[0]).flow):
        evidence.named = None  # a constant may happen to behave as a mistake
        return
    if not named and (
        included := included_mistake(search, [*versions, *search.respelt()], mistakes, marks)
    ):
        evidence.included, near_miss.includes = included, included.mistake
    if not (near_miss.edits or named):
        near_miss.steps = own_steps(search, versions, bundled.work)
    has_work = not marks.is_unattempted and most_edits(versions[0].tree, search.exercise.given)
    if near_miss.edits or near_miss.steps or named or has_work:
        mark_lines(near_miss, search, marks, bundled.work)


def own_steps(
    search: Search, versions: list[Candidate], known: KnownWork
) -> tuple[int, int] | None:
    """No edit may make idle code count, as one of `return 0` would."""
    live = len(search.work_of(versions[0]).flow.live)
    for version in versions:
        work = search.work_of(version)
        is_own = not version.work_done or len(work.flow.live) <= live
        if is_own and (steps := steps_of_attempt(work, known, version.work_done)):
            return steps
    return None


def included_mistake(
    search: Search, versions: list[Candidate], mistakes: list[Fingerprint], marks: Marks
) -> Fingerprint | None:
    """The one of least worth that shows in a version's values, or that an edited one behaves as."""
    valued = {at: m for at, m in enumerate(mistakes) if m.worth is not None and may_make(marks, m)}
    found, trials = list[Fingerprint | None](), search.trials
    for version in dict.fromkeys(versions) if valued else ():
        found += [m for at, m in valued.items() if search.work_of(version).line_of_mistake(at)]
        if version.edits and not has_hung(version.failure):
            found.append(
                diagnose(trials.suite, trials.function, trials.marks_of(version), mistakes)
            )
    known = (mistake for mistake in valued.values() if mistake in found)
    return min(known, key=lambda mistake: mistake.worth or 0, default=None)
