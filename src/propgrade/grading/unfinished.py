"""Says why an exercise never ran, where "not attempted" or "not defined" would mislead."""

from propgrade.grading.programs import Notebook
from propgrade.kit.unfinished import why_unfinished
from propgrade.kit.wording import clip
from propgrade.model.report import Cause, Failure, Marks, Verdict


def explain_unfinished(marks: Marks, notebook: Notebook) -> None:
    """Each verdict gets the cause, in place of a counterexample."""
    name = marks.exercise
    if is_only_the_skeleton(marks, notebook):
        marks.verdicts = [
            Verdict(v.law, v.sentence, v.points, "unattempted") for v in marks.verdicts
        ]
        marks.near_miss, marks.mistake, marks.hint, marks.picture = None, "", "", b""
    if not (marks.is_unattempted or any(f.cause is Cause.UNDEFINED for f in marks.failures)):
        return
    sources = [statement.source for statement in notebook.statements_beside(name)]
    sources += [located.source for located in notebook.statements if located.is_edited]
    if found := why_unfinished(name, sources, notebook.bundle.exercises):
        for verdict in marks.verdicts:
            verdict.status = "fail"
            verdict.lines = [("error", clip(found.words, 300))]
            verdict.failure = Failure(Cause(found.cause), own_lines=[clip(found.line, 300)])
    elif notebook.is_attempted(name):  # it was written, and calls something that was not
        for verdict in marks.verdicts:
            verdict.status = "fail"


def is_only_the_skeleton(marks: Marks, notebook: Notebook) -> bool:
    """Its given lines ran, and the student added none. They may pass a law, but earn nothing."""
    name = marks.exercise
    may_be_elsewhere = any(s.is_edited and s.statement.may_bind_any for s in notebook.statements)
    if marks.is_full or may_be_elsewhere or notebook.is_attempted(name):
        return False
    statements = [*(s.statement for s in notebook.binders[name]), *notebook.statements_beside(name)]
    return any(name in s.binds and not s.is_stub and not s.imports for s in statements)
