"""Small edits within a line: another operator, number, name, function, argument or bracket."""

import ast
import builtins
import difflib
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from propgrade.grading.near_misses.source import (
    CERTAIN,
    COMMON,
    LIKELY,
    RARE,
    REMOTE,
    Edit,
    Source,
    parameters,
)

OPERATOR = "an operator or a sign"
COMPARISON = "a comparison or a condition"
NUMBER = "a number, or a count that is off by one"
NAME = "a variable used in place of another"
GLOBAL = "a name that is misspelt, or that belongs to the notebook and not to the function"
FUNCTION = "the choice of a function"
ARGUMENT = "an argument of a call"
SHAPE = "a shape, an axis or an index"
ORDER = "the order of two things"
BRACKET = "the place of a bracket"
COPY = "an array or list that is shared, or that holds whole numbers"
TERM = "a term or a factor, missing or in excess"

OPERATORS = {
    "+": "- *", "-": "+", "*": "@ / + **", "/": "* //", "//": "/ %", "%": "//", "**": "*",
    "@": "*", "^": "**", "&": "|", "|": "&", "and": "or", "or": "and",
    "<": "<= > >= ==", "<=": "< >= > ==", ">": ">= < <= ==", ">=": "> <= < ==",
    "==": "!= <= >= is", "!=": "== < >", "is": "==", "is not": "!=", "in": "==", "not in": "in",
}  # fmt: skip
NEAR: dict[float, list[float]] = {0: [1, -1], 1: [0, 2, -1], 2: [1, 3, 0.5]}
FAMILIES = """sum mean; min max; argmin argmax; argmin min; argmax max; log log2 log10; inv pinv;
    dot outer; eig eigh; eigvals eigvalsh; zeros ones; zeros_like ones_like; empty zeros; any all;
    std var; floor ceil round; append extend; hstack vstack column_stack; sort argsort; det trace;
    sum cumsum; minimum maximum; min minimum; max maximum; int float round; list sorted; sum len;
    sum prod; pop remove; index count; combinations permutations; sqrt square; diag trace; sum max;
    prod min; eye ones;
    rand randn; asarray array; allclose array_equal; normal uniform; tuple list"""
RELATIVES = [family.split() for family in FAMILIES.split(";")]
REDUCTIONS = r"(nan|arg|cum)?(sum|mean|min|max|std|var|prod|any|all|norm|sort|flip|insert|append)"
KEYWORDS = {
    REDUCTIONS + "|concatenate|stack|delete|median": "axis=0 axis=1",
    r"zeros|ones|full|empty|array|asarray|\w+_like": "dtype=float",
    "sort|sorted": "reverse=True",
    "cov": "bias=True rowvar=False",
    "std|var": "ddof=1",
    "choice": "replace=False",
    "unique": "axis=0",
}
# For a value that is stored or returned, where {} is the value.
CONVERSIONS = [
    ("{}.T", SHAPE, COMMON), ("{}[0]", SHAPE, COMMON), ("{}[::-1]", ORDER, COMMON),
    ("-{}", OPERATOR, COMMON), ("{}[-1]", SHAPE, RARE), ("{}[1]", SHAPE, REMOTE),
    ("{}[:, ::-1]", ORDER, RARE), ("abs({})", TERM, RARE), ("{} ** 2", TERM, RARE),
    ("{} ** 0.5", TERM, RARE), ("{} * 2", TERM, RARE), ("{} / 2", TERM, RARE),
    ("np.sum({})", TERM, RARE), ("list({})", SHAPE, REMOTE), ("sorted({})", ORDER, REMOTE),
]  # fmt: skip


def expression_edits(source: Source, defined: Collection[str]) -> Iterator[Edit]:
    """`defined` are the notebook's functions, libraries and constants."""
    reads = Counter(n.id for n in source.parents if isinstance(n, ast.Name) and is_read(n))
    for node, parent in source.parents.items():
        yield from operator_edits(source, node)
        yield from attribute_edits(source, node)
        if not isinstance(node, ast.expr):
            continue
        function = source.function_of(node)
        names = source.scopes[function]
        unused = [name for name in names if not reads[name]]
        options: Iterator[tuple[str, str, int]] = iter(())
        if isinstance(node, ast.Name) and is_read(node):
            yield from name_edits(source, node, names, unused, defined)
        elif isinstance(node, ast.Constant):
            options = constants(source, node, function)
        elif isinstance(node, ast.Call):
            options = calls(source, node, unused)
        elif isinstance(node, ast.Subscript):
            options = subscripts(source, node, names)
        elif is_read(node):
            options = rearrangements(source, node)
        if is_read(node):
            options = itertools.chain(options, by_role(source, node, parent, names, unused))
        yield from (source.replace(node, *option) for option in options)


def is_read(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def operator_edits(source: Source, node: ast.AST) -> Iterator[Edit]:
    """Only the operator's own characters change, as if it had been typed otherwise."""
    parts: list[Any]
    match node:
        case ast.BinOp(left, _, right) | ast.AugAssign(left, _, right):
            parts, slip = [left, right], OPERATOR
        case ast.Compare(left, _, others):
            parts, slip = [left, *others], COMPARISON
        case ast.BoolOp(_, values):
            parts, slip = values, COMPARISON
        case _:
            return
    for before, after in itertools.pairwise(parts):
        start, end = source.span(before)[1], source.span(after)[0]
        gap = source.bytes[start:end].decode()
        symbol = gap.strip("() \n\\\t").removesuffix("=" * isinstance(node, ast.AugAssign))
        for position, other in enumerate(OPERATORS.get(symbol, "").split()):
            rank = LIKELY if position == 0 or other == "is" else COMMON
            text = gap.replace(
                symbol, other if " " in gap or not other.isalpha() else f" {other} ", 1
            )
            yield Edit(rank, slip, after.lineno, start, end, text)


def attribute_edits(source: Source, node: ast.AST) -> Iterator[Edit]:
    """In a class: another attribute of the object, or a `self.` that is missing."""
    attributes = source.attributes
    match node:
        case ast.Attribute(ast.Name("self"), name) if name in attributes:
            close = difflib.get_close_matches(name, attributes, 3)
            for other in (other for other in attributes if other != name):
                yield source.replace(
                    node, f"self.{other}", NAME, LIKELY if other in close else RARE
                )
        case ast.Attribute(_, name, ast.Store()) if attributes and source.function_of(node):
            yield source.replace(node, f"self.{name}", NAME, LIKELY)
        case ast.Name(name) if name != "self" and source.function_of(node):
            for other in (other for other in attributes if other.strip("_") == name):
                yield source.replace(node, f"self.{other}", NAME, LIKELY)
        case ast.Call(ast.Attribute(_, "mean" | "std" | "min" | "max" | "unique")):
            yield from (source.replace(node, f"self.{other}", NAME, COMMON) for other in attributes)


def name_edits(
    source: Source, node: ast.Name, names: list[str], unused: list[str], defined: Collection[str]
) -> Iterator[Edit]:
    name = node.id
    is_called = getattr(source.parents[node], "func", None) is node
    is_bound = re.search(rf"\b(def|as|import|for|lambda)\b[^\n:]*\b{name}\b", source.text)
    if name in names or is_bound or name in defined or hasattr(builtins, name):
        if name in names or not (is_called or name in defined or hasattr(builtins, name)):
            for other in (other for other in names if other != name):
                is_akin = other.lower().startswith(name.lower()) or name.startswith(other)
                rank = LIKELY if other in unused else COMMON if is_akin else REMOTE
                yield source.replace(node, other, NAME, rank)
        return
    known = [*names, *sorted(defined), *dir(builtins)]
    others = [*difflib.get_close_matches(name, known, 2), *unused, *names, f"np.{name}"]
    others += [repr(name), f"__import__({name!r})"]
    everywhere = re.compile(rf"(?<![\w.]){name}\b(?!=[^=])")
    for other in dict.fromkeys(others):
        text = everywhere.sub(lambda _, other=other: other, source.text)  # type: ignore[misc]
        yield Edit(CERTAIN, GLOBAL, node.lineno, 0, len(source.bytes), text, is_local=False)


def constants(
    source: Source, node: ast.Constant, function: ast.FunctionDef | None
) -> Iterator[tuple[str, str, int]]:
    value = node.value
    sizes = [size for p in parameters(function)[:3] for size in (f"len({p})", f"{p}.shape[1]")]
    if isinstance(value, bool):
        yield str(not value), COMPARISON, LIKELY
        for name in source.scopes[function] if isinstance(source.parents[node], ast.Return) else ():
            yield f"bool({name})", COMPARISON, RARE
    elif isinstance(value, int | float):
        first, *more = NEAR.get(value, [value - 1, value + 1, 0, 1])
        if getattr(source.parents[node], "slice", None) is node:
            yield "-1", SHAPE, LIKELY
            for counter in re.findall(r"for (\w+) in range", source.text):
                yield from ((index, SHAPE, COMMON) for index in (counter, f"{counter} - 1"))
        yield str(first), NUMBER, LIKELY
        yield from ((str(other), NUMBER, COMMON) for other in more)
        if value == 0 and isinstance(source.parents[node], ast.Assign | ast.Tuple):
            yield from ((f"float('{sign}inf')", NUMBER, COMMON) for sign in ("-", ""))
        is_result = isinstance(source.parents[node], ast.Return)
        for other in [*sizes, *source.scopes[function]] if value > 1 or is_result else ():
            yield other, NUMBER, COMMON if value > 2 or is_result else REMOTE
    elif value is None and isinstance(source.parents[node], ast.Return | ast.Assign):
        yield from ((other, NUMBER, RARE) for other in ("0", "False", "[]", *sizes[:4:2]))
    elif isinstance(value, str):
        others = {n.value for n in source.parents if isinstance(n, ast.Constant)} - {value}
        yield from ((repr(o), NUMBER, RARE) for o in sorted(o for o in others if type(o) is str))


def calls(source: Source, node: ast.Call, unused: list[str]) -> Iterator[tuple[str, str, int]]:
    head = source.of(node.func)
    prefix, _, name = head.rpartition(".")
    arguments = [source.of(part) for part in (*node.args, *node.keywords)]
    if any(isinstance(argument, ast.GeneratorExp) for argument in node.args):
        arguments = [f"({text})" for text in arguments]

    def call(parts: list[str], function: str = head) -> str:
        return f"{function}({', '.join(parts)})"

    for other in (other for family in RELATIVES if name in family for other in family):
        if other != name:
            yield call(arguments, head.removesuffix(name) + other), FUNCTION, LIKELY
    if name == "solve" and len(arguments) == 2:
        yield call(arguments, head.removesuffix(name) + "lstsq") + "[0]", FUNCTION, COMMON
    if name == "sign" and arguments:
        for test in ">", ">=":
            yield f"np.where({source.atom(node.args[0])} {test} 0, 1, -1)", FUNCTION, COMMON
    if name == "copy":
        yield f"np.array({(arguments or [prefix])[0]}, dtype=float)", COPY, LIKELY
    extra = [
        k for pattern, ks in KEYWORDS.items() if re.fullmatch(pattern, name) for k in ks.split()
    ]
    for keyword in extra:
        if not any(text.startswith(keyword.partition("=")[0]) for text in arguments):
            yield call([*arguments, keyword]), COPY if "dtype" in keyword else ARGUMENT, LIKELY
    for other in unused:
        yield call([*arguments, f"{other}={other}"]), ARGUMENT, LIKELY
        yield call([*arguments, other]), ARGUMENT, COMMON
    for position in range(1 if arguments[1:] else 0, len(arguments)):
        if arguments[1:] or node.keywords:
            yield call(arguments[:position] + arguments[position + 1 :]), ARGUMENT, COMMON
    if name == "range" and arguments:
        yield call(["1", *arguments] if len(arguments) == 1 else arguments[1:]), NUMBER, COMMON
    for swapped in swaps(arguments[: len(node.args)]):
        yield call(swapped + arguments[len(node.args) :]), ORDER, COMMON
    if node.args:
        yield source.of(node.args[0]), FUNCTION, COMMON
    if prefix:
        yield prefix, FUNCTION, RARE
    if node.args and isinstance(inner := node.args[0], ast.BinOp):
        symbol = ast.unparse(ast.BinOp(ast.Name("a"), inner.op, ast.Name("b")))[1:-1]
        narrowed = call([source.of(inner.left), *arguments[1:]])
        yield narrowed + symbol + source.atom(inner.right), BRACKET, COMMON
        yield (
            source.atom(inner.left) + symbol + call([source.of(inner.right), *arguments[1:]]),
            BRACKET,
            RARE,
        )
    if name == "mean" and (whole := prefix if not node.args else source.atom(node.args[0])):
        yield f"np.sum({whole}) / len({whole})", SHAPE, COMMON


def swaps(parts: list[str]) -> Iterator[list[str]]:
    for i, j in itertools.combinations(range(min(len(parts), 6)), 2):
        swapped = list(parts)
        swapped[i], swapped[j] = parts[j], parts[i]
        yield swapped


def subscripts(
    source: Source, node: ast.Subscript, names: list[str]
) -> Iterator[tuple[str, str, int]]:
    whole, index = source.atom(node.value), source.of(node.slice)
    if is_read(node):
        yield whole, SHAPE, COMMON
        if isinstance(inner := node.value, ast.Call) and len(inner.args) == 1:
            yield f"{source.of(inner.func)}({source.atom(inner.args[0])}[{index}])", BRACKET, COMMON
        if isinstance(node.value, ast.BinOp):
            yield f"np.sum{whole}", SHAPE, COMMON
    if isinstance(node.slice, ast.Tuple):
        parts = [source.of(part) for part in node.slice.elts]
        yield f"{whole}[{', '.join(reversed(parts))}]", SHAPE, LIKELY
        return
    yield f"{whole}[:, {index}]", SHAPE, COMMON
    if isinstance(part := node.slice, ast.Slice) and not part.step:
        bounds = [source.atom(bound) for bound in (part.lower, part.upper) if bound]
        for other in ["{}:", ":{}", "-{}:", ":-{}"] if len(bounds) == 1 else ():
            yield f"{whole}[{other.format(*bounds)}]", SHAPE, COMMON
    elif isinstance(part, ast.Name):
        yield from ((f"{whole}[{other}[{index}]]", SHAPE, RARE) for other in names[:8])
        yield from (
            (f"{whole}[{index} % len({whole})]", SHAPE, RARE),
            (f"{whole}[0]", SHAPE, REMOTE),
        )


def rearrangements(source: Source, node: ast.expr) -> Iterator[tuple[str, str, int]]:
    match node:
        case ast.BinOp(left, op, right):
            symbol = ast.unparse(ast.BinOp(ast.Name("a"), op, ast.Name("b")))[1:-1]
            a, b = source.atom(left), source.atom(right)
            yield source.of(left), TERM, LIKELY if isinstance(right, ast.Constant) else COMMON
            yield source.of(right), TERM, LIKELY if isinstance(left, ast.Constant) else COMMON
            if (
                isinstance(right, ast.Constant)
                and type(right.value) is float
                and right.value < 1e-3
            ):
                yield f"{a}[{a} > 0]", TERM, COMMON  # what a tiny guard against 0 stands for
            if not isinstance(op, ast.Mult):
                yield b + symbol + a, ORDER, LIKELY if isinstance(op, ast.Sub) else COMMON
            if isinstance(op, ast.Mult | ast.MatMult):
                yield f"np.outer({a}, {b})", SHAPE, RARE
            if isinstance(left, ast.BinOp) or isinstance(right, ast.BinOp):
                yield from ((text, BRACKET, COMMON) for text in regrouped(node))
            if (
                isinstance(left, ast.Call)
                and isinstance(left.func, ast.Attribute)
                and not left.args
            ):
                subject = source.of(left.func.value)
                yield (
                    source.of(left).replace(subject, f"({subject}{symbol}{b})", 1),
                    BRACKET,
                    COMMON,
                )
            if isinstance(left, ast.Call) and left.args:
                inside = [source.atom(left.args[0]) + symbol + b, *map(source.of, left.args[1:])]
                inside += map(source.of, left.keywords)
                yield f"{source.of(left.func)}({', '.join(inside)})", BRACKET, COMMON
        case ast.Compare(left, [ast.Eq()], [ast.List([]) | ast.Tuple([])]):
            yield f"len({source.of(left)}) == 0", COMPARISON, LIKELY
        case ast.BoolOp(_, values):
            yield from ((source.of(value), COMPARISON, COMMON) for value in values)
        case ast.UnaryOp(_, operand):
            yield source.of(operand), OPERATOR, LIKELY
        case ast.Attribute(value, "T"):
            yield source.of(value), SHAPE, LIKELY
        case ast.Attribute(value, "size"):
            yield f"len({source.of(value)})", SHAPE, COMMON
        case ast.Attribute(_, "sort" | "reverse" | "copy" | "sum" | "mean" | "max" | "min"):
            if getattr(source.parents[node], "func", None) is not node:
                yield f"{source.of(node)}()", BRACKET, CERTAIN
        case ast.Tuple(parts) | ast.List(parts) if not isinstance(
            source.parents[node], ast.Subscript
        ):
            opening, closing = "[]" if isinstance(node, ast.List) else "()"
            for swapped in swaps([source.of(part) for part in parts]):
                yield f"{opening}{', '.join(swapped)}{closing}", ORDER, LIKELY


def regrouped(node: ast.BinOp) -> Iterator[str]:
    """`(a + b) * c` as `a + (b * c)`, and the other way round."""
    if isinstance(left := node.left, ast.BinOp):
        yield ast.unparse(ast.BinOp(left.left, left.op, ast.BinOp(left.right, node.op, node.right)))
    if isinstance(right := node.right, ast.BinOp):
        yield ast.unparse(
            ast.BinOp(ast.BinOp(node.left, node.op, right.left), right.op, right.right)
        )


def by_role(
    source: Source, node: ast.expr, parent: ast.AST, names: list[str], unused: list[str]
) -> Iterator[tuple[str, str, int]]:
    """What is often left off a value, going by where it stands."""
    if isinstance(node, ast.Constant | ast.Tuple | ast.Slice | ast.Starred | ast.Lambda):
        return
    value, is_variable = source.atom(node), isinstance(node, ast.Name) and node.id in names
    outer = source.parents.get(parent)
    is_returned = isinstance(parent, ast.Return) or (
        isinstance(outer, ast.Return) and isinstance(parent, ast.Tuple)
    )
    called = getattr(parent, "func", None)
    is_stored = (
        isinstance(parent, ast.Assign | ast.AugAssign) or getattr(called, "attr", "") == "append"
    )
    is_counted = getattr(called, "id", "") == "range"
    is_index = isinstance(parent, ast.Slice) or getattr(parent, "slice", None) is node
    if called is node:
        return
    if is_counted or is_index or is_returned or isinstance(parent, ast.Compare):
        rank = LIKELY if is_counted else RARE if isinstance(parent, ast.Compare) else COMMON
        yield from ((f"{source.atom(node)} {sign} 1", NUMBER, rank) for sign in "+-")
    if is_stored and (is_variable or isinstance(node, ast.Subscript)):
        yield f"{value}.copy()", COPY, LIKELY
        yield f"np.array({value}, dtype=float)", COPY, LIKELY
    if is_stored or is_returned:
        yield from ((form.format(value), slip, rank) for form, slip, rank in CONVERSIONS)
        sized = [f"len({name})" for name in parameters(source.function_of(node))[:2]]
        for factor in [*sized, *unused, *(name for name in names if name in ("n", "N"))]:
            yield from ((f"{value} {sign} {factor}", TERM, RARE) for sign in "/*")
        counters = re.findall(r"for (\w+) in|(\w+) \+= 1", source.text)
        for counter in map("".join, counters) if is_returned and is_variable else ():
            yield from ((f"{value}[:{counter}{more}]", SHAPE, RARE) for more in ("", " + 1"))
    elif isinstance(parent, ast.Compare):
        yield f"abs({source.of(node)})", TERM, COMMON
    elif getattr(parent, "iter", None) is node:
        for form in "range({})", "range(len({}))", "{}.T", "{}[::-1]", "list({})", "enumerate({})":
            yield form.format(value), SHAPE, COMMON
        for name in parameters(source.function_of(node)) if value.startswith("range(") else ():
            yield from ((other, NAME, RARE) for other in (name, f"np.unique({name})"))
    elif getattr(parent, "test", None) is node:
        yield f"not {value}", COMPARISON, COMMON
        for limit, counter in itertools.product(unused, names):
            bound = f"and {counter} <" if isinstance(parent, ast.While) else f"or {counter} >="
            yield f"{value} {bound} {limit}", COMPARISON, COMMON
    elif isinstance(parent, ast.BinOp | ast.Call) and (
        is_variable or not isinstance(node, ast.Name)
    ):
        yield (
            f"{value}.T",
            SHAPE,
            COMMON if isinstance(getattr(parent, "op", 0), ast.MatMult) else RARE,
        )
        is_divisor = (
            isinstance(parent, ast.BinOp)
            and isinstance(parent.op, ast.Div)
            and parent.right is node
        )
        for other in names if is_divisor and is_variable else ():
            yield f"{value} + {other}", TERM, RARE
        for form in "{}[:, None]", "abs({})", "{} ** 2", "-{}", "{}[-1]":
            yield form.format(value), TERM if "[" not in form else SHAPE, REMOTE
