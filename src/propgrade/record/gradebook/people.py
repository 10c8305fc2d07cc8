"""The gradebook's students, and what each LMS calls them. Whoever writes holds the transaction."""

from typing import Any, NamedTuple

from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.facts import Due, Facts, Group, Sent

REPORT_TABLES = ("propgrade_result", "propgrade_notebooks", "propgrade_answers")


class Origin(NamedTuple):
    """Where a student's work on one assignment came from."""

    system: str
    key: str  # the LMS's id
    name: str
    prefix: str = ""  # the LMS wants the names of feedback files to start with this
    late: bool = False


def people(db: Database) -> dict[str, Any]:
    """Everyone whom the gradebook knows, with their names, email and LMS id."""
    return {row.id: row for row in db.rows("student")}


def full_name(db: Database, student: str) -> str:
    rows = db.rows("student", id=student)
    return " ".join(name for row in rows for name in (row.first_name, row.last_name) if name)


def put_person(db: Database, student: str, **details: str) -> None:
    db.put("student", details, id=student)


def origins(db: Database, assignment: str) -> dict[str, Origin]:
    rows = db.rows("propgrade_origin", assignment=assignment)
    return {student: Origin(*origin) for _, student, *origin in rows}


def put_origin(db: Database, assignment: str, student: str, origin: Origin) -> None:
    put_person(db, student)
    db.put("propgrade_origin", origin._asdict(), assignment=assignment, student=student)


def has_marks(db: Database, assignment: str, student: str) -> bool:
    keys = [row.id for row in db.rows("assignment", name=assignment)]
    return bool(db.rows("submitted_assignment", assignment_id=keys, student_id=student))


def move_work(db: Database, assignment: str, old: str, new: str) -> None:
    """`new` takes over the report, and all that is known of how the work was handed in."""
    put_person(db, new)
    keys = [row.id for row in db.rows("assignment", name=assignment)]
    if has_marks(db, assignment, old):
        forget_marks(db, new, assignment_id=keys)
    db.update("submitted_assignment", {"student_id": new}, assignment_id=keys, student_id=old)
    for table in *REPORT_TABLES, "propgrade_origin":
        if db.rows(table, assignment=assignment, student=old):
            db.delete(table, assignment=assignment, student=new)
            db.update(table, {"student": new}, assignment=assignment, student=old)
    join_facts(db, assignment, old, new)
    for row in db.rows("propgrade_fact", assignment=assignment, student=old):
        db.put(
            "propgrade_fact", {"fact": row.fact}, assignment=assignment, student=new, kind=row.kind
        )
    db.delete("propgrade_fact", assignment=assignment, student=old)


def join_facts(db: Database, assignment: str, old: str, new: str) -> None:
    """Those that are true of the person, whichever id's work counts."""
    facts = Facts(db, assignment)
    both = facts.get(Sent, old), facts.get(Sent, new)
    first_page = min((sent.first_page for sent in both if sent.first_page), default=None)
    facts.put(Sent(sorted({*both[0].grades, *both[1].grades}), first_page), new)
    facts.put(Sent(), old)
    if not facts.get(Due, new).is_own:
        facts.put(facts.get(Due, old), new)
    facts.put(Due(), old)
    for student, group in facts.all(Group).items():
        facts.put(Group([new if member == old else member for member in group.members]), student)


def forget_marks(db: Database, student: str, **keys: Any) -> None:
    for submission in db.rows("submitted_assignment", student_id=student, **keys):
        notebooks = [row.id for row in db.rows("submitted_notebook", assignment_id=submission.id)]
        db.delete("grade", notebook_id=notebooks)
        db.delete("comment", notebook_id=notebooks)
        db.delete("submitted_notebook", id=notebooks)
        db.delete("submitted_assignment", id=submission.id)


def forget(db: Database, student: str) -> None:
    """All but the log."""
    forget_marks(db, student)
    for table in *REPORT_TABLES, "propgrade_origin", "propgrade_fact":
        db.delete(table, student=student)
    db.delete("student", id=student)
