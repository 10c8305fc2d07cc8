"""Drafts a property for a function of a master, from the calls that its tests make."""

import ast
import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from propgrade.author.like import KnownCalls, parts_of
from propgrade.kit.pasting import as_call, as_code
from propgrade.kit.trial import Case

CASES = 100  # as many as a property has
VETTED = 300  # drawn cases, on all of which the solution must give a steady result
LEAST_NEW = 3  # of those, that no test has
BREAKS_TIES = re.compile(r"\bkey=|\b(arg|idx)(min|max|sort|partition)\b|\b(most_common|mode)\(")
HEADER = '''\
"""Properties that `propgrade audit` drafted. They cost no marks while they are in drafts/.

To accept them all, move this file to graders/. To accept some, delete the others first. If graders/
already has a file of this name, copy the drafts into that file instead.
Each asks for your solution's result on the calls that are listed, and on others like them.
"""

import numpy as np

from propgrade.author import MasterFunction, laws, like
'''


class NoDraft(Exception):
    """Its words say why."""


@dataclass
class Draft:
    function: ast.FunctionDef
    calls: list[Case]
    replaces: list[str]  # test cells
    points: float
    tolerance: float = 1e-5
    builds_on: Sequence[str] = ()

    @property
    def fixed(self) -> list[str]:
        """Parameters that name an option, to judge by the words in the solution."""
        words = {n.value for n in ast.walk(self.function) if isinstance(n, ast.Constant)}
        texts = ((k, v) for call in self.calls for k, v in call.items() if isinstance(v, str))
        return sorted({name for name, text in texts if len(text) > 1 and text in words})

    def known(self) -> list[str]:
        return [as_call(self.function.name, (), call) for call in self.calls]

    def drawn(self, count: int) -> list[str]:
        """As code. The known calls are left out."""
        cases = map(KnownCalls(self.calls, self.fixed).draw, range(count))
        calls, known = (as_call(self.function.name, (), case) for case in cases), self.known()
        return [call for call in dict.fromkeys(calls) if call not in known]

    def source(self) -> str:
        """Names are those of the function. All else from the master is written as a literal."""
        name, fixed = self.function.name, f", fixed={self.fixed!r}" if self.fixed else ""
        bases = ", ".join(f"{base}_exercise" for base in self.builds_on)
        options = f"replaces={self.replaces!r}" + (f", builds_on=[{bases}]" if bases else "")
        return "\n".join(
            [
                f"{name}_calls = [",
                *(f"    {as_code(call)}," for call in self.calls),
                "]",
                f"{name}_exercise = MasterFunction({name!r}, {options})",
                "laws.agrees(",
                f"    {name}_exercise,",
                f"    points={self.points:g},",
                f"    given=like({name}_calls{fixed}),",
                f"    examples={name}_calls,",
                f"    tolerance={self.tolerance:g},",
                ")",
            ]
        )


def drafts_file(sources: Sequence[str]) -> str:
    return "\n".join([HEADER, "\n\n".join(sources), ""])


def cases_in(calls: Sequence[str], function: ast.FunctionDef) -> Iterator[Case]:
    """Those whose arguments are plain data. A default that is no literal is left to apply."""
    signature = function.args
    if signature.vararg or signature.kwarg or signature.posonlyargs:
        return
    names = [parameter.arg for parameter in signature.args]
    defaults = dict(zip(reversed(names), map(ast.unparse, reversed(signature.defaults))))
    for code in calls:
        with contextlib.suppress(SyntaxError, ValueError, TypeError):
            call: Any = ast.parse(code, mode="eval").body
            given = dict(zip(names, call.args)) | {k.arg: k.value for k in call.keywords}
            yield {
                name: plain_value(node)
                for name, node in given.items()
                if not (isinstance(node, ast.Name) and node.id == defaults.get(name))
            }


def plain_value(node: ast.expr) -> Any:
    """Reads a literal, or an array of one, and runs nothing."""
    match node:
        case ast.Call(func, [entries], []) if ast.unparse(func) == "np.array":
            return np.array(plain_value(entries))
        case ast.Tuple(parts):
            return tuple(map(plain_value, parts))
    if any(isinstance(part, ast.Constant) and part.value is ... for part in ast.walk(node)):
        raise ValueError("Some of it was left out.")
    return ast.literal_eval(node)


def result_of(words: str) -> Any:
    """None, unless it is plain data."""
    with contextlib.suppress(SyntaxError, ValueError, TypeError):
        return plain_value(ast.parse(words, mode="eval").body)
    return None


def types_in(results: Sequence[str]) -> set[type]:
    return {type(part) for words in results for _, part in parts_of(result_of(words))}
