"""Each reason to hold a grade, in words that tell staff what they can do."""

from collections.abc import Iterator

from propgrade.model.cell_ids import exercise_of
from propgrade.model.holds import Hold, Reason
from propgrade.model.report import Report

UNCONFINED = "If you trust the code, grade this student with --force --unconfined."
GIVE_TIME = "Put its time in {folder}/timestamp.txt."

# `{0}` is a hold's first detail, and `{all}` is all of them.
WORDS = {
    Reason.MISSING_LIBRARY: (
        "{subject} needs a library, or a part of one, that the grader lacks ({0}). Install it, or "
        "add the student's missing file, and grade with --force."
    ),
    Reason.OTHER_VERSION: (
        "{subject} may be right with another version of NumPy or pandas ({0}). Read it. If you "
        "have a course.yml, `propgrade versions --install` lets grading try the oldest allowed."
    ),
    Reason.RIGHT_WITH_OLDER: (
        "{subject} has a wrong value in grading, and a better one with the oldest library versions "
        "allowed. Unless the notebook asks which version it has, mark it by hand."
    ),
    Reason.NEWER_SYNTAX: (
        "{subject} uses syntax that is newer than the grading machine's Python ({0}). Grade with "
        "a later Python and --force, or rewrite that line in submitted/."
    ),
    Reason.MISSING_FILE: (
        "{subject} needs a file that was not handed in ({0}). Put it beside the notebook."
    ),
    Reason.RESOURCE_LIMIT: (
        "{subject} ran into a limit ({0}). Raise `memory_mb` or `disk_mb`, if it is reasonable."
    ),
    Reason.SLOW_STATEMENT: (
        "{subject} needs a statement that did not finish ({0}). Raise `cell_seconds`, if it is "
        "slow and not endless."
    ),
    Reason.SHELL_COMMAND: (
        "{subject} may need the command `{0}`, which the sandbox does not run. " + UNCONFINED
    ),
    Reason.REFUSED_BY_SANDBOX: (
        "{subject} did something that the sandbox refuses ({0}). " + UNCONFINED
    ),
    Reason.RIGHT_ELSEWHERE: (
        "{subject} is wrong where it is checked, but right at another place in the notebook. "
        "Decide which the student meant."
    ),
    Reason.EXERCISE_ABSENT: (
        "{subject} is not in the notebook at all, which may have been handed out before it was "
        "added. Mark it by hand, or take the exercise out."
    ),
    Reason.RIVAL_FILES: (
        "{subject} lost marks, and {all} may hold other answers. To grade another file, take the "
        "rest out of submitted/."
    ),
    Reason.FILE_REPLACED: (
        "The student changed {subject}, and the copy in source/ replaced it in grading. If theirs "
        "should count, add it to c.Autograde.exclude_overwriting[{0!r}]."
    ),
    Reason.BROKEN_TEST: (
        "The mark for {subject} rests on a test that your own solution fails. `propgrade build` "
        "says why. Mend the test, and grade again."
    ),
    Reason.HANDOUT_CHANGED: (
        "The student lost marks, and had changed {subject}, which grading replaced with your copy. "
        "See whether their changes hold part of their answer."
    ),
    Reason.ANSWER_MISPLACED: "The answer to {subject} was not found in its place.",
    Reason.OTHER_FILES: "{subject} was graded, and not {all}.",
    Reason.NOTEBOOK_MISSING: "{subject}.ipynb was not handed in.",
    Reason.STUB_FILE_MISSING: (
        "{subject} was not handed in, so its exercises earned nothing. If the student sends it, "
        "put it beside their notebook."
    ),
    Reason.STUB_FILE_FAILS: (
        "{subject} fails as it is imported, so {0} earned nothing. Mend the line in submitted/, "
        "or set the marks by hand."
    ),
    Reason.UNREPEATABLE: (
        "The same work and the same graders gave other marks than last time, so the answer "
        "depends on the clock or is very close to a time limit. Read it, and set the mark by hand "
        "if need be."
    ),
    Reason.COLLECT_UNFINISHED: (
        "Its latest attempt did not reach submitted/. Collect that download again."
    ),
    Reason.ATTEMPTS_UNORDERED: (
        "A download holds other work than submitted/, and nothing shows which is later. "
        "`propgrade collect` with --force and --student takes the download's."
    ),
    Reason.ATTEMPT_DATES_UNCLEAR: (
        "The dates of its attempts are unclear. Check that this is the last."
    ),
    Reason.HANDED_IN_AGAIN: (
        "The worksheet dates their work later than the download. Collect a fresh download, and "
        "check `timezone`."
    ),
    Reason.GROUP_RIVALS: (
        "{subject} of this group handed in other work, and no times say which is later. Move a "
        "folder out of submitted/ to choose."
    ),
    Reason.TIME_UNCLEAR: "The LMS's time for it, {subject!r}, is unclear. " + GIVE_TIME,
    Reason.TIMESTAMP_UNREADABLE: (
        "{folder}/timestamp.txt holds {subject!r}, which is not one clear time. Write it as "
        "2027-03-14 23:59, perhaps followed by a zone such as Europe/Berlin."
    ),
    Reason.TIME_IN_SHEET: (
        "Only {subject}'s worksheet has its time. Give that to `export --template`."
    ),
    Reason.SHEET_OLDER: "The worksheet is older than this work; a fresh one has its time.",
    Reason.LATE_WITHOUT_TIME: "The LMS says that it was late, but not by how much. " + GIVE_TIME,
    Reason.LATE_WITHOUT_DUE: "The LMS says that it was late, but it has no due date. Set `due`.",
    Reason.DUE_DISPUTED: (
        "It is late by the course's date, but the LMS seems to have another. Correct `due` or "
        "give an extension, or release it with its penalty."
    ),
    Reason.AFTER_SOLUTIONS: (
        "It was handed in after the solutions were written. Compare it with them, then release "
        "it or set its total."
    ),
    Reason.PERHAPS_AFTER_SOLUTIONS: (
        "It arrived after the solutions were written, and has no time to show that it is older. "
        "Compare it with them and release it, or put its time in {folder}/timestamp.txt."
    ),
    Reason.AFTER_FEEDBACK: (
        "It was handed in late, after feedback with the hidden cases had gone out to its author. "
        "Release it, or set its total."
    ),
    Reason.UNGRADABLE: "Grading could not mark all of it. Check its marks, then release it.",
    Reason.FLAGGED: "It is flagged. Read it, then release it, which takes the flag off.",
    Reason.POINTS_CHANGED: (
        "The points of {subject} have changed, and its mark was taken to be {0}. If it was marked "
        "after the reweighting, mark it again. Otherwise release it."
    ),
    Reason.MARKED_ANSWER_CHANGED: "Mark it again, or release it with its automatic mark.",
    Reason.AUTOMATIC_MARK_MOVED: (
        "{subject} was given {0}, and the graders have since changed their own mark for it to {1}. "
        "Mark it again, or release it with the marker's mark."
    ),
    Reason.MARKS_CONFLICT: (
        "{subject} has several marks for the same answer, from before a merge or a change of "
        "group: {0}. Mark it again, or release it with the last of them."
    ),
    Reason.TOTALS_CONFLICT: (
        "Ids that were merged had different totals: {0}. Set the total again, or release it "
        "with the last of them."
    ),
    Reason.WORK_CHANGED_SINCE_TOTAL: (
        "The work has changed since its total was set by hand. Set the total again, or --clear it."
    ),
    Reason.SAME_PERSON: (
        "Are {0} and {subject} one person? If so, `propgrade merge {0} {subject}`; if not, release."
    ),
    Reason.GRACE_DAYS_UNSURE: (
        "Its grace days depend on when {subject} was handed in. Settle that first."
    ),
}


def hold_words(hold: Hold, folder: str = "submitted/STUDENT/ID") -> str:
    """`folder` is where the work is. A hold does not say, since a merge moves it."""
    words, details = WORDS[hold.reason], hold.details or ("",)
    subject = exercise_of(hold.subject)
    words = words.format(*details, subject=subject, folder=folder, all=", ".join(details))
    return " ".join([words, *flag_words(hold)]) if hold.reason is Reason.FLAGGED else words


def flag_words(flag: Hold) -> Iterator[str]:
    by, why, _ = flag.details
    if by:
        yield (
            f"Flagged by {by}, at {exercise_of(flag.subject)}."
            if flag.subject
            else f"Flagged by {by}."
        )
    if why:
        yield f"“{why}”"


def troubles(report: Report) -> list[str]:
    """Why grading gave no mark."""
    ungradable = [report.ungradable] if report.ungradable else []
    return [*ungradable, *(f"A fault in the grader: {fault}" for fault in report.faults)]


def concerns(report: Report) -> list[str]:
    """Why a person should look at this submission."""
    return [*troubles(report), *map(hold_words, report.holds)]
