"""K-L compression and scatter extraction, for the lecture room."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from assignments.support.datasets import load_digits, load_wine
from assignments.support.extraction import example_points, parallel_classes, wine_scatter
from assignments.support.plots.canvas import panels
from assignments.support.plots.extraction import (
    plot_directions,
    plot_errors,
    plot_features,
    plot_projection,
)
from propgrade.demo import Slide
from reference.extraction import (
    extracted_j2,
    kl_compress,
    kl_errors,
    kl_transform,
    projection_error,
    scatter_extraction,
)


def demo(
    m: Annotated[int, "the coefficients kept of each digit, 1 to 64"] = 8,
    shift: Annotated[float, "how far the points are moved"] = 10.0,
    seed: Annotated[int, "for the random data"] = 0,
) -> Iterator[Slide]:
    """K-L's least error, and the axis that it keeps beside the one that separates."""
    yield projection(shift)
    yield error_against_m(m, seed)
    yield two_axes(seed)
    yield wines()


def projection(shift: float) -> Slide:
    X = example_points()
    Y, restored, error = kl_compress(X, 1)
    print(f"Ten points: eigenvalues {kl_transform(X, 1)[1].round(4)}, error {error:.4g}")
    print(f"  projections × √2: {(Y[:, 0] * np.sqrt(2)).round(4)}")
    figure, (left, right) = panels(2, 6, 5.4)
    plot_projection(left, X, restored, f"Ten points: error {error:.4g}")
    moved = X + np.array([shift, -shift])
    _, restored, error = kl_compress(moved, 1, center=False)
    title = f"Moved by ({shift:g}, {-shift:g}), not centred: error {error:.4g}"
    print(f"  {title}")
    plot_projection(right, moved, restored, title.replace(", not", ",\nnot"))
    return Slide("projection", figure)


def error_against_m(m: int, seed: int) -> Slide:
    X, labels = load_digits()
    _, _, error = kl_compress(X, m)
    least = kl_errors(X)
    print(f"Digits, m = {m} of 64: error {error:.2f}; dropped eigenvalues {least[m]:.2f}")
    random = np.random.default_rng(seed).normal(size=(64, 64))
    pixels = np.eye(64)[:, np.argsort(-X.var(axis=0))]
    errors = {
        "K-L: the dropped eigenvalues": least[1:].tolist(),
        "the m most variable pixels": [projection_error(X, pixels[:, :k]) for k in range(1, 65)],
        "m random directions": [projection_error(X, random[:, :k]) for k in range(1, 65)],
    }
    figure, (left, right) = panels(2, 6, 5.4)
    plot_errors(left, errors, "Handwritten digits, 8×8 pixels")
    shown = [np.flatnonzero(labels == digit)[0] for digit in range(6)]
    rows = {f"m = {k}": kl_compress(X, k)[1] for k in sorted({2, 4, 16, 32, m})} | {"original": X}
    sheet = np.block([[np.pad(x.reshape(8, 8), 1) for x in row[shown]] for row in rows.values()])
    right.imshow(sheet, cmap="gray_r", vmin=0, vmax=16)
    right.set_xticks([])
    right.set_yticks(np.arange(len(rows)) * 10 + 4.5, list(rows))
    right.set_title("Restored from m coefficients", fontsize=11)
    return Slide("error-against-m", figure)


def two_axes(seed: int) -> Slide:
    X, Sw, Sb = parallel_classes(seed)
    directions = {}
    for name, A in {"K-L": kl_transform(X, 1)[0], "scatter": scatter_extraction(Sw, Sb, 1)}.items():
        label = f"{name}: error {projection_error(X, A):.3g}, J2 = {extracted_j2(Sw, Sb, A):.2f}"
        print(f"Parallel classes, {label}")
        directions[label] = A
    figure, (ax,) = panels(1, 9, 6)
    classes = {"class 0": X[:60], "class 1": X[60:]}
    plot_directions(ax, classes, directions, title="K-L keeps the axis that does not separate")
    return Slide("kl-and-scatter-axes", figure)


def wines() -> Slide:
    (X, labels), (Sw, Sb) = load_wine(), wine_scatter()
    methods = {"K-L": kl_transform(X, 2)[0], "scatter extraction": scatter_extraction(Sw, Sb, 2)}
    figure, axes = panels(2, 6, 5.4)
    for ax, (name, A) in zip(axes, methods.items()):
        title = f"Wine by {name}: J2 = {extracted_j2(Sw, Sb, A):.2f}"
        print(title)
        plot_features(ax, X @ A, labels, title, "cultivar")
    return Slide("wine", figure)
