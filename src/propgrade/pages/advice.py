"""What to tell a student about one exercise: what is wrong, where, and on which input.

One counterexample is told, and what the student's own code can put into it is cut short. So a page
shows a few hidden inputs, even to an answer that has logged them all.
"""

import re
from dataclasses import dataclass, field

from propgrade.kit.wording import brief, clip
from propgrade.model.report import Marks, NearMiss, Story, Verdict
from propgrade.model.slips import Slip
from propgrade.pages import number
from propgrade.pages.slips import slips_in_words

DOCSTRING = re.compile(r'(?ms)^([ \t]*def [^\n]*\n)\s*r?""".*?"""[ \t]*\n')
CONTEXT = 6  # lines of code on either side of a marked one
GAP = ("…", False)
LONGEST_CALL = 1200
EDITS = {1: "one small edit", 2: "two small edits"}


@dataclass
class Advice:
    is_blank: bool = False  # not attempted
    headline: str = ""
    details: list[str] = field(default_factory=list)
    credit: str = ""  # how near to right it is, and what that earns
    code: list[tuple[str, bool]] = field(default_factory=list)  # each line; whether it is marked
    caption: str = ""
    repair: list[str] = field(default_factory=list)
    verdict: Verdict | None = None  # whose counterexample is told
    example_title: str = ""
    example: Story = field(default_factory=list)
    stand_ins: str = ""


def advice_on(marks: Marks, for_staff: bool) -> Advice:
    near_miss, advice = marks.near_miss, Advice()
    if marks.is_unattempted and not near_miss:
        return Advice(is_blank=True)
    if marks.stand_ins:
        advice.stand_ins = (
            f"Marked with a right stand-in for your {' and '.join(marks.stand_ins)}, "
            "so that one mistake costs only once."
        )
    if marks.is_stored:
        tell_value(advice, marks)
        return advice
    if marks.shortcut:
        advice.headline = marks.shortcut[0][1]
    elif verdict := marks.main_failure:
        tell_failure(advice, marks, verdict)
    advice.credit = credit(marks)
    advice.code = marked_code(marks)
    advice.caption = caption(marks, advice.code) if advice.example else ""
    advice.repair = near_miss.repair if near_miss and for_staff else []
    return advice


def tell_value(advice: Advice, marks: Marks) -> None:
    """A stored answer has no counterexample, and no code to mark."""
    story = [(kind, shortened(kind, words)) for v in marks.verdicts for kind, words in v.lines]
    told = [words for _, words in story]
    advice.verdict, advice.headline = (
        marks.verdicts[0],
        ". ".join(w.rstrip(".") for w in told) + ".",
    )
    if marks.is_full:
        advice.headline = ""
    elif marks.hint:
        advice.details = [f"This matches a known mistake, “{marks.mistake}”. Hint: {marks.hint}"]
    elif marks.near_miss and marks.near_miss.slips:
        advice.details = [f"What to look at: {slips_in_words(marks.near_miss.slips)}."]
    if not marks.is_full and marks.score:
        advice.credit = (
            f"It is partly right, and earns {number(marks.score)} of {number(marks.points)}."
        )


def tell_failure(advice: Advice, marks: Marks, verdict: Verdict) -> None:
    """The named mistake, else the kind of slip, else the failure itself."""
    story = [(kind, shortened(kind, words)) for kind, words in verdict.lines]
    errors = [words for kind, words in story if kind == "error"]
    has_call = len(errors) < len(story)  # if not, the error says why the code never ran
    advice.verdict, advice.example, advice.example_title = verdict, story, "For example:"
    near_miss = marks.near_miss or NearMiss()
    if has_call and not near_miss.edits and Slip.NO_RETURN in near_miss.slips:
        advice.headline = "Your function has no return statement. Printing is not returning."
    elif marks.hint:
        advice.headline = f"This matches a known mistake, “{marks.mistake}”."
        advice.details = [f"Hint: {marks.hint}"]
    elif near_miss.slips and has_call:
        advice.headline = f"What to look at: {slips_in_words(near_miss.slips)}."
    elif errors:
        advice.headline = errors[0]
        advice.example = [(kind, words) for kind, words in story if kind != "error"]
    elif marks.is_plain:
        advice.headline = "Your answer fails a test."
    else:
        advice.headline = f"Your answer breaks this property: {verdict.sentence}"
        return
    if not (errors or marks.is_plain):  # an error would have broken any property
        advice.example_title = f"For example, it breaks “{verdict.sentence}”"


def shortened(kind: str, words: str) -> str:
    if kind == "code":
        return clip(words, LONGEST_CALL)
    if kind == "error":
        return brief(words, 220, numbers=12)
    return brief(words, 240, 30) if kind == "result" else brief(words, 420, 50)


def credit(marks: Marks) -> str:
    """What was credited, and what it earns if the properties alone would give another mark."""
    if not (near_miss := marks.near_miss):
        return ""
    told = []
    if near_miss.edits:
        told.append(f"Your code is {EDITS[near_miss.edits]} from right.")
    elif near_miss.steps:
        found, total = near_miss.steps
        told.append(
            f"It is a real attempt: your code works out {found} of the {total} values that "
            "we looked for on the way to the result."
        )
    if near_miss.includes:
        told.append(
            f"It also makes a known mistake, “{near_miss.includes}”, which limits its mark."
        )
    if marks.score != marks.passed:
        is_by_mistake = marks.mistake and (near_miss.most is not None or not told)
        told.append(
            f"{'An answer with this mistake' if is_by_mistake else 'That'} earns "
            f"{number(marks.score)} of {number(marks.points)}, "
            f"where the {marks.judged_by} alone would give {number(marks.passed)}."
        )
    return " ".join(told)


def marked_code(marks: Marks) -> list[tuple[str, bool]]:
    """The code around each suspect line. One that is in neither text stands alone."""
    suspects = [line.strip() for line in marks.suspect_lines if line.strip()]
    source = DOCSTRING.sub(r"\1", f"{marks.helpers}\n{marks.code}\n")
    lines = [line.rstrip() for line in source.split("\n") if line.strip()]
    marked = [at for at, line in enumerate(lines) if line.strip() in suspects]
    code: list[tuple[str, bool]] = []
    for at, line in enumerate(lines if marked else []):
        if any(abs(at - other) <= CONTEXT for other in marked) or line.startswith("def "):
            code.append((clip(line, 200), at in marked))
        elif code and code[-1] != GAP:
            code.append(GAP)
    found = {lines[at].strip() for at in marked}
    for line in (line for line in suspects if line not in found):
        code += [GAP] if code and code[-1] != GAP else []
        code.append((brief(line, 100, 12), True))
    return code


def caption(marks: Marks, code: list[tuple[str, bool]]) -> str:
    """How far the marked lines can be trusted."""
    marked = [line.strip() for line, is_marked in code if is_marked]
    if not marked:
        return ""
    if marks.near_miss and marks.near_miss.lines and marks.near_miss.is_guess:
        which = "The marked line is" if len(marked) == 1 else "The marked lines are"
        return f"{which} a guess, from comparing your code and its values with a right answer's."
    if not (marks.near_miss and marks.near_miss.lines):
        where = "on the marked line" if len(marked) == 1 else "at the marked lines"
        return f"The error came up {where}. Its cause may lie earlier."
    if len(set(marked)) < len(marked):
        return "Some marked lines read the same; the slip may be in only one of them."
    return ""
