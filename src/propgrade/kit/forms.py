"""The form of an exercise's result, checked before any property sees it.

A property thus always gets clean arrays and numbers, whatever container the student chose, and
an exception inside a property is the grader's fault.
"""

import ast
import functools
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from propgrade.kit.fields import FIELD_KINDS, as_array, conform_field, parts_of
from propgrade.kit.figures import Panel, drawn_by
from propgrade.kit.objects import ObjectStore
from propgrade.kit.tables import is_pandas_table
from propgrade.kit.wording import show

CONTAINER_KINDS = {"list": list, "tuple": tuple, "set": set, "dict": dict}


@dataclass
class Form:
    """Reads a declaration such as `A: float[X.shape[1], m], errors: list[float], steps: int`.

    Lengths are expressions in the exercise's `parameters`, or `:` for any length. Several fields
    make a tuple. With no declaration, which the build then derives, a result is left as it is.
    """

    parameters: str = ""
    returns: str = ""
    may_be_none: bool = False
    is_derived: bool = False
    kind = "function"  # how a sandbox is told which `as_function` to use
    is_called = True  # and not read, as a variable is
    makes_objects = False

    def __post_init__(self) -> None:
        self.fields: list[tuple[str, str]] = []
        self.items: dict[str, list[Form | None]] = {}  # of each container; None stands for `...`
        declaration: Any = ast.parse(f"def form({self.returns or 'result: object'}): pass").body[0]
        shapes = [self.read_field(arg.arg, arg.annotation) for arg in declaration.args.args]
        self.shapes = eval(f"lambda {self.parameters}: [{', '.join(shapes)}]", {"np": np})

    def read_field(self, name: str, kind: Any) -> str:
        """Gives the code of its shape."""
        inner = []
        if isinstance(kind, ast.Subscript):
            inner = kind.slice.elts if isinstance(kind.slice, ast.Tuple) else [kind.slice]
            kind = kind.value
        if getattr(kind, "id", None) not in (known := [*FIELD_KINDS, *CONTAINER_KINDS]):
            raise ValueError(f"{name} needs one of the types {', '.join(known)}")
        self.fields.append((name, kind.id))
        texts = ["None" if isinstance(part, ast.Slice) else ast.unparse(part) for part in inner]
        if kind.id not in CONTAINER_KINDS:
            return "(" + "".join(f"{length}, " for length in texts) + ")"
        self.items[name] = [
            None if text == "..." else Form("", f"item: {text}") for text in texts or ["object"]
        ]
        return "()"

    @staticmethod
    def as_function(defined: Any, objects: ObjectStore) -> Any:
        """What the notebook has defined under the exercise's name, as the function to call."""
        return defined

    @property
    def is_open(self) -> bool:
        """Whether a result may fit it, and yet have a size or columns that no property expects."""
        return self.is_derived or bool(re.search("DataFrame|Series|Tensor", self.returns))

    def conform(self, result: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        """The result in its declared form. Raises AssertionError if it has another."""
        if result is None and self.returns:
            assert self.may_be_none, "Nothing came back. Is a `return` missing?"
            return None
        shapes = self.shapes(*args, **kwargs)
        if len(self.fields) == 1:
            return self.conform_part(result, 0, shapes[0])
        if type(result) is not tuple and not isinstance(result, Collection):
            result = parts_of(result)
        result = as_array(result) if is_pandas_table(result) else result
        is_sequence = isinstance(result, tuple | list) or getattr(result, "ndim", 0) > 0
        assert is_sequence and len(result) == len(self.fields), (
            f"The result should be the tuple ({', '.join(name for name, _ in self.fields)})."
        )
        return tuple(self.conform_part(part, i, shapes[i]) for i, part in enumerate(result))

    def conform_part(self, value: Any, index: int, shape: tuple[Any, ...], name: str = "") -> Any:
        declared, kind = self.fields[index]
        name = name or ("The result" if declared == "result" else declared)
        if kind not in CONTAINER_KINDS:
            return conform_field(value, name, kind, shape)
        return conform_container(value, name, kind, self.items[declared])


def conform_container(value: Any, name: str, kind: str, items: list[Form | None]) -> Any:
    def conform_item(form: Any, item: Any, key: Any) -> Any:
        return form.conform_part(item, 0, form.shapes()[0], f"{name}[{show(key)}]")

    if kind == "dict":
        assert hasattr(value, "items"), f"{name} should be a dict, not {show(value)}."
        return {key: conform_item(items[-1], item, key) for key, item in value.items()}
    is_sequence = isinstance(value, Collection) and not isinstance(value, str | bytes | Mapping)
    is_ordered = kind == "set" or not isinstance(value, set | frozenset)
    assert is_sequence and is_ordered and getattr(value, "ndim", 1) > 0, (
        f"{name} should be a {kind}, not {show(value)}."
    )
    value = as_array(value) if is_pandas_table(value) else value
    forms = items if kind == "tuple" and None not in items else items[:1] * len(value)
    assert len(forms) == len(value), f"{name} should have {len(forms)} parts, not {len(value)}."
    return CONTAINER_KINDS[kind](map(conform_item, forms, value, range(len(value))))


@dataclass
class ClassForm(Form):
    """The forms of what a class's members give. The constructor is the member with no name."""

    methods: Sequence[str] = ()  # the other members are read
    members: dict[str, Form] = field(default_factory=dict)
    kind = "class"
    makes_objects = True

    @staticmethod
    def as_function(defined: Any, objects: ObjectStore) -> Any:
        return objects.function_for(defined)

    def of_member(self, member: str) -> Form:
        return self.members.get(member) or Form("*args, **kwargs")


@dataclass
class StoredForm(Form):
    kind = "stored"
    is_called = False

    @staticmethod
    def as_function(defined: Any, objects: ObjectStore) -> Any:
        def stored() -> Any:
            if defined is ...:
                raise NotImplementedError
            return defined

        return stored

    def conform(self, result: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        assert result is not None or not self.returns, "It should hold your answer."
        return super().conform(result, args, kwargs)


@dataclass
class ChoiceForm(StoredForm):
    """Letters, however they are typed: "b", "B)", ["a", "c"] or "a and c". Gives them sorted."""

    letters: str = ""
    several: bool = False

    def conform(self, result: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        parts = result if isinstance(result, list | tuple | set | frozenset) else [result]
        text = " ".join(part if isinstance(part, str) else "?" for part in parts).lower()
        chosen = sorted(set(re.sub(r"\band\b|[\s,;.()&+\[\]'\"]", "", text)))
        example = (
            'a list of letters, such as ["x", "y"]' if self.several else "one letter in quotes"
        )
        assert {*chosen} <= {*self.letters} and (self.several or len(chosen) == 1), (
            f"It should be {example}, from {self.letters[0]} to {self.letters[-1]}."
        )
        return chosen if self.several else chosen[0]


@dataclass
class ColumnForm(StoredForm):
    """Whatever a table takes as a column: a Series, an array or a list."""

    rows: int = 0

    def conform(self, result: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        is_flat = isinstance(result, list | tuple) or getattr(result, "ndim", 0) == 1
        assert is_flat and len(result) == (self.rows or len(result)), (
            f"It should be a Series, with one value for each of the table's {self.rows} rows."
        )
        return result


@dataclass
class PlotForm(Form):
    """The result is a Panel, or a tuple of them if there are to be several."""

    panels: int = 1
    kind = "plot"

    @staticmethod
    def as_function(defined: Any, objects: ObjectStore) -> Any:
        return functools.partial(drawn_by, defined)

    @property
    def is_open(self) -> bool:
        return True

    def conform(self, result: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        assert isinstance(result, list) and result, "It draws nothing."
        assert len(result) == self.panels, (
            f"It should draw on {self.panels} pair{'s' if self.panels > 1 else ''} of axes, "
            f"not on {len(result)}."
        )
        panels = tuple(Panel(*PANEL_FORM.conform(panel, (), {})) for panel in result)
        return panels if self.panels > 1 else panels[0]


PANEL_FORM = Form(
    "",
    "title: str, xlabel: str, ylabel: str, legend: list[str], xscale: str, yscale: str, "
    "lines: list[optional[:, 2]], points: float[:, 2], bars: list[tuple[label, optional]], "
    "images: list[object]",
)
FORM_KINDS = {form.kind: form for form in (Form, ClassForm, StoredForm, PlotForm)}
