"""Spares a student's process from drawing a figure that the build has already drawn."""

from propgrade.confine.codec import Garbled, decode
from propgrade.confine.sandbox import Sandbox
from propgrade.course.plan import Drawing
from propgrade.judge.diagnosis import alike
from propgrade.kit.trial import Stopped

ROUNDING = 1e-10  # of a result's largest magnitude


def would_draw(sandbox: Sandbox, drawing: Drawing) -> bool:
    """Makes the cell's calls, for as long as each has the result that the figure was drawn from."""
    try:
        return all(
            (reply := sandbox.ask(request)) == known
            or alike(decode(reply), decode(known), ROUNDING)
            for request, known in drawing.calls
        )
    except (Stopped, Garbled):
        return False
