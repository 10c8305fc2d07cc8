"""Finds the formulas in a text, so that Markdown leaves their stars and underscores alone.

The delimiters are Jupyter's, with two additions: `\\(` and `\\[` need no second backslash, and
"$5 and $10" is money. No search runs past the next opening of its kind, so the time is linear.
"""

import re
from dataclasses import dataclass

ENVIRONMENTS = (
    "align(?:at|ed)?|flalign|equation|eqnarray|gather(?:ed)?|multline|split|cases|array"
    "|(?:[pbBvV]|small)?matrix"
)
IN_PARAGRAPH = r"(?!\n[ \t]*\n)"
GAP = r"[\d.]{1,5}[a-z]{2}\]"  # the end of \\[4pt], which opens nothing
TEXT_WITH_FORMULAS = r"\\(?:text[a-z]{0,6}|mbox)\{[^{}$]*+(?:\$[^{}$]*+\$[^{}$]*+)++\}"
BETWEEN_DOLLARS = rf"(?:{TEXT_WITH_FORMULAS}|\\.|{IN_PARAGRAPH}[^$\\])++"
FORMULA_OR_CODE = re.compile(
    rf"""
      (?P<code>
          ^[ \t]*+(?P<fence>```++|~~~++)[^`\n]*+\n.*?(?:^[ \t]*+(?P=fence)|\Z)
        | (?<!`)(?P<ticks>`++)[^\n]*?(?<!`)(?P=ticks)(?!`)
        | \\`
      )
    | (?P<literal>\\{{1,2}}\$|@@\d{{1,9}}@@)
    | \$\$(?P<block>{BETWEEN_DOLLARS})\$\$
    | (?P<money>
          \$(?=\d[^$\n]*+(?:\$\d|(?<=\s)\$[\w\\]))  # $5 or $10; $5 for $x$
        | (?<=\d)\$[\s,.][^$\n]*+(?<=\d)\$          # 5$ or 10$
      )
    | \$(?P<inline>{BETWEEN_DOLLARS})\$
    | (?P<round>\\{{1,2}})\((?P<in_round>(?:{IN_PARAGRAPH}(?!\\\().)+?)(?P=round)\)
    | (?P<square>\\{{1,2}})\[(?!{GAP}|[\d ,]++\\\])  # \[1\] is Markdown for [1]
      (?P<in_square>(?:{IN_PARAGRAPH}(?!\\\[(?!{GAP})).)+?)(?P=square)\]
    | (?P<environment>
          \\begin\{{(?P<name>(?:{ENVIRONMENTS})\*?)\}}
          (?:(?!\\begin\{{(?P=name)\}}).)*?\\end\{{(?P=name)\}}
      )
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
PLACEHOLDER = re.compile(r"@@\d{1,9}@@")


@dataclass
class Formula:
    typed: str
    latex: str = ""  # with none, it only looks like a delimiter or a placeholder
    is_block: bool = False


def set_formulas_aside(source: str) -> tuple[str, dict[str, Formula]]:
    """The text with a placeholder for each formula, and the formulas by placeholder."""
    formulas: dict[str, Formula] = {}

    def set_aside(piece: re.Match[str]) -> str:
        if piece["code"] or piece["money"]:
            return piece[0]
        block = piece["block"] or piece["in_square"] or piece["environment"]
        latex = block or piece["inline"] or piece["in_round"] or ""
        if latex.count("\n") == latex.count("\n>"):  # it stands in a quotation
            latex = latex.replace("\n>", "\n")
        formulas[placeholder := f"@@{len(formulas)}@@"] = Formula(piece[0], latex, bool(block))
        return placeholder

    return FORMULA_OR_CODE.sub(set_aside, source.replace("\r\n", "\n")), formulas
