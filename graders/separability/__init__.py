"""Separability: threshold units, the linear programme, and naive Bayes as a perceptron."""

from graders.separability.units import outputs, absorb  # isort: skip
from graders.separability.hyperplane import separate  # isort: skip
from graders.separability.bayes import weights, fit  # isort: skip
from propgrade.author import Question

__all__ = ["absorb", "fit", "outputs", "separate", "weights", "why_bayes", "why_xor"]

why_xor = Question(
    "why_xor",
    points=2,
    answer="""The positives demand a₁ > θ and a₂ > θ, so a₁ + a₂ > 2θ. The negatives demand 0 ≤ θ
and a₁ + a₂ ≤ θ, so a₁ + a₂ ≤ 2θ: a contradiction. Equally good: (0.5, 0.5) is the midpoint of both
classes, and would have to lie on both sides. A search that gives up proves nothing, because the
separating lines may form a very thin set that it has not yet hit. An infeasible programme rules out
every a and θ at once.""",
    rubric={
        "Derives a contradiction from XOR's four inequalities, or from its shared midpoint.": 1,
        "Explains that a search can miss a line, while an infeasible programme rules out all.": 1,
    },
)
why_bayes = Question(
    "why_bayes",
    points=2,
    answer="""Both statements concern form: naive Bayes has a linear boundary, and some linear
boundary computes AND. Neither says that fitting finds that boundary. Naive Bayes estimates
probabilities and never looks at its errors. Smoothing pulls them to p = 2/3 and q = 2/5, so the
likelihood ratio at (1, 1) is only 25/9, which does not overcome the prior odds of 1/3: the
posterior odds are 25/27.""",
    rubric={
        "Sees that a linear form does not mean that fitting finds a separating line.": 1,
        "Notes that smoothing weakens the evidence of the features.": 0.5,
        "Notes that the prior favours the negative class.": 0.5,
    },
)
