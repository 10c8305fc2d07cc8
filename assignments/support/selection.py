"""Feature selection: the lesson's data, and the checks that students run."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from propgrade.kit import Callback, Subject, expect_close, show

Array = NDArray[Any]
Criterion = Callable[[Sequence[int]], float]

MOST_CALLS = 6435  # half of the 12,870 ways to choose 8 of 16


def three_features() -> tuple[Array, Array]:
    """(Sw, Sb) of two equally likely classes. Features 1 and 2 share most of their noise."""
    gap = np.array([3.0, 2, 0])
    return np.array([[1, 0, 0], [0, 1, 0.9], [0, 0.9, 1]]), np.outer(gap, gap) / 4


def wine_scatter() -> tuple[Array, Array]:
    """(Sw, Sb) of the wine data, after scaling each feature to variance 1."""
    Sw, Sb = np.zeros((2, 13, 13))
    rows, columns = np.tril_indices(13)
    for S, entries in zip((Sw, Sb), np.array(_WINE_SCATTER.split(), dtype=float).reshape(2, -1)):
        S[rows, columns] = S[columns, rows] = entries
    return Sw, Sb


def watch(
    search: Callable[[Criterion, int, int], Any], criterion: Criterion, n: int, m: int
) -> tuple[tuple[int, ...], float, list[tuple[tuple[int, ...], float]]]:
    """Runs a search. Returns its subset, its score, and each (subset, score) that it asked for."""
    calls = []

    def in_order(subset: Sequence[int]) -> tuple[int, ...]:
        return tuple(sorted(map(int, subset)))

    def logging(subset: Sequence[int]) -> float:
        calls.append((in_order(subset), criterion(in_order(subset))))
        return calls[-1][1]

    subset, score = search(logging, n, m)
    return in_order(subset), score, calls


def position_of(subset: Any, n: int) -> int:
    """Where a table of 2ⁿ scores keeps this subset's: bit i is set if feature i is in it."""
    if not hasattr(subset, "__len__"):
        raise TypeError(f"the criterion takes a sequence of indices, not {show(subset)}")
    members = subset.tolist() if isinstance(subset, np.ndarray) else subset
    position = sum([1 << i for i in range(n) if i in members])
    if position.bit_count() != len(subset):
        raise ValueError(f"the criterion takes distinct indices below {n}, not {show(subset)}")
    return position


def limited(score: Criterion, code: str | Callable[[], str]) -> Callback:
    """A criterion that cuts a runaway search short."""

    def counted(subset: Sequence[int]) -> float:
        if criterion.calls > MOST_CALLS:
            raise RuntimeError(f"the criterion was called more than {MOST_CALLS:,} times")
        return score(subset)

    criterion = Callback(counted, code)
    return criterion


def expect_subset(subset: Array, n: int) -> int:
    """The subset's position in a table, once it is known to be a subset."""
    chosen = set(subset.tolist())
    assert len(chosen) == len(subset) and chosen <= set(range(n)), (
        f"The subset should hold distinct indices from 0 to {n - 1}."
    )
    return sum(1 << i for i in chosen)


def search_table(search: Subject, table: Array, m: int) -> tuple[Array, float, float]:
    """Searches a table of scores. Returns the subset, its reported score and its true score."""
    n, scores = len(table).bit_length() - 1, table.tolist()

    def code() -> str:
        named = {tuple(i for i in range(n) if k >> i & 1): J for k, J in enumerate(scores)}
        return f"lambda s: {named}[tuple(sorted(s))]"

    subset, score = search(limited(lambda s: scores[position_of(s, n)], code), n, m)
    return subset, score, scores[expect_subset(subset, n)]


def score_example(score: Subject) -> None:
    """In the lesson's example, feature 0 has J2 = 2.25, and features 1 and 2 have 100/19.
    With Sw = [[2, 1], [1, 1]] and an Sb of ones, both features together have J2 = 1."""
    expect_close(score(*three_features(), [0]), 2.25, "J2")
    expect_close(score(*three_features(), [1, 2]), 100 / 19, "J2")
    expect_close(score(np.array([[2.0, 1], [1, 1]]), np.ones((2, 2)), [0, 1]), 1.0, "J2")


def score_example_j4(score: Subject) -> None:
    """With Sw = diag(6, 7, 1) and Sb = diag(8, 2, 4), features 0 and 2 have J4 = 12/7."""
    expect_close(score(np.diag([6.0, 7, 1]), np.diag([8.0, 2, 4]), [0, 2], kind="J4"), 12 / 7, "J4")


def any_sequence(score: Subject) -> None:
    """The subset may be a list, a tuple or an array, in any order."""
    for subset in ([2, 1], (1, 2), np.array([2, 1])):
        expect_close(score(*three_features(), subset), 100 / 19, "J2")
    expect_close(score(*three_features(), (1,)), 1.0, "J2")
    expect_close(score(*three_features(), (1, 0), kind="J4"), 1.625, "J4")


def keeps_the_best_singles(select: Subject, table: Array, m: int) -> None:
    """No feature that is left out scores higher, alone, than one that is kept."""
    kept = search_table(select, table, m)[0].tolist()
    for out in set(range(len(table).bit_length() - 1)) - set(kept):
        for i in kept:
            assert table[1 << i] >= table[1 << out], f"Alone, feature {out} beats feature {i}."


def finds_the_best(search: Subject, table: Array, m: int, best: float) -> None:
    """No subset of m features scores higher than the one returned."""
    _, _, true = search_table(search, table, m)
    assert true == best, f"That subset scores {show(true)}, but another scores {show(best)}."


def reports_its_score(search: Subject, table: Array, m: int) -> None:
    """The score returned is the criterion of the subset returned."""
    _, score, true = search_table(search, table, m)
    expect_close(score, true, "That subset's score", scale=abs(true))


def prunes(search: Subject, weights: list[int], table: Array, m: int, best: float) -> None:
    """It is not misled as a greedy search is, and yet finds the best 8 of 16 features in at most
    6,435 calls of the criterion."""
    finds_the_best(search, table, m, best)

    def worth(subset: Sequence[int]) -> float:
        position = position_of(subset, 16)
        return float(sum(weight for i, weight in enumerate(weights) if position >> i & 1))

    criterion = limited(worth, f"lambda s: sum({weights}[i] for i in s)")
    subset, _ = search(criterion, 16, 8)
    assert criterion.calls <= MOST_CALLS, f"It called the criterion over {MOST_CALLS:,} times."
    expect_subset(subset, 16)
    assert min(weights[i] for i in subset) == 2**8, "These are not the 8 features worth the most."


def fewest_example(fewest: Subject) -> None:
    """In the lesson's example, 25% of J2 takes feature 0, 50% takes 1 and 2, and 90% all three."""
    for share, expected in ((0.25, [0]), (0.5, [1, 2]), (0.9, [0, 1, 2])):
        subset, _ = fewest(*three_features(), share)
        assert sorted(subset) == expected, f"The subset should be {expected}."


def just_enough(
    fewest: Subject, Sw: Array, Sb: Array, share: float, table: Array, size: int
) -> None:
    """The subset reaches the share, and no smaller one does."""
    subset, _ = fewest(Sw, Sb, share)
    J2, target = table[expect_subset(subset, len(Sw))], share * table[-1]
    assert target <= J2, f"That subset has J2 = {show(J2)}, short of {show(target)}."
    assert len(subset) == size, f"A subset of size {size} reaches {show(target)} already."


# The lower triangles of Sw and of Sb, row by row.
_WINE_SCATTER = """
0.3931213 0.0089099 0.7031308 -0.0590824 0.0690059 0.8679445 -0.0354532 0.1099152 0.5224792
0.7098145 0.0015292 -0.0551084 0.1739840 0.0671160 0.8756166 0.0527315 -0.0204834 0.0931126
0.0513801 0.0638367 0.4828039 0.0275940 -0.0083369 0.1081352 0.0730374 0.0462148 0.2551192 0.2722245
-0.0095465 0.0723585 0.2032998 0.1116039 -0.1596708 -0.0981951 -0.1214258 0.7603709 0.0356862
0.0266006 0.0168791 0.0479628 0.1572782 0.2534980 0.2210042 -0.1199351 0.7429649 0.1294725
-0.0987608 0.0152255 -0.0129997 0.0529247 0.1355943 0.1224020 -0.0051769 0.1707880 0.4203416
0.0041672 -0.1631359 0.0366146 -0.0127334 0.0382080 -0.0101269 -0.0182156 0.0472195 -0.0476561
-0.0764926 0.4634122 -0.0085516 0.0580002 0.0553859 0.0940855 -0.0274104 0.1331991 0.0946094
-0.1126972 0.1032611 -0.0398284 -0.0203920 0.3153468 0.0473258 -0.0929084 -0.0057334 -0.0308675
0.1046916 0.0421166 0.0107678 -0.0124414 0.0629859 0.0922193 0.0616885 -0.0483895 0.2961881
0.6068787 0.0854870 0.2968692 0.2706270 0.0950395 0.1320555 -0.2747820 0.1785852 -0.0791120
0.2901855 0.2692691 0.0005333 0.1126027 -0.1504491 0.1243834 0.2363696 -0.3146836 0.0358669
-0.3724934 0.1505645 0.5171961 0.2092209 -0.4026697 0.0069420 -0.4244073 0.1495689 0.6094443
0.7277755 -0.1463830 0.2206186 -0.0170694 0.2503178 -0.0966232 -0.3517402 -0.4164738 0.2396291
0.1010117 -0.2473468 -0.0072272 -0.2452896 0.0791624 0.3589150 0.4316876 -0.2459100 0.2570351
0.4168917 0.3477461 0.2436618 0.0317317 0.1470253 -0.1907307 -0.2947814 0.1442339 -0.1960379
0.5796584 -0.0759144 -0.3981598 -0.1112815 -0.2612218 0.0171901 0.4438083 0.5616942 -0.3098592
0.3432003 -0.4453206 0.5365878 0.0808948 -0.4267106 -0.0514747 -0.3708541 0.0934144 0.5667502
0.6925845 -0.3905724 0.4158059 -0.3889866 0.5858603 0.6846532 0.5963943 -0.0991022 0.2293596
-0.4097295 0.2886592 0.4559983 0.4834253 -0.2989438 0.2674308 0.2238809 0.1744949 0.3611506
0.7038119
"""
