"""Finds the statements that only draw a figure. They are slow, and are left out where no code of
the notebook or of its tests can look at a figure."""

import ast
import re
from collections.abc import Iterable

from propgrade.grading.statements import statements_in
from propgrade.kit.syntax import dotted_name, parse_what_parses

DRAWS = """annotate axhline axis axvline bar barh boxplot colorbar contour contourf errorbar figure
    fill_between grid hist imshow legend loglog pie plot scatter semilogx semilogy show step subplot
    suptitle text tight_layout title xlabel xlim xticks ylabel ylim yticks""".split()  # noqa: SIM905
ONLY_COMPUTES = re.compile(
    r"(len|range|str|min|max|sum|abs|round)|np\.(arange|linspace|array|sin|cos|exp|log|sqrt|abs)"
)
LOOKS_AT_A_FIGURE = re.compile(
    r"\b(gc[afi]|savefig|get_\w+|findobj|canvas|lines|patches|collections|axes|containers|texts"
    r"|images|mock|eval|exec|_\d*|Out)\b(?! in\b|,| =)"
)
PYPLOT = "matplotlib.pyplot"


def can_skip_drawing(cells: Iterable[str], tests: Iterable[str]) -> bool:
    """`cells` is all the code but the tests', with that of any module beside the notebook."""
    statements = [statement for cell in cells for statement in statements_in(cell)]
    meanings = {s.imports.get("plt") for s in statements if "plt" in s.binds}
    is_looked_at = any(LOOKS_AT_A_FIGURE.search(statement.source) for statement in statements)
    is_tested = any(
        LOOKS_AT_A_FIGURE.search(test) or re.search(r"\b(plt|matplotlib|ax|fig)\b", test)
        for test in tests
    )
    return meanings == {PYPLOT} and not (is_looked_at or is_tested)


def drawing_statements(cell: str) -> list[int]:
    """Their positions in the cell."""
    nodes, error = parse_what_parses(cell) if "plt." in cell else ([], None)
    return [] if error else [at for at, node in enumerate(nodes) if only_draws(node)]


def only_draws(node: ast.stmt) -> bool:
    """As `plt.plot(x, 2 * y)` does. `plt.plot(f(x))` also calls f, which may do anything."""
    if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)):
        return False
    outer, *inner = (n for n in ast.walk(node.value) if isinstance(n, ast.Call))
    module, _, function = (dotted_name(outer.func) or "").partition(".")
    is_pure = all(ONLY_COMPUTES.fullmatch(dotted_name(call.func) or "") for call in inner)
    binds = any(isinstance(part, ast.NamedExpr) for part in ast.walk(node))
    return module == "plt" and function in DRAWS and is_pure and not binds
