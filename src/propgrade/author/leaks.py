"""Finds a solution in the text of a release, however it is laid out."""

import ast
import math
import re
from functools import lru_cache
from typing import Any

from propgrade.kit.pasting import as_code

LAYOUT = r"[\s'\"()]"  # what can differ between two spellings of the same code


@lru_cache(maxsize=4)  # each task is sought in the same release
def without_layout(text: str) -> str:
    return re.sub(LAYOUT, "", text)


def holds_code(release: str, source: str, given: str = "") -> bool:
    """Whether nearly all the longer expressions that the source computes are in the release.
    Those of the `given` code do not count."""
    release, own = without_layout(release), without_layout(ast.unparse(ast.parse(given)))
    kinds = (ast.Assign, ast.AugAssign, ast.Return, ast.Assert)
    nodes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, kinds))
    parts = [node.test if isinstance(node, ast.Assert) else node.value for node in nodes]
    texts = [without_layout(ast.unparse(part)) for part in parts if part]
    longer = [text for text in texts if len(text) >= 8 and text not in own]
    length = sum(map(len, longer))
    return length >= 16 and sum(len(text) for text in longer if text in release) >= 0.9 * length


def holds_value(lesson: str, name: str, value: Any) -> bool:
    """Whether a lesson assigns the answer, or has a number that would pass and is too long to be
    there by chance."""
    signs = map(re.escape, without_layout(f"{name} = {as_code(value)}"))
    if re.search(rf"(?<!\w){f'{LAYOUT}*'.join(signs)}(?!\w|\.\d)", lesson):
        return True
    numbers = map(float, re.findall(r"(?<![\w.])-?\d+\.\d{4,}", lesson))
    is_float = isinstance(value, float) and round(value, 3) != value
    return is_float and any(math.isclose(number, value, rel_tol=1e-4) for number in numbers)
