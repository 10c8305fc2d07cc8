"""Follows imports without running them: from a statement to names, and from a name to a file.

`package` is the folders that hold the importing file. It makes a relative import absolute.
"""

import ast
from collections.abc import Callable, Iterator, Sequence


def origin_of(node: ast.ImportFrom, package: Sequence[str] = ()) -> str:
    """The module after `from`."""
    above = package[: max(0, len(package) + 1 - node.level)] if node.level else ()
    return ".".join(filter(None, [*above, node.module]))


def import_targets(node: ast.AST, package: Sequence[str] = ()) -> dict[str, str]:
    """The dotted name behind each name that an import binds. Other nodes give nothing."""
    if isinstance(node, ast.Import):
        roots = [(a.asname, a.name, a.name.partition(".")[0]) for a in node.names]
        return {alias or root: name if alias else root for alias, name, root in roots}
    if isinstance(node, ast.ImportFrom):
        origin = origin_of(node, package)
        return {a.asname or a.name: f"{origin}.{a.name}".lstrip(".") for a in node.names}
    return {}


def modules_imported(tree: ast.AST, package: Sequence[str] = ()) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield origin_of(node, package)


def split_at_module(dotted: str, is_module: Callable[[str], object]) -> tuple[str, str]:
    """The longest start of a dotted name that is a module, or "" if none is; and the rest."""
    parts = dotted.split(".")
    lengths = range(len(parts), 0, -1)
    length = next((n for n in lengths if is_module(".".join(parts[:n]))), 0)
    return ".".join(parts[:length]), ".".join(parts[length:])


def files_of(module: str) -> tuple[str, str]:
    """The paths at which a module may be."""
    stem = module.replace(".", "/")
    return f"{stem}.py", f"{stem}/__init__.py"


def module_names(file: str) -> list[str]:
    """Every name that could import a file, whichever of its folders is on the path."""
    if not file.endswith(".py"):
        return []
    parts = file.removesuffix(".py").removesuffix("/__init__").split("/")
    return [".".join(parts[start:]) for start in range(len(parts))]
