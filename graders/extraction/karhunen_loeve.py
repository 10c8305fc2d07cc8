"""The K-L transform, and compression by it."""

from typing import Any

import numpy as np

from assignments.support import extraction as public
from graders.extraction import cases
from propgrade.author import Array, Exercise, Subject, expect_close, laws, show
from reference import extraction as reference
from reference.extraction import kl_transform

READY_MADE = {
    "a ready-made PCA, such as scikit-learn's": [
        "sklearn",
        "mlxtend",
        "statsmodels",
        "cv2.PCA*",
        "torch.pca_*",
    ]
}


def axes_without_signs(result: Any, X: Array, m: int, center: bool = True) -> Any:
    A, eigenvalues, mean = result
    Y = (X - X.mean(axis=0) * center) @ A
    return np.abs(A.T @ A), np.abs(Y.T @ Y) / (np.var(X) or 1), eigenvalues / (np.var(X) or 1), mean


transform = Exercise(
    reference.kl_transform,
    returns="A: float[X.shape[1], m], eigenvalues: float[X.shape[1]], mean: float[X.shape[1]]",
    forbid=READY_MADE,
    essence=axes_without_signs,
    picture="graders.extraction.pictures.draw_axis",
)

transform.public(public.transforms_the_example, points=0.5)
transform.public(public.diagonalises, points=1.5, given=cases.clouds())


@transform.law(points=3, given=cases.clouds(), examples=cases.ORDINARY)
def spans_the_leading_axes(
    transform: Subject, X: Array, m: int, origin: Array, nearest: Array
) -> None:
    """Projecting on the columns of A keeps the m directions of greatest variance."""
    A, _, _ = transform(X, m, center=True)
    what = "Projected on A, the centred samples"
    expect_close((X - origin) @ A @ A.T, nearest - origin, what, tolerance=1e-4)


@transform.law(points=1, given=cases.clouds(), examples=cases.ORDINARY)
def has_the_least_error(transform: Subject, X: Array, m: int, spectrum: Array) -> None:
    """No rank-m projection has less mean-square error: it is the sum of the dropped eigenvalues."""
    A, eigenvalues, mean = transform(X, m)
    error = np.sum((X - mean - (X - mean) @ A @ A.T) ** 2) / len(X)
    least, tolerance = spectrum[m:].sum(), 1e-9 * spectrum[0]
    assert error <= least + tolerance, (
        f"Compressing with this A and mean has error {show(error)}, but the best rank-{m}"
        f" projection has {show(least)}."
    )
    assert abs(eigenvalues[m:].sum() - error) <= tolerance, (
        f"The error is {show(error)}, but the dropped eigenvalues add up to"
        f" {show(eigenvalues[m:].sum())}."
    )


transform.public(public.works_without_centring, points=1, given=cases.clouds(center=False))

FEW = [cases.samples(cases.WIDE, 1), cases.samples(cases.WIDE, 5)]
laws.passes(transform, 1, cases.flat_clouds(), examples=FEW, check=public.diagonalises).named(
    "allows_equal_eigenvalues",
    "The axes are still orthonormal eigenvectors when eigenvalues repeat, or when N < n.",
)


@transform.law(
    points=0.5, examples=[*cases.RESCALED, cases.samples(cases.SMALL + 1e8, 1), cases.ONE_FEATURE]
)
def handles_extremes(
    transform: Subject, X: Array, m: int, origin: Array, moments: Array, spectrum: Array
) -> None:
    """It works for a single feature, for tiny and huge samples, and far from the origin."""
    public.expect_eigenvectors(transform(X, m), origin, moments, spectrum, tolerance=1e-6)


laws.passes(transform, 0.5, examples=cases.WHOLE, check=public.diagonalises, unchanged=True).named(
    "takes_integers_and_changes_nothing", "X may hold integers, and is left unchanged."
)

DESCEND = "eigenvalues, vectors = eigenvalues[::-1], vectors[:, ::-1]"

transform.mistake_table("""
    ascending order (worth 0.5): eigenvalues, vectors = eigenvalues[::-1], vectors[:, ::-1] -> pass
        You keep the axes with the smallest eigenvalues. The largest should come first.
    axes left ascending: eigenvalues, vectors = eigenvalues[::-1], vectors[:, ::-1]
        -> eigenvalues = eigenvalues[::-1]
        You sort the eigenvalues, but not their eigenvectors.
        Each eigenvector should move with its eigenvalue.
    kept axes ascending: vectors[:, :m] -> vectors[:, :m][:, ::-1]
        You keep the right axes, but put the leading one last. It should come first.
    flipped both ways: vectors[:, ::-1] -> np.flip(vectors)
        You also reverse the entries within each eigenvector, which spoils it.
        Only the eigenvectors should change places.
    rows for columns: vectors[:, ::-1] -> vectors[::-1].T
        You read the eigenvectors from the rows. An eigensolver returns them as columns.
    rows reversed: vectors[:, ::-1] -> vectors[::-1]
        You reverse the rows of the eigenvector matrix, which reorders the features.
        The eigenvectors are its columns.
    divisor N − 1: / len(X) -> / max(len(X) - 1, 1)
        You divide by N − 1. Moments in this course divide by N.
    no divisor: centred.T @ centred / len(X) -> centred.T @ centred
        You add up over the samples. The second moments should be averages.
    missing centring: centred = X - mean -> centred = X * 1.0
        You return the mean, but take the moments about the origin.
        They should be taken about the mean.
    always centres (minor): X.mean(axis=0) if center else np.zeros(X.shape[1]) -> X.mean(axis=0)
        You centre the samples even with center=False.
        The moments should then be taken about the origin, and the mean returned is zero.
    mean returned without centring (minor): eigenvalues, mean -> eigenvalues, X.mean(axis=0)
        You return the samples' mean even with center=False.
        Nothing is subtracted then, so it should be zero.
    centres afterwards (minor):
        centred.T @ centred / len(X) -> X.T @ X / len(X) - np.outer(mean, mean)
        You subtract the mean's square from large moments, which cancels their digits.
        Centre the samples first.
""")
transform.mistake(
    "general eigensolver",
    "You use a general eigensolver. "
    "Only a solver for symmetric matrices keeps the axes orthogonal when eigenvalues repeat.",
    {
        "linalg.eigh": "linalg.eig",
        DESCEND: "order = np.argsort(-eigenvalues.real)\n"
        "    eigenvalues, vectors = eigenvalues[order].real, vectors[:, order].real",
    },
    minor=True,
)
transform.mistake(
    "centres in place",
    "You subtract the mean in place, which changes the caller's samples. Work on a copy.",
    {"centred = X - mean": "centred = np.asarray(X, dtype=float)\n    centred -= mean"},
    minor=True,
)

transform.variation(
    "opposite signs, as lists",
    {"vectors[:, :m], eigenvalues,": "(-vectors[:, :m]).tolist(), list(eigenvalues),"},
)


@transform.variation("singular values")
def by_singular_values(X: Array, m: int, center: bool = True) -> tuple[Array, Array, Array]:
    N, n = X.shape
    origin = np.average(X, axis=0) * bool(center)
    _, singular, rows = np.linalg.svd((X - origin) / np.sqrt(N))
    return rows[:m].T, np.pad(singular**2, (0, n - len(singular))), origin


@transform.variation("plain loops")
def with_loops(X: Array, m: int, center: bool = True) -> list[Any]:
    rows, n = X.tolist(), X.shape[1]
    mean = [sum(row[j] for row in rows) / len(rows) if center else 0 for j in range(n)]
    moments = [[0.0] * n for _ in range(n)]
    for row in rows:
        for i in range(n):
            for j in range(n):
                moments[i][j] += (row[i] - mean[i]) * (row[j] - mean[j]) / len(rows)
    values, vectors = np.linalg.eigh(moments, UPLO="U")
    order = sorted(range(n), key=lambda k: -values[k])
    A = [[vectors[i][k] for k in order[:m]] for i in range(n)]
    return [A, [max(values[k], 0) for k in order], mean]


def coefficients_without_signs(result: Any, X: Array, m: int, center: bool = True) -> Any:
    Y, restored, error = result
    size = np.std(X) or 1
    return np.abs(Y) / size, restored / size, error / size**2


compress = Exercise(
    reference.kl_compress,
    returns="Y: float[len(X), m], restored: float[len(X), X.shape[1]], error: float",
    builds_on=[transform],
    forbid=READY_MADE,
    essence=coefficients_without_signs,
    picture="graders.extraction.pictures.draw_restored",
)

compress.public(public.compresses_the_example, points=0.5)
compress.public(
    public.loses_the_dropped_eigenvalues, points=2, given=cases.clouds(), examples=cases.ORDINARY
)
compress.public(
    public.restores_the_nearest_points, points=2.5, given=cases.clouds(), examples=cases.ORDINARY
)


@compress.law(points=1, given=cases.clouds(center=False), examples=cases.UNCENTRED)
def compresses_without_centring(
    compress: Subject, X: Array, m: int, spectrum: Array, coefficients: Array, nearest: Array
) -> None:
    """With center=False the samples are projected on axes through the origin."""
    result = compress(X, m, center=False)
    public.expect_compression(result, coefficients, nearest)
    expect_close(result[2], spectrum[m:].sum(), "The error", scale=spectrum[0])


@compress.law(
    points=0.5,
    examples=[*cases.RESCALED, *(cases.samples(cases.WIDE, m) for m in (1, 3)), cases.ONE_FEATURE],
)
def compresses_any_cloud(
    compress: Subject, X: Array, m: int, spectrum: Array, coefficients: Array, nearest: Array
) -> None:
    """It works for one feature, for tiny and huge samples, and for fewer samples than features."""
    result = compress(X, m)
    public.expect_compression(result, coefficients, nearest)
    expect_close(result[2], spectrum[m:].sum(), "The error", scale=spectrum[0])


laws.passes(
    compress, 0.5, examples=cases.WHOLE, check=public.restores_the_nearest_points, unchanged=True
).named("compresses_integers_and_changes_nothing", "X may hold integers, and is left unchanged.")

ERROR = "np.sum((X - restored) ** 2) / len(X)"

compress.mistake_table("""
    mean not restored: mean + Y @ A.T -> Y @ A.T
        You do not add the mean back.
        It was taken off before projecting, so the restored samples need it.
    mean not removed: (X - mean) @ A -> X @ A
        You add the mean when restoring, but never take it off.
        It should come off before projecting.
    mean unused (worth 0.5): (X - mean) @ A -> X @ A
        mean + Y @ A.T -> Y @ A.T
        You measure the coefficients from the origin.
        The axes pass through the mean, so they should be measured from there.
    error per entry: np.sum((X - restored) ** 2) / len(X) -> np.mean((X - restored) ** 2)
        You average the error over the features too.
        It should be a whole squared distance per sample.
    summed error: np.sum((X - restored) ** 2) / len(X) -> np.sum((X - restored) ** 2)
        You add up the error over the samples. It should be their average.
    error per feature: ** 2) / len(X) -> ** 2) / X.shape[1]
        You average the squared errors over the features.
        They should be added over the features and averaged over the samples.
    coefficients ascending: return Y, -> return Y[:, ::-1],
        You put the leading axis's coefficients last. They should be the first column of Y.
    unsquared error:
        np.sum((X - restored) ** 2) / len(X) -> np.linalg.norm(X - restored, axis=1).mean()
        You average the distances. The error averages their squares.
    center ignored (minor): kl_transform(X, m, center) -> kl_transform(X, m)
        You centre the samples even when center is false. They should then be left as they are.
""")

compress.variation(
    "error from the eigenvalues",
    {"A, _, mean": "A, eigenvalues, mean", ERROR: "sum(eigenvalues[m:])"},
)


@compress.variation("plain loops")
def one_sample_at_a_time(X: Array, m: int, center: bool = True) -> tuple[Any, Any, float]:
    axes, _, mean = kl_transform(X, m, center=center)
    A, n = np.asarray(axes).tolist(), X.shape[1]
    codes, copies, total = [], [], 0.0
    for x in X.tolist():
        code = [sum((x[j] - mean[j]) * A[j][k] for j in range(n)) for k in range(m)]
        copy = [mean[j] + sum(code[k] * A[j][k] for k in range(m)) for j in range(n)]
        total += sum((u - v) ** 2 for u, v in zip(x, copy))
        codes.append(code)
        copies.append(copy)
    return codes, copies, total / len(X)


@compress.variation("truncated singular values")
def by_truncation(X: Array, m: int, center: bool = True) -> tuple[Array, Array, float]:
    origin = X.mean(axis=0) if center else 0.0
    _, singular, rows = np.linalg.svd(X - origin)
    codes = -(X - origin) @ rows[:m].T
    return codes, origin - codes @ rows[:m], (singular[m:] ** 2).sum() / len(X)
