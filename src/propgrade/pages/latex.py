"""LaTeX as MathML, which a browser draws with no script.

math-core converts it. What Jupyter's MathJax accepts beyond that is first put in math-core's terms.
It is held to 0.8, because 0.9.0 takes twice as long for each bracket that is left open.
"""

import html
import re
from collections.abc import Iterator
from functools import lru_cache

import nh3
from math_core import LatexError, LatexToMathML

from propgrade.pages.formulas import Formula
from propgrade.pages.macros import Expander, Macro, Reader, Tokens, TooComplex, joined, tokens_of

MAX_TOKENS = 5000
MAX_NESTING = 1000  # tokens that could each open a level: math-core's recursion has no limit
SYNONYMS = r"""
    \def\cr{\\} \def\newline{\\} \def\pmb{\boldsymbol} \def\mathbfit{\boldsymbol}
    \def\mbox{\text} \def\hbox{\text} \def\textnormal{\text} \def\textup{\text}
    \def\mathnormal{} \def\mathup{\mathrm} \def\symbf{\mathbf} \def\mit{\it}
    \def\dotsb{\cdots} \def\dotsc{\ldots} \def\dotsi{\cdots} \def\dotsm{\cdots} \def\dotso{\ldots}
    \def\centerdot{\cdot} \def\shortmid{\mid} \def\shortparallel{\parallel} \def\intop{\int}
    \def\thickapprox{\approx} \def\thicksim{\sim} \def\varpropto{\propto} \def\smallint{\int}
    \def\smallsetminus{\setminus} \def\varliminf{\liminf} \def\varlimsup{\limsup}
    \def\LaTeX{\text{LaTeX}} \def\TeX{\text{TeX}} \def\framebox{\fbox} \def\nicefrac#1#2{{#1}/{#2}}
    \def\substack#1{\begin{subarray}{c}#1\end{subarray}}
    \def\matrix#1{\begin{matrix}#1\end{matrix}} \def\pmatrix#1{\begin{pmatrix}#1\end{pmatrix}}
    \def\cases#1{\begin{cases}#1\end{cases}} \def\eqalign#1{\begin{aligned}#1\end{aligned}}
    \def\displaylines#1{\begin{gathered}#1\end{gathered}}
    \def\overunderset#1#2#3{\overset{#1}{\underset{#2}{#3}}}
    \def\ref#1{\text{#1}} \def\eqref#1{\text{(#1)}} \def\label#1{} \def\require#1{}
    \newcommand\smash[2][]{{#2}} \def\rlap#1{{#1}} \def\llap#1{{#1}} \def\vcenter#1{{#1}}
    \newcommand\bbox[2][]{\boxed{#2}} \def\colorbox#1#2{\fbox{#2}}
"""
IGNORED = """nonumber notag strut hfil hfill allowbreak nobreak shoveleft shoveright
    tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge"""
ENVIRONMENTS = {  # Jupyter numbers no equation unless it has a \tag
    **dict.fromkeys(["align", "alignat", "alignedat", "flalign", "split"], "aligned"),
    **dict.fromkeys(["equation", "gather", "multline"], "gathered"),
    "eqnarray": "darray",
    "smallmatrix": "matrix",
}
TEXT = {r"\text", r"\textbf", r"\textit", r"\textrm", r"\textsf", r"\texttt"}
IN_TEXT = {"_": r"\_", "&": r"\&", "#": r"\#", "%": r"\%", "^": "ˆ", " ": "~"}
IN_MATH = {"%": r"\%", "#": r"\#", "’": "'"}
SIZED = re.compile(r"\\(left|right|middle|[bB]igg?[lr]?)")
ANGLES = {"<": r"\langle", ">": r"\rangle"}
DEPTH = {"{": 1, r"\begin": 1, r"\left": 1, "}": -1, r"\end": -1, r"\right": -1}

CONVERTER = LatexToMathML(
    ignore_unknown_commands=True, allow_unreliable_rendering=True, fancy_error=False
)
TAGS = """math mi mn mo ms mspace mtext mrow mfrac msqrt mroot mstyle mpadded mphantom msub msup
    msubsup munder mover munderover mmultiscripts mprescripts mtable mtr mtd menclose merror
    b i code"""
ATTRIBUTES = """display displaystyle scriptlevel mathvariant stretchy symmetric largeop form accent
    accentunder movablelimits minsize maxsize lspace rspace linethickness width height depth
    voffset notation style"""
CLEANER = nh3.Cleaner(tags=set(TAGS.split()), attributes={"*": set(ATTRIBUTES.split())})


@lru_cache(maxsize=64)
def macros_after(definitions: tuple[str, ...]) -> dict[str, Macro]:
    expander = Expander({f"\\{name}": Macro([]) for name in IGNORED.split()}, allowance=10_000)
    for latex in SYNONYMS, *definitions:
        try:
            expander.expand(latex)
        except TooComplex:
            break
    return expander.macros


def mathml(formula: Formula, expander: Expander) -> str:
    """A formula that cannot be converted is shown as it was typed."""
    try:
        tokens = in_rows(list(translated(expander.expand(formula.latex))))
        if len(tokens) > MAX_TOKENS or sum(token[0] in "\\{^_" for token in tokens) > MAX_NESTING:
            raise TooComplex
        converted = CONVERTER.convert_with_local_state(
            joined(tokens), displaystyle=formula.is_block
        )
    except (LatexError, TooComplex):
        return f"<code>{html.escape(formula.typed)}</code>"
    return CLEANER.clean(converted)


def translated(tokens: Tokens) -> Iterator[str]:
    """From what MathJax accepts into what math-core does."""
    reader = Reader(tokens)
    while reader.stack:
        token = reader.stack.pop()
        if token in (r"\begin", r"\end"):
            yield from environment(token, reader)
        elif token in TEXT:
            yield from text(token, reader.argument())
        elif token == r"\tag":
            before, after = ([], []) if reader.takes("*") else (["("], [")"])
            yield from [r"\qquad", *text(r"\text", [*before, *reader.argument(), *after])]
        elif token == r"\\" and reader.stack[-1:] == ["["]:
            reader.option()  # the gap between two rows
            yield token
        elif token == r"\hspace":
            reader.takes("*")
            yield token
        elif SIZED.fullmatch(token) and reader.peek() in ANGLES:
            yield from [token, ANGLES[reader.stack.pop()]]
        else:
            yield IN_MATH.get(token, token)


def environment(side: str, reader: Reader) -> Tokens:
    typed = reader.argument()
    name = "".join(typed).rstrip("*")
    tokens = [side, "{", *(ENVIRONMENTS.get(name) or typed), "}"]
    if side == r"\begin" and name in ("alignat", "alignedat"):
        reader.argument()  # the number of columns
    return [*tokens, *"{rcl}"] if side == r"\begin" and name == "eqnarray" else tokens


def text(command: str, words: Tokens) -> Tokens:
    """Text may hold formulas of its own, and signs that are special elsewhere."""
    tokens, is_text = ["{", command, "{"], True
    for token in words:
        if token in ("$", r"\(", r"\)"):
            tokens += ["}"] if is_text else [command, "{"]
            is_text = not is_text
        elif token != " " or not tokens[-1][1:].isalpha():  # a space ends a command's name
            tokens.append(IN_TEXT.get(token, token) if is_text else token)
    return [*tokens, "}", "}"]


def in_rows(tokens: Tokens) -> Tokens:
    """A line break also counts outside any environment."""
    depth, outermost = 0, set()
    for token in tokens:
        depth += DEPTH.get(token, 0)
        if not depth:
            outermost.add(token)
    if r"\\" not in outermost:
        return tokens
    name = "aligned" if "&" in outermost else "gathered"
    return [*tokens_of(rf"\begin{{{name}}}"), *tokens, *tokens_of(rf"\end{{{name}}}")]
