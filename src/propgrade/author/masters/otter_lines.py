"""The comments by which otter marks the lines of a cell."""

import contextlib
import re
import tokenize

from propgrade.author.markers import statement_spans
from propgrade.author.masters.master import SavedCell, indent_of, lines_outside, without_regions

SOLUTION = (
    re.compile(r"^\s*#+ ?(BEGIN SOLUTION|(?i:begin solution( no prompt)?\W*$))"),
    re.compile(r"(?i)# ?END SOLUTION\W*$"),
)
IGNORED = re.compile(r"(?i)^\s*#\s*BEGIN\s*IGNORE"), re.compile(r"(?i)# END IGNORE\s*$")
PROMPT_STRING = re.compile(r"""(?ms)^\s*?("{3}|'{3}) *# BEGIN PROMPT.*?# END PROMPT *$\n?""")
LEFT_OUT = re.compile(r"# ?(SOLUTION NO PROMPT|BEGIN PROMPT|END PROMPT|SEED)\s*$")
SOLUTION_LINE = re.compile(r"# ?SOLUTION")
TARGETS = re.compile(r"\s*[\w.]+(\[.*?\])*(\s*,\s*[\w.]+(\[.*?\])*)*\s*=(?!=)")
CALL_TO_OTTER = re.compile(
    r"(?m)^(import otter|from otter\b.* import [\w, ]+|grader ?= ?otter\.Notebook\(.*\)"
    r"|grader\.(check|check_all|export|to_pdf)\(.*\));? *(#.*)?$\n?"
)


def without_ignored(cell: SavedCell) -> str:
    source = cell.source
    if any(map(IGNORED[0].search, source.split("\n"))):
        source = without_regions(cell, source, *IGNORED)
    return "\n".join(line for line in source.split("\n") if not line.rstrip().endswith("# IGNORE"))


def marks_a_solution(source: str) -> bool:
    """A comment such as `# SOLUTION below` may have a line to itself, and then marks nothing."""
    return any(
        SOLUTION[0].search(line) or (SOLUTION_LINE.search(line) and line.lstrip()[0] != "#")
        for line in source.split("\n")
    )


def skeleton(cell: SavedCell) -> str:
    """What students get of a cell in a solution block."""
    lines = []
    for line, is_opening in lines_outside(cell, on_one_line(cell.source), *SOLUTION):
        if LEFT_OUT.search(line) or (is_opening and "NO PROMPT" in line.upper()):
            continue
        if is_opening:
            line = f"{indent_of(line)}..."
        elif SOLUTION_LINE.search(line):
            line = f"{kept[0]} ..." if (kept := TARGETS.match(line)) else f"{indent_of(line)}..."
        lines.append(line)
    return "\n".join(lines)


def on_one_line(source: str) -> str:
    """A marker on the first or last line of a long statement stands for all of it. So only its
    first line is kept, with the marker."""
    lines, spans = source.split("\n"), list[tuple[int, int]]()
    with contextlib.suppress(tokenize.TokenError, SyntaxError):  # as far as the cell is Python
        for start, end in statement_spans(source):
            spans.append((start, end - 1))
    for first, last in reversed(spans):
        ends = filter(None, (SOLUTION_LINE.search(lines[at]) for at in (first, last)))
        has_region = any(mark.search(line) for mark in SOLUTION for line in lines[first:last])
        if first < last and (marker := next(ends, None)) and not has_region:
            lines[first : last + 1] = [f"{lines[first]}  {marker.string[marker.start() :]}"]
    return "\n".join(lines)


def without_prompts(source: str) -> str:
    return PROMPT_STRING.sub("", source).rstrip("\n")


def without_otter(source: str) -> str:
    """Less the lines that import otter or call it."""
    return CALL_TO_OTTER.sub("", source)


def with_seed(source: str, variable: str, value: object) -> str:
    assignment = rf"(?m)^([ \t]*{re.escape(variable)})[ \t]*=(?!=).*"
    return re.sub(assignment, lambda found: f"{found[1]} = {value!r}", source)
