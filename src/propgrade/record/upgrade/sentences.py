"""The sentences that formats 1 and 2 stored in place of holds."""

import re

from propgrade.model.holds import Hold, Reason

SUBJECT, DETAIL = r"(?P<subject>.+?)", r"\((?P<detail>.*)\)"
PATTERNS = {
    Reason.MISSING_LIBRARY: rf"{SUBJECT} needs a library, .*? lacks {DETAIL}\. Install it",
    Reason.NEWER_SYNTAX: rf"{SUBJECT} uses syntax that is newer .*? Python {DETAIL}\. Grade",
    Reason.MISSING_FILE: rf"{SUBJECT} needs a file that was not handed in {DETAIL}\. Put",
    Reason.RESOURCE_LIMIT: rf"{SUBJECT} ran into a limit {DETAIL}\. Raise",
    Reason.SLOW_STATEMENT: rf"{SUBJECT} needs a statement that did not finish {DETAIL}\. Raise",
    Reason.SHELL_COMMAND: rf"{SUBJECT} may need the command `(?P<detail>.*)`, which cannot",
    Reason.REFUSED_BY_SANDBOX: rf"{SUBJECT} did something that confinement refuses {DETAIL}\. If",
    Reason.RIGHT_ELSEWHERE: rf"{SUBJECT} is wrong where it is checked",
    Reason.EXERCISE_ABSENT: rf"{SUBJECT} is not in the notebook at all",
    Reason.RIVAL_FILES: rf"{SUBJECT} lost marks, and (?P<names>.*) may hold other answers",
    Reason.FILE_REPLACED: rf"The student changed {SUBJECT}, and the copy .*\['(?P<detail>.*)'\]",
    Reason.UNREPEATABLE: r"The same work and the same graders",
    Reason.ANSWER_MISPLACED: rf"The answer to {SUBJECT} was not found in its place",
    Reason.OTHER_FILES: rf"{SUBJECT} was graded, and not (?P<names>.*)\.$",
    Reason.NOTEBOOK_MISSING: rf"{SUBJECT}\.ipynb was not handed in",
    Reason.COLLECT_UNFINISHED: r"Its latest attempt did not reach",
    Reason.ATTEMPTS_UNORDERED: r"A download holds other work",
    Reason.ATTEMPT_DATES_UNCLEAR: r"The dates of its attempts are unclear",
    Reason.HANDED_IN_AGAIN: r"Moodle's worksheet dates their work later",
    Reason.GROUP_RIVALS: r".* of this group handed in other work",
    Reason.TIME_UNCLEAR: rf"(Its date in the download|Moodle's time for it), .{SUBJECT}., is unc",
    Reason.SHEET_OLDER: r"The worksheet is older than this work",
    Reason.TIME_IN_SHEET: r"Only Moodle's worksheet has its time",
    Reason.LATE_WITHOUT_TIME: r"The LMS says that it was late, but not by",
    Reason.LATE_WITHOUT_DUE: r"The LMS says that it was late, but it has no due date",
    Reason.POINTS_CHANGED: rf"Rescaled {SUBJECT} \S+ → ",
    Reason.MARKED_ANSWER_CHANGED: rf"{SUBJECT} has changed since it was marked",
    Reason.WORK_CHANGED_SINCE_TOTAL: r"The work has changed since its total",
    Reason.GRACE_DAYS_UNSURE: rf"Its grace days depend on when {SUBJECT} was handed in",
    Reason.SAME_PERSON: r"Are .* one person\?",
    Reason.TIMESTAMP_UNREADABLE: r".*timestamp\.txt: ",
}


def hold_in(sentence: str) -> Hold | None:
    for reason, pattern in PATTERNS.items():
        if match := re.match(pattern, sentence, re.DOTALL):
            found = match.groupdict()
            details = found["names"].split(", ") if "names" in found else [found.get("detail")]
            return Hold(reason, found.get("subject", ""), tuple(filter(None, details)))
    return None
