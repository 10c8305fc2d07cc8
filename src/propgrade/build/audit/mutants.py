"""Small automatic changes to a solution, each of which the properties should notice."""

import ast
import copy
import difflib
from collections.abc import Collection, Iterator
from dataclasses import dataclass

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
PAIRS = [("min", "max"), ("argmin", "argmax"), ("any", "all"), ("sum", "mean"), ("zeros", "ones")]
OPPOSITES = {one: other for pair in PAIRS for one, other in (pair, pair[::-1])} | {"median": "mean"}
DROPPABLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.If, ast.Break, ast.Continue)


@dataclass
class Mutant:
    name: str  # the line as changed, or "drop: " and the line
    source: str


def changed(node: ast.AST, **fields: object) -> ast.AST:
    node = copy.copy(node)
    vars(node).update(fields)
    return node


def replacements(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(op), []))
        case ast.Compare(ops=ops):
            for i, comparison in enumerate(ops):
                for other in OPERATORS[type(comparison)]:
                    yield changed(node, ops=[*ops[:i], other(), *ops[i + 1 :]])
        case ast.UnaryOp(op=ast.USub() | ast.Not() | ast.Invert(), operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)
            if value == 1:
                yield ast.Constant(value - 1)
        case ast.Attribute(attr="T", value=matrix):
            yield matrix
        case ast.Attribute(attr=name) if name in OPPOSITES:
            yield changed(node, attr=OPPOSITES[name])
        case ast.Name(id="min" | "max" | "any" | "all" as name, ctx=ast.Load()):
            yield changed(node, id=OPPOSITES[name])
        case ast.Call(func=ast.Name(id="abs") | ast.Attribute(attr="abs"), args=[inner]):
            yield inner
        case ast.Call(keywords=keywords) if any(k.arg == "axis" for k in keywords):
            yield changed(node, keywords=[k for k in keywords if k.arg != "axis"])
    if isinstance(node, DROPPABLE):
        yield ast.Pass()


def mutants(source: str, given: Collection[str] = ()) -> list[Mutant]:
    """Signatures are left alone, and so are the statements that the stub gives."""
    tree = ast.parse(source)
    original, found, last = ast.unparse(tree), {}, tree.body[-1]
    members = last.body if isinstance(last, ast.ClassDef) else [last]
    functions = [f for f in members if isinstance(f, ast.FunctionDef)]
    inner = [node for function in functions for part in function.body for node in ast.walk(part)]
    for parent in [*functions, *inner]:
        for field, value in ast.iter_fields(parent):
            if field in ("annotation", "returns") or (parent in functions and field != "body"):
                continue
            children = value if isinstance(value, list) else [value]
            for i, child in enumerate(children):
                for new in replacements(child) if isinstance(child, ast.AST) else ():
                    swapped = [*children[:i], new, *children[i + 1 :]]
                    setattr(parent, field, swapped if isinstance(value, list) else new)
                    text = ast.unparse(tree)
                    setattr(parent, field, value)
                    old, line = first_change(original, text)
                    if old not in given:
                        found[text] = Mutant(f"drop: {old}" if line == "pass" else line, text)
    return list(found.values())


def first_change(original: str, text: str) -> tuple[str, str]:
    pairs = zip(original.split("\n"), text.split("\n"))
    return next((old.strip(), new.strip()) for old, new in pairs if old != new)


def diff(reference: str, answer: str) -> str:
    before, after = (ast.unparse(ast.parse(text)).split("\n") for text in (reference, answer))
    return "\n".join(list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:40])
