"""Finds code that raises nothing, and yet may give other results in pandas 3 than in pandas 2.

It reads the code without running it, so it errs on the side of finding too much.
"""

import ast
import re
from collections.abc import Iterator

CHANGES_A_PART = "changes a part of a table, which in pandas 3 does not change the table"
OBJECT_TEXT = "may expect text to have the dtype object, where pandas 3 has str"
MISSING_TEXT = "may expect missing text to be None or 'nan', where pandas 3 has NaN"
BY_POSITION = "may set an entry by position, which pandas 3 takes as a label"
UNUSED_CATEGORIES = "groups without `observed=`, so pandas 3 leaves out unused categories"
GROUPING_COLUMNS = "applies a function to groups, which in pandas 3 lack the grouping columns"
OWN_AGGREGATE = "passes a function that pandas 2 swaps for its own, and pandas 3 does not"
BOTH_AXES = "may reduce a table, by columns in pandas 2 and to one number in pandas 3"
INFERRED_DTYPE = "may rely on a dtype that pandas 2 infers, and pandas 3 does not"
GAPS_OR_ORDER = "calls a method that treats gaps or ties otherwise in pandas 3"
NANOSECONDS = "reads dates as numbers, which pandas 3 need not count in nanoseconds"

INDEXERS = ("loc", "iloc", "at", "iat")
SHARING_METHODS = ("to_numpy", "squeeze", "transpose", "head", "tail", "to_frame", "xs", "get")
AGGREGATING = ("agg", "aggregate", "transform", "apply", "pivot_table", "crosstab")
CATEGORIES = {"category", "Categorical", "CategoricalDtype", "cut", "qcut"}
SWAPPED = ("np.std", "np.var", "np.median", "sum", "min", "max")


def changed_idioms(tree: ast.AST, has_categories: bool) -> list[tuple[str, str]]:
    """Each such piece of code, with what is at stake."""
    nodes = list(ast.walk(tree))
    words = {word for node in nodes for word in words_in(node)}
    found = [(node, CHANGES_A_PART) for node in changes_to_parts(nodes)]
    found += [(node, risk) for node in nodes if (risk := risk_of(node, words))]
    found += [(node, BY_POSITION) for node in stores_by_position(nodes)]
    for call in calls_among(nodes, "groupby", "pivot_table"):
        is_stated = any(keyword.arg == "observed" for keyword in call.keywords)
        if not is_stated and (has_categories or makes_categories_for(call, nodes)):
            found.append((call, UNUSED_CATEGORIES))
    return [(ast.unparse(node), risk) for node, risk in found]


def words_in(node: ast.AST) -> list[str]:
    """The name, attribute or text that a node is."""
    fields = (getattr(node, field, None) for field in ("id", "attr", "value"))
    return [field for field in fields if isinstance(field, str)]


def called_name(node: ast.AST) -> str:
    return "".join(words_in(node.func)) if isinstance(node, ast.Call) else ""


def calls_among(nodes: list[ast.AST], *names: str) -> Iterator[ast.Call]:
    return (node for node in nodes if isinstance(node, ast.Call) and called_name(node) in names)


def risk_of(node: ast.AST, words: set[str]) -> str:
    """`words` are all those of the code around it."""
    match node:
        case ast.Name(id="object") | ast.Constant(value="object" | "O"):
            return OBJECT_TEXT
        case ast.Attribute(attr="dtype" | "dtypes" | "object_" | "is_object_dtype"):
            return OBJECT_TEXT
        case ast.Constant(value="nan" | "None"):
            return MISSING_TEXT
        case ast.Lambda() | ast.ListComp() | ast.GeneratorExp():
            return MISSING_TEXT if re.search("is (not )?None", ast.unparse(node)) else ""
        case ast.Call():
            return risk_of_call(node, words)
    return ""


def risk_of_call(call: ast.Call, words: set[str]) -> str:
    passed = [*call.args, *(keyword.value for keyword in call.keywords)]
    given = {ast.unparse(part) for each in passed for part in listed_parts(each)}
    keywords, is_numpys = {k.arg for k in call.keywords}, ast.unparse(call.func).startswith("np.")
    is_on_columns = isinstance(getattr(call.func, "value", None), ast.Subscript)
    match called_name(call):
        case name if name in AGGREGATING and given.intersection(SWAPPED):
            return OWN_AGGREGATE
        case "apply" if "groupby" in words and not (is_on_columns or "include_groups" in keywords):
            return GROUPING_COLUMNS
        case "sum" | "prod" | "std" | "var" if is_numpys and len(passed) == 1:
            return "" if isinstance(passed[0], ast.Compare) else BOTH_AXES
        case "replace" if any(not isinstance(getattr(p, "value", 0), str) for p in passed):
            return INFERRED_DTYPE
        case "fillna" if given & {"True", "False"}:
            return INFERRED_DTYPE
        case "DataFrame" | "Series" if "concat" in words and not (call.args or "data" in keywords):
            return INFERRED_DTYPE
        case "pct_change" | "stack" | "argsort" if not is_numpys:
            return GAPS_OR_ORDER
        case "value_counts" if "sort" in keywords or "groupby" in words:
            return GAPS_OR_ORDER
        case "isinstance" if "np.ndarray" in given:
            return OBJECT_TEXT
        case "astype" if given & {"str", "'str'"} and "dropna" not in words:
            return MISSING_TEXT
        case "astype" if re.search("int|float", "".join(given)):
            return NANOSECONDS if re.search(r"(?i)(\b|_)(date|time)", " ".join(words)) else ""
    return ""


def makes_categories_for(grouping: ast.Call, nodes: list[ast.AST]) -> bool:
    """Whether the code makes categories, other than from that call's result."""
    calls = (node for node in nodes if isinstance(node, ast.Call))
    return any(
        CATEGORIES.intersection(word for part in ast.walk(call) for word in words_in(part))
        for call in calls
        if grouping not in ast.walk(call.func)
    )


def stores_by_position(nodes: list[ast.AST]) -> Iterator[ast.AST]:
    """As in `s[0] = 1`, unless `s` is plainly an array, a list or a dict."""
    loops = [node for node in nodes if isinstance(node, ast.For)]
    counters = {ast.unparse(loop.target) for loop in loops if called_name(loop.iter) == "range"}
    assignments = [node for node in nodes if isinstance(node, ast.Assign)]
    plain = {
        ast.unparse(node.targets[0])
        for node in assignments
        if ast.unparse(node.value).startswith(("np.", "[", "{", "list(", "dict("))
    }
    for node in assignments:
        match node.targets[0]:
            case ast.Subscript(value=ast.Name(id=name), slice=key) if name not in plain:
                if ast.unparse(key) in counters or ast.unparse(key).lstrip("-").isdigit():
                    yield node


def listed_parts(node: ast.AST) -> Iterator[ast.AST]:
    """An argument, or all that it lists."""
    yield node
    for part in node.values if isinstance(node, ast.Dict) else getattr(node, "elts", []):
        yield from listed_parts(part)


def changes_to_parts(nodes: list[ast.AST]) -> Iterator[ast.AST]:
    """As in `t["a"][0] = 1`, or in `column = t["a"]` and then `column += 1`."""
    parts = set(names_of_parts(nodes))
    for node in nodes:
        for changed in changed_by(node):
            while isinstance(changed, ast.Attribute) and changed.attr in INDEXERS:
                changed = changed.value
            if is_part(changed) or (isinstance(changed, ast.Name) and changed.id in parts):
                yield node


def changed_by(node: ast.AST) -> Iterator[ast.AST]:
    """The objects that a statement or a call changes in place."""
    if isinstance(node, ast.Assign | ast.AugAssign):
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            for stored in listed_parts(target):
                if isinstance(stored, ast.Subscript | ast.Attribute):
                    yield stored.value
                elif isinstance(node, ast.AugAssign):
                    yield stored
    elif isinstance(node, ast.Call) and called_name(node) in ("shuffle", "fill_diagonal"):
        yield from node.args[:1]
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        is_in_place = any(keyword.arg == "inplace" for keyword in node.keywords)
        if is_in_place or node.func.attr in ("update", "sort"):
            yield node.func.value


def is_part(node: ast.AST) -> bool:
    """Whether in pandas 2 an expression may share its data with the table that it comes from."""
    if isinstance(node, ast.Attribute):
        return ast.unparse(node.value) != "self"
    if isinstance(node, ast.Call):
        is_shallow = any(keyword.arg == "deep" for keyword in node.keywords)
        return is_shallow or called_name(node) in SHARING_METHODS
    return isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Compare | ast.UnaryOp)


def names_of_parts(nodes: list[ast.AST]) -> Iterator[str]:
    """The variables and parameters that are given a part of another variable."""
    functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
    for node in nodes:
        if isinstance(node, ast.Assign) and is_part(node.value):
            whole = ast.unparse(node.value).partition("[")[0].partition(".")[0]
            yield from (t.id for t in node.targets if isinstance(t, ast.Name) and t.id != whole)
        elif isinstance(node, ast.For) and called_name(node.iter) in ("items", "iterrows"):
            yield from (part.id for part in listed_parts(node.target) if isinstance(part, ast.Name))
        elif isinstance(node, ast.Call) and (function := functions.get(called_name(node))):
            pairs = zip(function.args.args, node.args)
            yield from (parameter.arg for parameter, passed in pairs if is_part(passed))
