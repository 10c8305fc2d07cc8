"""Neural principal components: Oja's rule and APEX."""

from graders.hebbian.rules import oja, update
from graders.hebbian.training import network, neuron
from propgrade.author import Question

__all__ = ["network", "neuron", "oja", "update"]

why_floor = Question(
    "why_floor",
    points=2,
    answer="""Only the mean update vanishes at the eigenvector. A single sample has a component
across w, so each update still kicks w by an amount proportional to η, and w jitters where the kicks
balance the pull back: the angle is of order √η. A smaller constant step lowers this floor but takes
longer to reach it. A schedule needs Ση = ∞, so that w can travel any distance and forget its start,
and steps that shrink; Ση² < ∞, which keeps the accumulated noise finite, is enough for that, though
not necessary. η = 2⁻ᵗ has a finite sum, so w freezes before it arrives.""",
    rubric={
        "Explains that single samples keep kicking w, though the mean update is zero.": 0.75,
        "Says that a smaller step ends nearer, but takes longer.": 0.5,
        "Sees that steps with a finite sum freeze w before it arrives.": 0.75,
    },
)
why_lateral = Question(
    "why_lateral",
    points=2,
    answer="""Without it the neuron follows Oja's rule and finds u₁ again. While y is correlated
with an earlier output z, the anti-Hebbian term −γyz drives a to cancel that part of y, so the
earlier direction earns no Hebbian growth, and the decay −βy²w removes it from w. Once w is the next
eigenvector, E[yz] = wᵀRu₁ = 0 with no help, and only the decay −γy²a is left, which takes a to
zero.""",
    rubric={
        "Says that the neuron would find u₁ again.": 0.5,
        "Explains that the lateral weight cancels the earlier component of the output.": 0.75,
        "Explains that it fades once the two outputs are uncorrelated.": 0.75,
    },
)
