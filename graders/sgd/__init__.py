"""ADALINE as gradient descent: in batches, by samples, and when to stop."""

from graders.sgd.batch import descend, evaluate
from graders.sgd.schedule import sample, stop
from graders.sgd.stochastic import sgd
from propgrade.author import Question

__all__ = ["descend", "evaluate", "sample", "sgd", "stop"]

why_q_falls = Question(
    "why_q_falls",
    points=2,
    answer="""Q starts as the sum of all N losses, but each step mixes in a single loss, so in the
long run it tracks their mean, which is N times smaller. The start is forgotten as (1 − λ)ᵗ, and
that alone makes Q fall by a factor of about 100 here while the weights stand still. Starting from
the mean loss, or ignoring the first few times 1/λ steps, would remove the illusion.""",
    rubric={
        "Explains that Q starts as a sum of losses but tracks their mean.": 1,
        "Gives a remedy, such as starting from the mean loss.": 1,
    },
)
why_patience = Question(
    "why_patience",
    points=2,
    answer="""A step changes the weights by η|r|‖x‖, and r is the residual of one sample only. A
sample that happens to fit makes a quiet step however bad the weights are for the others; several in
a row are much less likely unless most samples fit. But with constant η and data that no weights fit
exactly, the residuals never vanish and the weights keep jittering, so a tolerance below that
jitter, with enough patience, is practically never met. Hence the cap.""",
    rubric={
        "Explains that one sample that happens to fit makes a quiet step.": 1,
        "Explains that a constant step keeps the weights jittering above the tolerance.": 1,
    },
)
