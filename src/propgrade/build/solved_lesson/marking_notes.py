"""Finds what a model answer says to markers, so that it does not go out to students.

A note in brackets or in a comment has a clear end, so it is cut. In running text only a person can
tell where a note ends, or whether it is one, so the sentence is reported as a doubt.
"""

import io
import re
import tokenize
from dataclasses import dataclass, field

NUMBER = r"(?:\d*[.,/]?\d+|[½¼¾]|\b(?:half(?: an?)?|one|two|three|four|five|six|ten))"
POINTS = rf"{NUMBER}[ -]?(?:(?:bonus|extra|more) )?points?\b"
STAFF = r"(?:(?-i:TA)s?|markers?|graders?|tutors?|staff|instructors?)"
SIGNS = [
    rf"{NUMBER}[ -]?(?:(?:bonus|extra|more) )?(?:marks?|pts?)\b",
    rf"{POINTS}(?: (?:for(?! which)|each|if|off|max\w*|in (?:all|total))\b|\s*:)",
    r"\d ?points? per\b|\s[-–—] ?[\d.]+ ?points?\W*$",
    rf"\b(?:worth|give|award|deduct|dock|lose|earn)s? (?:up to |at most )?{POINTS}",
    r"\b(?:points?|marks?|pts)\s*[:=]\s*[-+−]?[\d.]+(?![\d.]*[,\w])",
    r"\b(?:full|half|partial|no|extra|give) (?:marks|credit)\b|\b(?:full|partial) points\b",
    rf"\b(?:notes? (?:to|for)|for) (?:the )?{STAFF}\b|\b{STAFF}(?: notes?| only)?[*_]*\s*:",
    rf"\b{STAFF} (?:should|must|may|can|please)\b",
    r"\b(?:marking|grading|scoring)(?: (?:note|guide|scheme)\w*|[*_]*\s*:)|\bmark scheme|\brubric",
    r"\bbe (?:lenient|generous|strict)\b|\b(?:do not|don.t) (?:penali[sz]e|deduct)\b",
    r"(?:^\W*|\b(?:also|not|don.t) )accept\b(?! (?:the null|\$?H))",
]
OF_MARKING = re.compile("|".join(SIGNS), re.IGNORECASE)
ONLY_POINTS = re.compile(rf"\W*{POINTS}\W*", re.IGNORECASE)
FOR_STAFF = re.compile(
    r"^[ \t#=]*BEGIN (HIDDEN TESTS|MARK SCHEME).*?(?:END \1[^\n]*\n?|\Z)", re.I | re.M | re.S
)
SOLUTION_LINE = re.compile(
    r"(?m)^[ \t#=]*(?:BEGIN|END) SOLUTION(?: NO PROMPT)?[ #=]*$\n?"
    r"|(?<=\S) *# ?(?:SOLUTION(?: NO PROMPT)?|SEED) *$"
)
MARKDOWN_COMMENT = re.compile(r"(?ms)[ \t]*<!--.*?(?:-->|\Z)|^\[[^]\n]*\]: (?:#|<>) [^\n]*")
ASIDE = re.compile(
    r"\s*(?P<stress>[*_]{0,2})"
    r"(?:\((?:[^()]|\([^()]*\))*\)|\[(?:[^][]|\[[^][]*\])*\](?!\()|(?<!\S)\{[^{}]*\})"
    r"(?P=stress)"
)
END_OF_SENTENCE = re.compile(r"(?<=[.!?])\s+|\n\s*\n|\n(?=\s*[-*+|#])")


@dataclass
class ModelAnswer:
    """As students get it."""

    text: str
    cut: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # sentences that are still in the text

    def remove(self, found: re.Match[str]) -> str:
        self.cut.append(on_one_line(found[0]))
        return ""


def on_one_line(text: str) -> str:
    return " ".join(text.split())


def is_note(text: str) -> bool:
    text = on_one_line(text)
    return bool(OF_MARKING.search(text) or ONLY_POINTS.fullmatch(text))


def without_regions(source: str) -> ModelAnswer:
    """Without what nbgrader's own markers set apart."""
    answer = ModelAnswer("")
    answer.text = FOR_STAFF.sub(answer.remove, SOLUTION_LINE.sub("", source)).strip("\n")
    return answer


def written_answer(source: str) -> ModelAnswer:
    answer = without_regions(source)
    text = MARKDOWN_COMMENT.sub(answer.remove, answer.text)
    text = ASIDE.sub(lambda aside: answer.remove(aside) if is_note(aside[0]) else aside[0], text)
    answer.doubts = [on_one_line(each) for each in END_OF_SENTENCE.split(text) if is_note(each)]
    answer.text = f"**Model answer.**\n\n{text.strip()}"
    return answer


def code_answer(source: str) -> ModelAnswer:
    """A note takes with it the lines of comment that directly follow it."""
    answer = without_regions(source)
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(answer.text).readline))
    except (SyntaxError, tokenize.TokenError):  # a cell in another language, such as %%bash
        answer.doubts = list(filter(is_note, answer.text.splitlines()))
        return answer
    lines, last_cut = dict(enumerate(answer.text.split("\n"), 1)), None
    for token in tokens:
        row, column = token.start
        if token.type == tokenize.COMMENT:
            code = lines[row][:column].rstrip()
            if is_note(token.string) or (last_cut == row - 1 and not code):
                answer.cut.append(token.string)
                last_cut, lines[row] = row, code
                if not code:
                    del lines[row]
        elif token.type == tokenize.STRING and is_note(token.string) and " " in token.string:
            answer.doubts.append(on_one_line(token.string))
    answer.text = "\n".join(lines.values())
    return answer
