"""Grades the LMS rule, its ingredients, and the experiments made with it."""

from graders.lms.experiments import curve, memory, path
from graders.lms.ingredients import gradient, initialise
from graders.lms.rule import train
from propgrade.author import Question

__all__ = [
    "curve",
    "gradient",
    "initialise",
    "memory",
    "path",
    "train",
    "why_patience",
    "why_restless",
]

why_restless = Question(
    "why_restless",
    points=2,
    answer="No weights fit AND exactly: at the Wiener weights every sample still has an error of "
    "±0.5. Only the mean of the gradients is zero there, and LMS follows one at a time, so each "
    "step moves w by η|e|‖x‖. The weights end in a cycle around the Wiener solution, of a size "
    "proportional to η. A smaller or decreasing η brings them closer.",
)
why_patience = Question(
    "why_patience",
    points=2,
    answer="The start w = 0 happens to predict the first target, 0, exactly, and that one error "
    "says nothing about the others. The weight rule stops too, since Δw = ηex is zero when e is. "
    "A patience of N demands a hit on every sample in turn.",
)
