"""Draws each of a lesson's figures once for all students whose functions give the same results.

A picture from a student's process could show anything, so no other student may get it. Those that
are kept come from a studio: a process that runs the lesson's own cell, and no student's code.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from propgrade.confine.codec import Garbled, decode
from propgrade.confine.peer import BODY, CALL, KIND, REPLY
from propgrade.confine.sandbox import Sandbox
from propgrade.course.plan import Drawing, Plan, PlanCell
from propgrade.judge.session import Session
from propgrade.kit.trial import Stopped

ROUNDING, NOISE = 1e-9, 1e-13  # relative and absolute differences that no figure shows
MOST_MESSAGES = 1000  # more take longer to cross the boundary than a figure takes to draw
MOST_BYTES = 2 * 2**20  # in one cell's messages
MOST_DRAWINGS = 32  # kept for one cell


class Gallery:
    """One assignment's drawings: the build's, and those made since."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.kept = {cell: [drawing] for cell, drawing in plan.drawings.items()}

    def drawing(self, cell: PlanCell, session: Session) -> Drawing | None:
        """What the cell shows, unless it must run in the student's process. Raises Stopped."""
        if not (kept := self.kept.get(cell.id)):
            return None
        (student := session.alive()).meter.allow(self.plan.figure_seconds, 2)
        if known := retraced(student, kept):
            return known
        if (new := draw(self.plan, cell, session.alive())) and len(kept) < MOST_DRAWINGS:
            kept.append(new)
        return new


def draw(plan: Plan, cell: PlanCell, student: Sandbox) -> Drawing | None:
    """Runs the cell in a studio. None after any trouble, which only a real run can explain."""
    messages, size = list[bytes](), 0

    def overhear(message: bytes) -> None:
        nonlocal size
        messages.append(message)
        if len(messages) > MOST_MESSAGES or (size := size + len(message)) > MOST_BYTES:
            raise Stopped("It says too much to be remembered.")

    def relay(name: str, /, *args: Any, **kwargs: Any) -> Any:
        result, changed = student.call(name, args, kwargs)
        if changed:
            raise RuntimeError("a change to an argument does not cross the boundary")
        return result

    with Sandbox(student.nursery, {plan.support_file: plan.support.encode()}) as studio:
        studio.run_cell(plan.setup.source, plan.limits.cell_seconds)
        for name in plan.exercises:
            studio.command("define", name, partial(relay, name))
        student.meter.allow(plan.figure_seconds, 2)
        student.peer.exported.clear()  # so that a callback has the same handle in every drawing
        student.peer.overhear = overhear
        run = studio.run_cell(cell.source, plan.figure_seconds)
        student.peer.overhear = None
    if run.stopped or "error" in dict(run.outputs):
        return None
    return Drawing(list(zip(messages[::2], messages[1::2])), run.outputs)


def retraced(student: Sandbox, drawings: list[Drawing]) -> Drawing | None:
    """Makes the cell's calls, for as long as the answers are those behind some drawing."""
    step = open_calls = 0
    while drawings and step < len(drawings[0].exchanges):
        message = drawings[0].exchanges[step][0]
        answer = student.exchange(message)
        open_calls += (message[KIND] == CALL) - (answer[KIND] == REPLY)
        agreed = {known for known in {d.answer(step) for d in drawings} if agree(answer, known)}
        drawings = [d for d in drawings if d.answer(step) in agreed]
        step += 1
    if open_calls:  # it is still waiting for a callback's result
        student.close()
    return drawings[0] if drawings else None


def agree(message: bytes, known: bytes) -> bool:
    if message == known:
        return True
    if len(message) != len(known):  # rounding changes no length, so a flood is never decoded
        return False
    try:
        values = decode(message[BODY]), decode(known[BODY])
    except Garbled:
        return False
    return message[KIND] == known[KIND] and is_same(*values)


def is_same(value: Any, known: Any) -> bool:
    """But for rounding. Types count too, since a cell may print them or fail on them."""
    if type(value) is not type(known):
        return False
    if isinstance(known, list | tuple):
        return len(value) == len(known) and all(map(is_same, value, known))
    if isinstance(known, dict):
        return is_same(list(value.items()), list(known.items()))
    if isinstance(known, float):
        return math.isclose(value, known, rel_tol=ROUNDING, abs_tol=NOISE)
    if not isinstance(known, np.ndarray):
        return bool(value == known)
    if (value.shape, value.dtype) != (known.shape, known.dtype):
        return False
    if known.dtype.kind != "f" or not np.isfinite(known).all():
        return bool(value.tobytes() == known.tobytes())
    with np.errstate(all="ignore"):
        return bool((np.abs(value - known) <= ROUNDING * np.abs(known) + NOISE).all())
