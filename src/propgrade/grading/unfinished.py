"""Says why an exercise never ran, where "not attempted" or "not defined" would mislead."""

from propgrade.grading.programs import Notebook
from propgrade.kit.unfinished import why_unfinished
from propgrade.kit.wording import clip
from propgrade.model.report import Cause, Failure, Marks


def explain_unfinished(marks: Marks, notebook: Notebook) -> None:
    """Each verdict gets the cause, in place of a counterexample."""
    if not (marks.is_unattempted or any(f.cause is Cause.UNDEFINED for f in marks.failures)):
        return
    sources = [located.source for located in notebook.statements if located.is_edited]
    if found := why_unfinished(marks.exercise, sources, notebook.bundle.exercises):
        for verdict in marks.verdicts:
            verdict.status = "fail"
            verdict.lines = [("error", clip(found.words, 300))]
            verdict.failure = Failure(Cause(found.cause), own_lines=[clip(found.line, 300)])
    elif notebook.definitions(marks.exercise):  # it was written, and calls something that was not
        for verdict in marks.verdicts:
            verdict.status = "fail"
