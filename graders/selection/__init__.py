"""Feature selection: scoring a subset, three searches, and the fewest features that suffice."""

from graders.selection.fewest import fewest
from graders.selection.pruning import branch
from graders.selection.scores import score
from graders.selection.searches import exhaustive, individual
from propgrade.author import Question

exercises = (score, individual, exhaustive, branch, fewest)

why_useless_helps = Question(
    "why_useless_helps",
    points=2,
    answer="""Feature 2 says nothing about the class, but its noise has correlation 0.9 with that of
feature 1. Subtracting 0.9 times feature 2 from feature 1 keeps the gap of 2 between the means and
cuts the variance from 1 to 0.19, so J2 grows from 1 to 1/0.19 = 5.26. Individual selection is sure
to be optimal when the criterion is a sum of one term per feature: J1, or J2 with a diagonal Sw.""",
    rubric={
        "Explains that feature 2 reveals the noise in feature 1, which can then be removed.": 1,
        "Names criteria that are a sum of one term per feature.": 1,
    },
)
why_j4_misses = Question(
    "why_j4_misses",
    points=2,
    answer="""Pruning takes a node's score as an upper bound on every subset below it, which holds
only if deleting a feature never raises the criterion. J4 is a weighted mean of the single features'
ratios, so deleting a poor feature raises it: {1, 2} scores 0.75, but {2} below it scores 4. Once a
leaf with 1.333 is known, {1, 2} is pruned and the best leaf is never seen. J1, J2, J5 and negated
entropy are monotone, and so are safe; J3 is not.""",
    rubric={
        "Explains that deleting a feature can raise J4.": 1,
        "Names pruning as the step that is no longer justified.": 0.5,
        "Names a monotone criterion, such as J2.": 0.5,
    },
)
