"""Grades the LMS rule, its ingredients, and the experiments made with it."""

from graders.lms.experiments import curve, memory, path
from graders.lms.ingredients import gradient, initialise
from graders.lms.noise import cancel
from graders.lms.rule import train
from propgrade.author import Question

__all__ = ["cancel", "curve", "gradient", "initialise", "memory", "path", "train"]

why_restless = Question(
    "why_restless",
    points=2,
    answer="""No weights fit AND exactly: at the Wiener weights every sample still has an error of
±0.5. Only the mean of the gradients is zero there, and LMS follows one at a time, so each step
moves w by η|e|‖x‖. The weights end in a cycle around the Wiener solution, of a size proportional to
η. A smaller or decreasing η brings them closer.""",
    rubric={
        "Explains that only the mean gradient is zero, while LMS follows single samples.": 1,
        "Proposes a smaller or decreasing step.": 1,
    },
)
why_patience = Question(
    "why_patience",
    points=2,
    answer="""The start w = 0 happens to predict the first target, 0, exactly, and that one error
says nothing about the others. The weight rule stops too, since Δw = ηex is zero when e is. A
patience of N demands a hit on every sample in turn.""",
    rubric={
        "Sees that the start happens to fit the first sample.": 1,
        "Shows that the weight rule would stop too.": 0.5,
        "Chooses a patience of a whole pass, N.": 0.5,
    },
)
