"""The wines with a third held out, on which selection and extraction are tested."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from assignments.support.datasets import hold_out, load_wine


def training_scatter() -> tuple[NDArray[Any], NDArray[Any]]:
    """(Sw, Sb) of the 120 wines that are not held out, in the measurements' own units."""
    Sw = np.zeros((13, 13))
    rows, columns = np.triu_indices(13)
    Sw[rows, columns] = Sw[columns, rows] = np.array(_TRAINING_WITHIN.split(), dtype=float)
    return Sw, np.cov(hold_out(*load_wine())[0].T, bias=True) - Sw


def held_out_errors(A: NDArray[Any]) -> int:
    """How many of the 58 held-out wines are misclassified by the features y = Aᵀx.

    Each goes to the nearest class mean of the other wines, in within-class standard deviations.
    """
    X, labels, X_held, labels_held = hold_out(*load_wine())
    means = np.array([X[labels == label].mean(axis=0) for label in range(3)])
    gaps = (X_held[:, None] - means) @ A
    distances = np.sum(gaps @ np.linalg.inv(A.T @ training_scatter()[0] @ A) * gaps, axis=2)
    return int(np.sum(distances.argmin(axis=1) != labels_held))


# The upper triangle of Sw, row by row. Code to compute it would give away an exercise.
_TRAINING_WITHIN = """
0.251325134 0.0107450885 -0.00793413021 -0.0593944618 -0.405023958 0.0290944497 0.0456607865
0.000704434028 0.018576309 0.274972556 0.00513335417 0.00763018056 14.3165773 1.00956099
0.0187135469 0.474965573 -1.17607188 -0.0347657135 -0.0315794115 0.0121953854 0.00851142708
-0.297076083 -0.0431705625 0.0520892917 -43.6403203 0.0540047448 0.410280677 0.276605208
0.00640058854 0.00596074479 0.00548236458 -0.00653992708 -0.01484775 0.00251902083 0.00478429167
-5.54130469 7.32103003 -2.30230208 0.0180965451 0.0473925521 0.0504881597 0.0591089931 -0.0281822222
-0.0223995833 0.170699444 -67.3866059 192.665833 -0.050028125 -0.467184375 -0.331204167 1.74365
1.4222625 0.0574395833 -0.595204167 465.166146 0.188938363 0.152484839 -0.00842057986 0.0806433785
0.204790153 -0.00228314583 0.0468477361 10.1300269 0.240011505 -0.0165923854 0.118613135 0.287011542
-0.00415173958 0.0465565208 2.5420026 0.0117720972 -0.00854581944 -0.00961926389 0.000914416667
-0.00798755556 -0.508949653 0.247872306 0.238305319 -0.0055250625 0.0317501528 11.5316233 2.41797797
-0.0335532083 -0.0666075278 87.5720903 0.0224072604 -0.0055675625 4.84324479 0.149912931 -14.3719826
30651.4048
"""
