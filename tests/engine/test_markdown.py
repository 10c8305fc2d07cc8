"""Markdown and mathematics read as they do in Jupyter, and a student's text stays text."""

import html
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from propgrade.model.submission.notebook import Cell
from propgrade.model.submission.outputs import Output
from propgrade.pages import with_code
from propgrade.pages.cells import Formatter
from propgrade.pages.markdown import safe_html
from tests.engine.harness import REPOSITORY


def shown(source):
    return safe_html(source, {}, "markdown")


def reading(page):
    """The text, with each formula's signs between « and »."""

    def signs(formula):
        return "«" + re.sub(r"\s|[\u2061-\u2064]", "", html.unescape(untagged(formula))) + "»"

    def untagged(text):
        return re.sub(r"<[^>]*>", "", text)

    parts = re.split(r"(<math.*?</math>)", page)
    text = (signs(p) if p.startswith("<math") else html.unescape(untagged(p)) for p in parts)
    return " ".join("".join(text).split())


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("So $ w_0 $ is", "So «w0» is"),
        ("$a_i$ and $b_j$, $x^*$ or $y^*$", "«ai» and «bj», «x∗» or «y∗»"),
        (r"\(a_1\) \\(b_1\\) \[x^2\] \\[y^2\\] \[1\]", "«a1» «b1» «x2» «y2» [1]"),
        ("a\n\\begin{align}\nx &= 1 \\\\[4pt]\n- y &= 2\n\\end{align}\nb", "a «x=1−y=2» b"),
        (r"\[\begin{aligned}a&=b\\[2pt]&=c\end{aligned}\]", "«a=b=c»"),
        (r"\begin{equation}\begin{split}a&=b\label{x}\end{split}\end{equation}", "«a=b»"),
        (r"\begin{eqnarray*}a&=&b\nonumber\end{eqnarray*}", "«a=b»"),
        (r"$$f=\begin{cases}1&\text{if $x>0$}\\0&\text{else}\end{cases}$$", "«f={1ifx>00else»"),
        (r"$\text{if $x$ is 50% of a_b}$", "«ifxis50%ofa_b»"),
        (r"$\pmatrix{1&2\cr3&4}$ $\left<a\right>$", "«(1234)» «⟨a⟩»"),
        (r"$\operatorname*{argmin}_w \mathbb{R} \tag{2}$", "«argminwℝ(2)»"),
        (r"$\newcommand{\n}[2][2]{\|#2\|_#1}$ $\n{x}\n[1]y$", "«» «‖x‖2‖y‖1»"),
        (r"$\DeclareMathOperator{\Tr}{Tr}\def\vec#1{#1'}\Tr\vec x$", "«Trx′»"),
        ("$$a % a comment\n+ b$$", "«a+b»"),
        ("> $$\n> y=1\n> $$", "«y=1»"),
        (r"$5 and $10, \$3, 5$ or 10$. $2x$ or $2 $", "$5 and $10, $3, 5$ or 10$. «2x» or «2»"),
        ("It is $5 for $x$", "It is $5 for «x»"),
        ("$a\n\nb$", "$a b$"),
        ("`$x` $y$\n```\n$a$\n```\n\n    $b$", "$x «y» $a$ $b$"),
        ("|a|b|\n|-|-|\n|$|x|$|2|", "a b «|x|» 2"),
        ("$a<b$ if a<b and c>d <my guess> @@0@@", "«a<b» if a<b and c>d <my guess> @@0@@"),
        (r"$x_i_j$ $\frac{$", r"$x_i_j$ $\frac{$"),
    ],
)
def test_what_students_type(source, expected):
    assert reading(shown(source)) == expected


def test_the_layout_of_formulas():
    assert 'linethickness="0"' in shown(r"$\binom{n}{k}$")
    assert shown(r"$$a \\ b$$").count("<mtr>") == 2
    assert shown(r"$$\begin{bmatrix}1&2\\3&4\end{bmatrix}$$").count("<mtd") == 4
    assert 'display="block"' in shown("$$x$$") and "display=" not in shown("$x$")


def test_every_formula_of_the_lessons_is_typeset():
    for lesson in (REPOSITORY / "assignments").glob("*.md"):
        pages = [shown(text) for text in re.split(r"(?s)```.*?```", lesson.read_text())]
        assert "<math" in "".join(pages)
        assert not re.search(r"&#36;|merror|@@", "".join(pages)), lesson.name


def test_macros_hold_through_one_notebook():
    defines, uses = Cell("markdown", r"$\newcommand\w{abc}$"), Cell("markdown", r"$\w$")
    formatter = Formatter()
    formatter.text(defines)
    assert reading(formatter.text(uses)) == "«abc»"
    assert reading(formatter.output(Output("html", r"<p>$\w&lt;1$</p>"))) == "«abc<1»"
    assert reading(Formatter([uses, defines]).text(uses)) == "«abc»"
    assert reading(Formatter().text(uses)) == r"«\w»"


@pytest.mark.parametrize(
    "latex",
    [
        r"\def\a{\a\a}\a",
        r"\def\a#1{\a{#1#1}}\a x",
        r"\let\b\def \b\a{\sqrt\a}\a",
        "{" * 1100 + "x" + "}" * 1100,
        "x" + "'" * 6000,
    ],
    ids=range(5),
)
def test_a_formula_past_the_limits_is_shown_as_typed(latex):
    assert reading(shown(f"${latex}$ and on")) == f"${latex}$ and on"


class Inert(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "svg", "iframe", "style")
        for name, value in attributes:
            assert not name.startswith("on") and name not in ("id", "src")
            assert name != "href" or not value.startswith("javascript:")
            assert name != "style" or "position" not in value


PIECES = r"""$ $$ \( \) { } ` " > \text{ \href{ \color{ \def\a \a \begin{cases} \end{cases} & \\ ^ x
    <img+alt=" <a+href=" "+onerror=x+ <script> <svg+onload=x> <code> [a]( ) javascript: @@0@@
    &#64;@0@@ <td+style="position:fixed"> <math+style="position:fixed"> $"><script>$ $\frac12$"""


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PIECES.split()), max_size=12), st.sampled_from(["markdown", "html"])
)
def test_text_stays_text(pieces, markup):
    page = safe_html("".join(pieces).replace("+", " "), {}, markup)
    Inert().feed(page)
    assert "\n" not in page and "$" not in page  # the formgrader would read it as Markdown again


def test_words_between_backticks_are_code_and_stay_text():
    assert with_code("Use `a < b`, <b>`") == "Use <code>a &lt; b</code>, &lt;b&gt;`"
