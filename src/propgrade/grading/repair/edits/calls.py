"""Small edits of a call: another function, other arguments, or a bracket that closes elsewhere."""

import ast
import re
from dataclasses import dataclass

from propgrade.grading.repair.source import COMMON, LIKELY, RARE, Options, Source, swaps, symbol_of
from propgrade.model.slips import Slip

CONFUSED = """sum mean; min max; argmin argmax; argmin min; argmax max; log log2 log10; inv pinv;
    dot outer; eig eigh; eigvals eigvalsh; zeros ones; zeros_like ones_like; empty zeros; any all;
    std var; floor ceil round; append extend; hstack vstack column_stack; sort argsort; det trace;
    sum cumsum; minimum maximum; min minimum; max maximum; int float round; list sorted; sum len;
    sum prod; pop remove; index count; combinations permutations; sqrt square; diag trace; sum max;
    prod min; eye ones; rand randn; asarray array; allclose array_equal; normal uniform;
    tuple list"""
FAMILIES = [family.split() for family in CONFUSED.split(";")]
REDUCTIONS = r"(nan|arg|cum)?(sum|mean|min|max|std|var|prod|any|all|norm|sort|flip|insert|append)"
KEYWORDS = {  # that are often left out, by a pattern of the function's name
    REDUCTIONS + "|concatenate|stack|delete|median": ["axis=0", "axis=1"],
    r"zeros|ones|full|empty|array|asarray|\w+_like": ["dtype=float"],
    "sort|sorted": ["reverse=True"],
    "cov": ["bias=True", "rowvar=False"],
    "std|var": ["ddof=1"],
    "choice": ["replace=False"],
    "unique": ["axis=0"],
}
TORCH_KEYWORDS = {
    "(std|var)(_mean)?": ["unbiased=False"],
    REDUCTIONS + "|amax|amin|logsumexp|(std|var)_mean": [
        "keepdim=True",
        "dim=0",
        "dim=1",
        "dim=-1",
    ],
}
USES_TORCH = re.compile(r"\btorch\b|\b(keep)?dim *=")


@dataclass
class CallText:
    """`np.linalg.norm(x, axis=1)` has the owner `np.linalg` and the name `norm`."""

    source: Source
    node: ast.Call

    def __post_init__(self) -> None:
        self.function = self.source.of(self.node.func)
        self.owner, _, self.name = self.function.rpartition(".")
        self.arguments = [self.source.of(part) for part in (*self.node.args, *self.node.keywords)]
        if any(isinstance(argument, ast.GeneratorExp) for argument in self.node.args):
            self.arguments = [f"({text})" for text in self.arguments]

    def with_arguments(self, *arguments: str) -> str:
        return f"{self.function}({', '.join(arguments)})"

    def with_name(self, name: str) -> str:
        return f"{self.function.removesuffix(self.name)}{name}({', '.join(self.arguments)})"


def call_options(source: Source, node: ast.Call) -> Options:
    call = CallText(source, node)
    yield from other_functions(call)
    yield from more_arguments(call)
    yield from other_arguments(call)
    yield from narrower_calls(call)


def other_functions(call: CallText) -> Options:
    for family in (family for family in FAMILIES if call.name in family):
        for other in (other for other in family if other != call.name):
            yield call.with_name(other), Slip.FUNCTION, LIKELY
    match call.name, call.node.args:
        case "solve", [_, _]:
            yield call.with_name("lstsq") + "[0]", Slip.FUNCTION, COMMON
        case "sign", [value, *_]:
            for test in ">", ">=":
                yield f"np.where({call.source.atom(value)} {test} 0, 1, -1)", Slip.FUNCTION, COMMON
        case "detach", []:
            yield call.owner, Slip.DETACHED, LIKELY
        case "copy", _:
            copied = call.arguments[0] if call.arguments else call.owner
            yield f"np.array({copied}, dtype=float)", Slip.COPY, LIKELY


def more_arguments(call: CallText) -> Options:
    known = TORCH_KEYWORDS | KEYWORDS if USES_TORCH.search(call.source.text) else KEYWORDS
    patterns = (pattern for pattern in known if re.fullmatch(pattern, call.name))
    for keyword in (keyword for pattern in patterns for keyword in known[pattern]):
        name = keyword.partition("=")[0]
        if not any(text.startswith(name) for text in call.arguments):
            slip = Slip.COPY if name == "dtype" else Slip.ARGUMENT
            yield call.with_arguments(*call.arguments, keyword), slip, LIKELY
    for unused in call.source.unused(call.node):
        yield call.with_arguments(*call.arguments, f"{unused}={unused}"), Slip.ARGUMENT, LIKELY
        yield call.with_arguments(*call.arguments, unused), Slip.ARGUMENT, COMMON


def other_arguments(call: CallText) -> Options:
    arguments, positional = call.arguments, len(call.node.args)
    if len(arguments) > 1:
        for dropped in range(1, len(arguments)):
            kept = arguments[:dropped] + arguments[dropped + 1 :]
            yield call.with_arguments(*kept), Slip.ARGUMENT, COMMON
    elif call.node.keywords:
        yield call.with_arguments(), Slip.ARGUMENT, COMMON
    if call.name == "range" and arguments:
        bounds = ["1", *arguments] if len(arguments) == 1 else arguments[1:]
        yield call.with_arguments(*bounds), Slip.NUMBER, COMMON
    for swapped in swaps(arguments[:positional]):
        yield call.with_arguments(*swapped, *arguments[positional:]), Slip.ORDER, COMMON


def narrower_calls(call: CallText) -> Options:
    """No call at all, or one that covers less of its argument."""
    source, others = call.source, call.arguments[1:]
    first = call.node.args[0] if call.node.args else None
    if first:
        yield source.of(first), Slip.FUNCTION, COMMON
    if call.owner:
        yield call.owner, Slip.FUNCTION, RARE
    if isinstance(first, ast.BinOp):
        left, right = (
            call.with_arguments(source.of(n), *others) for n in (first.left, first.right)
        )
        yield f"{left} {symbol_of(first.op)} {source.atom(first.right)}", Slip.BRACKET, COMMON
        yield f"{source.atom(first.left)} {symbol_of(first.op)} {right}", Slip.BRACKET, RARE
    if call.name == "mean" and (whole := source.atom(first) if first else call.owner):
        yield f"np.sum({whole}) / len({whole})", Slip.SHAPE, COMMON
