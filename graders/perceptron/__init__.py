"""Perceptron learning: the rule, its start, Novikoff's bound and the noise experiment."""

from graders.perceptron.training import train  # isort: skip
from graders.perceptron.speed import start, novikoff  # isort: skip
from graders.perceptron.noise import runs, accuracy  # isort: skip
from propgrade.author import Question

__all__ = ["accuracy", "novikoff", "runs", "start", "train", "why_cycle", "why_eleven"]

why_eleven = Question(
    "why_eleven",
    points=2,
    answer="""(D/γ)² is the bound for w₀ = 0 only. This start points against u, with a = −10, and
each update gains only γ = 1 along u. Ten updates are spent in getting back to zero, where the
positive is still misclassified, and an eleventh ends training. The general bound, 21, allows for
that, so the theorem stands.""",
    rubric={
        "Says that (D/γ)² holds only for a start of zero, so the theorem stands.": 1,
        "Explains that the start points the wrong way, and each update gains only 1.": 1,
    },
)
why_cycle = Question(
    "why_cycle",
    points=2,
    answer="""The theorem needs a margin γ > 0. The negatives are opposite to each other, so w·x ≤ 0
holds for both only if w₁ = 0 exactly: every separator passes through them, and γ = 0. Updates
change w₁ by 1, so from 0.5 it jumps between 0.5 and −0.5 and never meets 0. With a bias input the
line may leave the origin. The line x₂ = 0.5 touches no sample, so there is a margin and the theorem
applies.""",
    rubric={
        "Names the missing margin: every separator passes through the negatives.": 1,
        "Explains that a bias lets the line leave the origin, which gives a margin.": 1,
    },
)
