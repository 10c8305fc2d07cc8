"""Step size and stability. No property simulates: every mean is an exact, finite sum."""

from graders.stability.bounds import bounds, correlation
from graders.stability.gaussian import curve, limit
from graders.stability.update import deviation, step
from propgrade.author import Question

__all__ = ["bounds", "correlation", "curve", "deviation", "limit", "step"]

why_same_R = Question(
    "why_same_R",
    points=2,
    answer="""The mean of v evolves by I − ηR, so it depends on R alone. Its square does not: one
step changes ‖v‖² by −η(2 − η‖x‖²)(v·x)², whose mean involves fourth moments of x. On ±1 inputs ‖x‖²
always equals tr R, so the change has the sign of η − 2/tr R. Gaussian inputs are sometimes much
longer than average; those overshoot, and they also have the largest (v·x)², so they outweigh the
many short inputs that help.""",
    rubric={
        "Explains that long Gaussian inputs overshoot, or that fourth moments matter.": 1,
        "Explains that ±1 inputs all have ‖x‖² = tr R, which makes the bound exact.": 1,
    },
)
why_simulation_misleads = Question(
    "why_simulation_misleads",
    points=2,
    answer="""Each step multiplies ‖v‖² by a random factor. The mean of such a product is carried by
very rare runs that meet many long inputs, and a few runs almost never include one, so their average
falls short of the true mean. A typical run follows the mean of the factor's logarithm, which can be
negative while the factor's mean exceeds 1. So runs that converge do not show mean-square stability;
the exact recursion, or η < η*, does.""",
    rubric={
        "Explains that very rare, huge runs carry the mean.": 1,
        "Concludes that runs that converge do not show mean-square stability.": 1,
    },
)
