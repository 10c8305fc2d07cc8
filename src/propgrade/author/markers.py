"""The comments that mark a solution's lines in code of which the rest is given to students."""

import ast
import io
import re
import textwrap
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass

from propgrade.model.errors import Problem

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
OPENS = re.compile(r"\s*#+ *BEGIN SOLUTION\b.*", re.IGNORECASE)
CLOSES = re.compile(r"\s*#+ *END SOLUTION\b.*", re.IGNORECASE)
TRAILS = re.compile(r"\s*#+ *SOLUTION( NO PROMPT)?\s*$")
MISSPELT = re.compile(r"#\W*((?i:(BEGIN|START|END)[\W_]*SOLU)|SOLUTIONS?\W*(BEGIN|START|END|$))")


@dataclass
class Part:
    """Lines that are all given, or all part of the solution. The markers are not among them."""

    lines: list[str]
    is_solution: bool = False
    is_one_statement: bool = False  # it was marked by a comment at its end

    @property
    def margin(self) -> str:
        code = (line for line in self.lines if line.strip() and not line.lstrip().startswith("#"))
        return margin_of(next(code, ""))

    @property
    def hint(self) -> str:
        """A single statement without its value, as in `total = ...`."""
        text = textwrap.dedent("\n".join(self.lines))
        try:
            (statement,) = ast.parse(text).body if self.is_one_statement else []
        except (SyntaxError, ValueError):
            return ""
        if not isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return):
            return ""
        statement.value = ast.Constant(...)
        return ast.unparse(statement)


def margin_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def has_markers(source: str) -> bool:
    return any(part.is_solution for part in parts_of(source))


def parts_of(source: str) -> list[Part]:
    """A region that is never closed runs to the end."""
    lines, parts = source.split("\n"), [Part([])]
    ends, position = dict(marked_statements(lines)), 0
    while position < len(lines):
        line, is_inside = lines[position], parts[-1].is_solution
        if position in ends and not is_inside:
            statement = [TRAILS.sub("", each) for each in lines[position : ends[position]]]
            parts += [Part(statement, True, True), Part([])]
            position = ends[position]
            continue
        if OPENS.fullmatch(line):
            parts.append(Part([], is_solution=True))
        elif CLOSES.fullmatch(line) and is_inside:
            parts.append(Part([]))
        elif MISSPELT.search(line) and not is_inside:
            raise Problem(
                f"`{line.strip()}` marks nothing. Put `# BEGIN SOLUTION` and `# END SOLUTION` on "
                "lines of their own, or `# SOLUTION` at the end of a statement."
            )
        else:
            parts[-1].lines.append(line)
        position += 1
    return [part for part in parts if "".join(part.lines).strip() or not part.is_solution]


def marked_statements(lines: list[str]) -> Iterator[tuple[int, int]]:
    """Where each statement with a `# SOLUTION` starts and ends. A block's header takes its body."""
    if not any(map(TRAILS.search, lines)):
        return
    spans = list(statement_spans("\n".join(lines)))
    for index, (start, end) in enumerate(spans):
        if any(map(TRAILS.search, lines[start:end])):
            for inner_start, inner_end in spans[index + 1 :]:
                if len(margin_of(lines[inner_start])) <= len(margin_of(lines[start])):
                    break
                end = inner_end
            yield start, end


def statement_spans(source: str) -> Iterator[tuple[int, int]]:
    layout = (tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT)
    start = None
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.NEWLINE and start is not None:
            yield start, token.start[0]
            start = None
        elif start is None and token.type not in layout:
            start = token.start[0] - 1


def with_gaps(source: str) -> str:
    """What students get. Only the first gap raises, so they can try each part as they write it."""
    lines, filler = [], "raise NotImplementedError()"
    for part in parts_of(source):
        if part.is_solution:
            prompt = f"# YOUR CODE HERE: {part.hint}" if part.hint else "# YOUR CODE HERE"
            lines += [part.margin + prompt, part.margin + filler]
            filler = "pass"
        else:
            lines += part.lines
    return "\n".join(lines)


def with_regions(source: str) -> str:
    """With nbgrader's own markers around each part of the solution."""
    lines = []
    for part in parts_of(source):
        marked = [part.margin + BEGIN, *part.lines, part.margin + END]
        lines += marked if part.is_solution else part.lines
    return "\n".join(lines)
