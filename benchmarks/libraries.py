"""Times the reference beside padasip, mlxtend and scikit-learn, and prints a Markdown table.

Run it in the repository's root, with the `test` extra installed: python -m benchmarks.libraries

A ratio is the reference's CPU time over the library's, on one thread, so below 1 the reference is
faster. Its argument checks are included. Only time is compared; the tests compare results.
"""

# mypy: disable-error-code="import-untyped"

import time
import timeit
from collections.abc import Callable

import numpy as np
import padasip
from mlxtend import classifier, feature_extraction, feature_selection
from sklearn import decomposition, discriminant_analysis, dummy, linear_model
from threadpoolctl import threadpool_limits

from reference.adaline import wiener_weights, with_bias
from reference.arguments import Array
from reference.criteria import scatter_matrices
from reference.extraction import kl_transform, scatter_extraction
from reference.lms import lms
from reference.perceptron import train_perceptron
from reference.selection import exhaustive_search

Contest = dict[str, Callable[[], object]]  # the same job, by the name of who does it
LIBRARIES = ("padasip", "mlxtend", "scikit-learn")
FIXED = {"penalty": None, "fit_intercept": False, "shuffle": False, "tol": None}


def samples(N: int, n: int, classes: int = 2) -> tuple[Array, Array]:
    """Classes that overlap, so that no perceptron stops early."""
    labels = np.arange(N) % classes
    return np.random.default_rng(0).normal(size=(N, n)) + 0.1 * labels[:, None], labels


def one_lms_pass(N: int, n: int) -> Contest:
    (X, labels), eta = samples(N, n), 0.1 / n
    d = 2.0 * labels - 1
    regressor = linear_model.SGDRegressor(learning_rate="constant", eta0=eta, max_iter=1, **FIXED)
    return {
        "reference": lambda: lms(X, d, np.zeros(n), eta, N),
        "padasip": lambda: padasip.filters.FilterLMS(n, mu=eta, w="zeros").run(d, X),
        "mlxtend": lambda: classifier.Adaline(eta, epochs=1, minibatches=N).fit(X, labels),
        "scikit-learn": lambda: regressor.fit(X, d),
    }


def three_perceptron_passes(N: int, n: int) -> Contest:
    X, labels = samples(N, n)
    return {
        "reference": lambda: train_perceptron(X[labels == 1], X[labels == 0], np.zeros(n), 3),
        "mlxtend": lambda: classifier.Perceptron(eta=1, epochs=3).fit(X, labels),
        "scikit-learn": lambda: linear_model.Perceptron(max_iter=3, **FIXED).fit(X, labels),
    }


def wiener(N: int, n: int) -> Contest:
    X, labels = samples(N, n)
    inputs, d = with_bias(X), 2.0 * labels - 1
    return {
        "reference": lambda: wiener_weights(inputs, d),
        "mlxtend": lambda: classifier.Adaline(minibatches=None).fit(X, labels),
        "scikit-learn": lambda: linear_model.LinearRegression(fit_intercept=False).fit(inputs, d),
    }


def kl_projection(N: int, n: int) -> Contest:
    X, _ = samples(N, n)
    theirs = feature_extraction.PrincipalComponentAnalysis(2, solver="eigen")  # its SVD is N × N

    def project() -> object:
        A, _, mean = kl_transform(X, 2)
        return X @ A - mean @ A

    return {
        "reference": project,
        "padasip": lambda: padasip.preprocess.PCA(X, 2),
        "mlxtend": lambda: theirs.fit(X).transform(X),
        "scikit-learn": lambda: decomposition.PCA(2).fit_transform(X),
    }


def scatter_projection(N: int, n: int) -> Contest:
    X, labels = samples(N, n, classes=3)
    theirs = discriminant_analysis.LinearDiscriminantAnalysis(solver="eigen")
    return {
        "reference": lambda: X @ scatter_extraction(*scatter_matrices(X, labels), 2),
        "padasip": lambda: padasip.preprocess.LDA(X, labels, 2),
        "mlxtend": lambda: (
            feature_extraction.LinearDiscriminantAnalysis(2).fit(X, labels).transform(X)
        ),
        "scikit-learn": lambda: theirs.fit_transform(X, labels),
    }


def half_the_features(N: int, n: int) -> Contest:
    """Exhaustive selection by J1, the total variance."""
    (X, labels), m = samples(N, n), n // 2
    selector = feature_selection.ExhaustiveFeatureSelector(
        dummy.DummyClassifier(),
        min_features=m,
        max_features=m,
        print_progress=False,
        scoring=lambda _, columns, y: columns.var(axis=0).sum(),
        cv=0,
    )
    return {
        "reference": lambda: exhaustive_search(lambda s: X[:, s].var(axis=0).sum(), n, m),
        "mlxtend": lambda: selector.fit(X, labels),
    }


SIZES = ((100, 4), (20_000, 50))
TASKS = {
    "LMS, one pass": (one_lms_pass, SIZES),
    "perceptron, three passes": (three_perceptron_passes, SIZES),
    "Wiener weights": (wiener, SIZES),
    "K-L, two axes": (kl_projection, SIZES),
    "scatter extraction, two axes": (scatter_projection, SIZES),
    "exhaustive selection of n/2": (half_the_features, ((100, 4), (1000, 12))),
}


def cpu_seconds(job: Callable[[], object]) -> float:
    """The best of three rounds of at least 20 ms, after a call that warms up."""
    timer = timeit.Timer(job, timer=time.process_time)
    calls = 1 + int(0.02 / max(timer.timeit(1), 1e-4))
    return min(timer.repeat(3, calls)) / calls


def main() -> None:
    print("| task | N × n | reference (ms) |", " | ".join(f"÷ {name}" for name in LIBRARIES), "|")
    print("|---|---|" + "---:|" * (1 + len(LIBRARIES)))
    for task, (contest, sizes) in TASKS.items():
        for N, n in sizes:
            times = {name: cpu_seconds(job) for name, job in contest(N, n).items()}
            ours = times["reference"]
            ratios = [f"{ours / times[name]:.2f}" if name in times else "–" for name in LIBRARIES]
            print(f"| {task} | {N:,} × {n} | {1000 * ours:.3g} |", " | ".join(ratios), "|")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
