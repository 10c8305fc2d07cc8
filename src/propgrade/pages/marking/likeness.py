"""Puts texts in an order in which each is like the one before."""

import re
from collections.abc import Mapping

import numpy as np
from scipy import sparse

BLOCK = 2500  # texts ordered together; time and memory are quadratic within a block
MAX_WORDS = 400  # of one text
STEM = 6  # letters, so that "outlier" and "outliers" are one word


def by_likeness(texts: Mapping[str, str]) -> list[str]:
    """Their keys: from the most typical text, always on to the nearest that is left."""
    keys = sorted(texts)
    blocks = [keys[at : at + BLOCK] for at in range(0, len(keys), BLOCK)]
    return [block[at] for block in blocks for at in chain([texts[key] for key in block])]


def chain(texts: list[str]) -> list[int]:
    vectors = tf_idf(texts)
    likeness = (vectors @ vectors.T).toarray()
    order = [int(likeness.sum(axis=1).argmax())]
    while len(order) < len(texts):
        likeness[:, order[-1]] = -1
        order.append(int(likeness[order[-1]].argmax()))
    return order


def tf_idf(texts: list[str]) -> sparse.csr_array:
    """A row of length 1 for each text, in which rare words weigh most."""
    vocabulary: dict[str, int] = {}
    rows, columns = [], []
    for row, text in enumerate(texts):
        words = re.findall(r"\w+", text[: 20 * MAX_WORDS].casefold())[:MAX_WORDS]
        for stem in sorted({word[:STEM] for word in words} or {""}):
            rows.append(row)
            columns.append(vocabulary.setdefault(stem, len(vocabulary)))
    weights = np.log(1 + len(texts) / np.bincount(columns))[columns]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return sparse.csr_array((weights.astype(np.float32), (rows, columns)))
