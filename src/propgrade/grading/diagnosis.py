"""Names the known mistake that an answer behaves like, or none."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from propgrade.grading.remote import RemoteFunction
from propgrade.grading.sandbox.codec import decode, encode
from propgrade.grading.suite import Suite
from propgrade.kit.expectations import is_close
from propgrade.kit.failures import Raised, Stopped
from propgrade.kit.fields import as_array
from propgrade.kit.subjects import Call, Invoke, Subject
from propgrade.kit.table_differences import table_difference
from propgrade.kit.tables import is_pandas_table
from propgrade.kit.tensors import tolerance_for
from propgrade.model.bundle.contents import Fingerprint, Probe
from propgrade.model.report import Marks

PROBES = 6  # failing cases, and as many passing ones, per failed property
AGREEMENT = 0.8  # of the wrong results: rounding can tip a wrong rule over one of its own ties


def outcome(marks: Marks) -> list[str]:
    """How each property ended; for a hang, on which case."""
    return [
        f"stopped {v.tried}" if v.status == "stopped" else v.status.replace("withheld", "pass")
        for v in marks.verdicts
    ]


def may_make(marks: Marks, known: Fingerprint) -> bool:
    """An answer that passes a property which the mistake fails does not make that mistake."""
    pairs = zip(marks.verdicts, known.outcome)
    return not any(own.status == "pass" and theirs == "fail" for own, theirs in pairs)


def telling_cases(known: Fingerprint, law: int) -> set[int]:
    """The positions of cases on which the mistake is known to fail this law, or to hang."""
    if known.outcome and (hung_at := known.outcome[law].partition(" ")[2]):
        return {int(hung_at) - 1}
    return {probe.case for probe in known.probes if probe.law == law and probe.trace is not None}


def trace(suite: Suite, subject: Subject, law: int, case: int) -> Any:
    """What the answer did on a case that it fails, up to its free choices; None if it passes."""
    if isinstance(subject.invoke, RemoteFunction):
        subject.invoke.begin_law()  # so that one which draws from a global generator repeats itself
    failure = suite.try_case(suite.exercise.laws[law], subject, suite.cases[law][case].values)
    if isinstance(failure, Stopped):
        raise failure
    if isinstance(failure, Raised):
        return failure.kind
    calls = subject.calls[:2] + subject.calls[2:][-1:]
    return [(essence(suite, call), call.changed) for call in calls] if failure else None


def essence(suite: Suite, call: Call) -> Any:
    if suite.exercise.essence and call.conforms:
        try:
            with np.errstate(all="ignore"):
                return suite.exercise.essence(call.result, *call.args, **call.kwargs)
        except (ArithmeticError, ValueError, LookupError):
            pass
    return call.result


def alike(
    one: Any, other: Any, tolerance: float = 1e-6, ignore: Sequence[str] = ("dtypes",)
) -> bool:
    if is_pandas_table(other):
        return not table_difference(one, other, "", tolerance, ignore)
    tolerance = tolerance_for(other, tolerance)
    are_alike = partial(alike, tolerance=tolerance, ignore=ignore)
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(are_alike(one[k], other[k]) for k in one)
    sequences = (list, tuple)
    if isinstance(one, sequences) and isinstance(other, sequences):
        return len(one) == len(other) and all(map(are_alike, one, other))
    try:
        a, b = as_array(one), as_array(other)
        if a.shape != b.shape or not {a.dtype.kind, b.dtype.kind} <= set("biufc"):
            return bool(np.array_equal(a, b))
    except (TypeError, ValueError):
        return False
    with np.errstate(all="ignore"):
        a, b = (np.nan_to_num([array.real * 1.0, array.imag], nan=1e-300) for array in (a, b))
        return is_close(a, b, tolerance, np.abs(b).max(initial=tolerance, where=np.abs(b) < 1e308))


def spread(items: Sequence[int]) -> list[int]:
    """A few of the items, from the first to the last."""
    return sorted({items[i * (len(items) - 1) // (PROBES - 1)] for i in range(PROBES) if items})


def take_probes(suite: Suite, invoke: Invoke, marks: Marks) -> list[Probe]:
    """Samples of a mistake's behaviour. One that hangs is known by its outcome alone."""
    probes, subject = [], suite.subject(invoke)
    for law, verdict in enumerate([] if marks.was_stopped else marks.verdicts):
        if verdict.status == "fail":
            count = len(suite.cases[law])
            sample = sorted({verdict.tried - 1, *range(0, count, 1 + count // 40)})
            traces = {case: trace(suite, subject, law, case) for case in sample}
            failing = spread([case for case, seen in traces.items() if seen is not None])
            passing = spread([case for case, seen in traces.items() if seen is None])
            probes += [Probe(law, case, encode(traces[case])) for case in failing]
            probes += [Probe(law, case, None) for case in passing]
    return probes


def is_telling(known: Fingerprint) -> bool:
    """Raising or hanging on everything looks like any other crash."""
    return "pass" in known.outcome or any(
        probe.trace is None or not isinstance(decode(probe.trace), str) for probe in known.probes
    )


def diagnose(
    suite: Suite, invoke: Invoke, marks: Marks, fingerprints: Sequence[Fingerprint]
) -> Fingerprint | None:
    """The one mistake that fails the same properties, on the same cases, with the same results."""
    subject = suite.subject(invoke)
    traces: dict[tuple[int, int], Any] = {}

    def agreement(known: Fingerprint) -> float:
        agreed = []
        for probe in known.probes:
            if (key := (probe.law, probe.case)) not in traces:
                traces[key] = trace(suite, subject, *key)
            if (traces[key] is None) != (probe.trace is None):
                return 0.0
            if probe.trace is not None:
                agreed.append(alike(traces[key], decode(probe.trace)))
        return sum(agreed) / len(agreed) if agreed else 1.0

    candidates = [k for k in fingerprints if k.outcome == outcome(marks) and is_telling(k)]
    try:
        scores = [agreement(known) for known in candidates]
    except Stopped:
        return None
    best = max(scores, default=0.0)
    return candidates[scores.index(best)] if best >= AGREEMENT and scores.count(best) == 1 else None
