"""The building blocks of every assignment's cases."""

from typing import Any, Literal

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

Array = NDArray[Any]
Case = dict[str, Any]
Grain = Literal["whole", "quarters", "real"]


class Dice:
    """Draws one case's numbers, all of one grain, so that many cases can be worked by hand.

    Hypothesis chooses, and shrinks, the sizes, the grain and a seed. NumPy fills the arrays from
    that seed, which is many times faster than drawing each entry.
    """

    def __init__(self, draw: st.DrawFn, *grains: Grain) -> None:
        self.draw = draw
        self.grain: Grain = draw(st.sampled_from(grains or ("whole", "quarters", "real", "real")))
        self.rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))

    def size(self, least: int, most: int) -> int:
        """A length. With whole numbers it is among the three smallest."""
        return self.draw(
            st.integers(least, min(most, least + 2) if self.grain == "whole" else most)
        )

    def pick(self, *options: Any) -> Any:
        """One of the options; it shrinks towards the first."""
        return self.draw(st.sampled_from(options))

    def numbers(self, *shape: int, reach: int = 3) -> Array:
        """Floats between -reach and reach. Whole numbers and quarters give exact ties."""
        if self.grain == "real":
            return self.rng.uniform(-reach, reach, shape)
        parts = 1 if self.grain == "whole" else 4
        return self.rng.integers(-reach * parts, reach * parts + 1, shape) / parts

    def rotation(self, n: int) -> Array:
        """An orthogonal matrix; a signed permutation unless the grain is real."""
        if self.grain == "real":
            return np.asarray(np.linalg.qr(self.rng.normal(size=(n, n)))[0])
        return np.asarray(np.eye(n)[self.rng.permutation(n)] * self.rng.choice([-1, 1], n) + 0.0)
