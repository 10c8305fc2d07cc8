"""Pictures of digits."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from assignments.support.plots.canvas import Array


def plot_digits(ax: Axes, X: Array, captions: Sequence[str], title: str = "") -> None:
    """Rows of 64 pixels as 8 × 8 pictures, side by side. Several in a row are stacked."""
    framed = np.pad(np.reshape(X, (len(X), -1, 8, 8)), ((0, 0), (0, 0), (1, 1), (1, 1)))
    ax.imshow(
        np.hstack([np.vstack(list(column)) for column in framed]), cmap="gray_r", vmin=0, vmax=16
    )
    ax.set_xticks(10 * np.arange(len(X)) + 4.5, captions)
    ax.set(yticks=[], title=title)
    ax.tick_params(length=0)
