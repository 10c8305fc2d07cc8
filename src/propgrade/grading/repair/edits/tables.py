"""Small edits of code that works on pandas' tables: a step or an option that was forgotten."""

import ast
from collections.abc import Iterator

from propgrade.grading.repair.source import COMMON, LIKELY, Edit, Source
from propgrade.model.slips import Slip

STEPS = """copy() dropna() drop_duplicates() fillna(0) reset_index(drop=True) reset_index()
    sort_index() astype(float) astype(int) astype('category') str.strip()
    str.lower()""".split()  # noqa: SIM905
OPTIONS = {
    "sort_values": ["ascending=False", "kind='stable'"],
    "reset_index": ["drop=True"],
    "drop_duplicates": ["keep='last'"],
    "groupby": ["dropna=False", "as_index=False", "observed=False"],
    "merge": ["how='left'", "how='outer'"],
    "to_numeric": ["errors='coerce'"],
    "to_datetime": ["errors='coerce'", "dayfirst=True"],
    "value_counts": ["normalize=True"],
    "std": ["ddof=0"],
    "var": ["ddof=0"],
}
PAIRS = "loc iloc; idxmin idxmax; idxmin argmin; idxmax argmax; size count; mean median; isna notna"
TWINS = [pair.split() for pair in PAIRS.split(";")]


def table_edits(source: Source) -> Iterator[Edit]:
    for node, parent in source.parents.items():
        if isinstance(node, ast.Attribute):
            for other in (o for pair in TWINS if node.attr in pair for o in pair if o != node.attr):
                yield source.replace(
                    node, f"{source.atom(node.value)}.{other}", Slip.FUNCTION, LIKELY
                )
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            arguments = [source.of(part) for part in (*node.args, *node.keywords)]
            for option in OPTIONS.get(node.func.attr, []):
                call = f"{source.of(node.func)}({', '.join([*arguments, option])})"
                yield source.replace(node, call, Slip.ARGUMENT, LIKELY)
        if isinstance(parent, ast.Assign | ast.Return) and parent.value and parent.value is node:
            for step in STEPS:
                yield source.replace(node, f"{source.atom(node)}.{step}", Slip.TABLE_STEP, COMMON)
        elif isinstance(parent, ast.Expr) and (table := receiver(node)):
            yield source.replace(node, f"{table} = {source.of(node)}", Slip.TABLE_STEP, LIKELY)


def receiver(node: ast.AST) -> str | None:
    """The `table` of `table.dropna()`, whose result a student may think is kept."""
    match node:
        case ast.Call(ast.Attribute(ast.Name() | ast.Subscript() as table)):
            return ast.unparse(table)
    return None
