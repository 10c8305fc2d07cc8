"""Says why an exercise never ran, where "not attempted" or "not defined" would mislead."""

from propgrade.grading.programs import Notebook
from propgrade.kit.unfinished import why_unfinished
from propgrade.kit.wording import clip
from propgrade.model.report import YOUR_LINE, Marks


def explain_unfinished(marks: Marks, notebook: Notebook) -> None:
    """Each verdict gets the cause, in place of a counterexample."""
    told = " ".join(words for verdict in marks.verdicts for _, words in verdict.lines)
    if not (marks.is_unattempted or f"does not define {marks.exercise}" in told):
        return
    sources = [located.source for located in notebook.statements if located.is_edited]
    if found := why_unfinished(marks.exercise, sources, notebook.bundle.exercises):
        cause, line = found
        for verdict in marks.verdicts:
            verdict.status = "fail"
            verdict.lines = [("error", clip(cause, 300)), YOUR_LINE, ("code", clip(line, 300))]
    elif notebook.definitions(marks.exercise):  # it was written, and calls something that was not
        for verdict in marks.verdicts:
            verdict.status = "fail"
