"""Finds a solution in the text of a release, however it is laid out."""

import ast
import math
import re
from typing import Any

from propgrade.kit.pasting import as_code

LAYOUT = r"[\s'\"()]"  # what can differ between two spellings of the same code


def without_layout(text: str) -> str:
    return re.sub(LAYOUT, "", text)


def holds_code(release: str, source: str) -> bool:
    """Whether nearly all the longer expressions that the source computes are in the release."""
    release, nodes = without_layout(release), ast.walk(ast.parse(source))
    kinds = (ast.Assign, ast.AugAssign, ast.Return, ast.Assert)
    parts = [
        n.test if isinstance(n, ast.Assert) else n.value for n in nodes if isinstance(n, kinds)
    ]
    texts = [without_layout(ast.unparse(part)) for part in parts if part]
    longer = [text for text in texts if len(text) >= 8]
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
