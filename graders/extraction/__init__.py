"""Linear extraction and the Karhunen–Loève transform."""

from graders.extraction.karhunen_loeve import compress, transform
from graders.extraction.scatter import extract, score
from propgrade.author import Question

__all__ = ["compress", "extract", "score", "transform"]

why_centre = Question(
    "why_centre",
    points=2,
    answer="""Without centring the kept line must pass through the origin, and R is the covariance
plus the outer product of the mean with itself. The shift adds 200 along (1, −1), so that direction
has eigenvalue 200.4 and is kept. Its coefficient is nearly the same for every sample: it is spent
on the mean. The direction (1, 1), in which the samples differ, is dropped, and its eigenvalue 50.4
is the error. Centring stores the mean once, so the line moves with the data. The original example
has mean zero, where the two matrices are equal.""",
    rubric={
        "Sees that the one coefficient is spent on the mean, along (1, −1).": 1,
        "Notes that the unmoved points have mean zero, so centring changes nothing.": 1,
    },
)
why_useless = Question(
    "why_useless",
    points=2,
    answer="""K-L never sees the labels. It ranks directions by the total covariance
Sw + Sb = diag(9, 2), and keeps x₁, which does give the least reconstruction error, 2 against 9. But
all of the variance along x₁ lies within the classes, whose means agree there, so J2 = 0. The
theorem is about reconstruction, not separation. If x₂ is multiplied by 10, the covariance becomes
diag(9, 200) and K-L switches to x₂. Scatter extraction keeps x₂ with J2 = 1 as before, since Sb and
Sw are scaled alike.""",
    rubric={
        "Explains that K-L is optimal for rebuilding, and never sees the labels.": 1,
        "Predicts that K-L switches to x₂ in the new units.": 0.5,
        "Predicts that scatter extraction still keeps x₂.": 0.5,
    },
)
