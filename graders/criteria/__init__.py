"""Separability criteria: scatter matrices, the distance criteria J1 to J5, and entropy."""

from graders.criteria.distance import criteria
from graders.criteria.entropy import criterion, entropy
from graders.criteria.scatter import pairwise, scatter
from propgrade.author import Question

exercises = (scatter, pairwise, criteria, entropy, criterion)

why_blind = Question(
    "why_blind",
    points=2,
    answer="""With the default priors Sw + Sb is the covariance of all the samples, which does not
involve the labels, so J1 measures spread and not separation. The two rings have the same mean, so
Sb = 0, J2 = 0 and J5 = 1, although a circle separates them perfectly: these criteria see only
differences between class means. All three break requirement 1, to follow the error. Requirement 2
fails too: J1 is not zero for identical classes, and J2 is zero for classes that differ.""",
    rubric={
        "Explains that J1 is the total spread, which ignores the labels.": 0.75,
        "Sees that the rings have the same mean, so that Sb = 0.": 0.75,
        "Names a requirement that fails: following the error, or acting like a metric.": 0.5,
    },
)
why_not_error = Question(
    "why_not_error",
    points=2,
    answer="""The error, 1 − max p, depends on the largest posterior alone, while entropy also
depends on how the rest is spread. (0.6, 0.2, 0.2) has the larger maximum, but spreads the rest over
two classes, which adds entropy. With two classes the largest posterior fixes the other one, and
both the error and the entropy fall as it grows, so the two orders agree.""",
    rubric={
        "Explains that the error uses only the largest posterior, and entropy all of them.": 1,
        "Explains that with two classes the largest posterior fixes the other.": 1,
    },
)
