"""nbgrader's gradebook, reached directly: its own API commits after every row, and loads slowly."""

import os
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy import Boolean, Column, Float, Interval, String, Table, Text

from propgrade.course.folders import Course
from propgrade.errors import Problem

NBGRADER_TABLES = """course assignment notebook base_cell grade_cells solution_cells task_cells
    source_cell student submitted_notebook grade comment"""


def per_student(name: str, schema: sql.MetaData, *columns: Column[Any]) -> Table:
    keys = [Column(key, String(128), primary_key=True) for key in ("assignment", "student")]
    return Table(name, schema, *keys, *columns)


def our_tables(schema: sql.MetaData) -> list[Table]:
    """Kept in the gradebook, so that one transaction records a student, and one backup all."""
    return [
        per_student(
            "propgrade_result",
            schema,
            *(Column(name, String(64)) for name in ("work", "plan", "page")),
            Column("result", Text),
        ),
        per_student(  # where a collected submission came from
            "propgrade_origin",
            schema,
            *(Column(name, Text) for name in ("system", "key", "name", "prefix")),
            Column("late", Boolean),
        ),
        per_student(  # manual marks on cells that have left the assignment
            "propgrade_shelf",
            schema,
            Column("cell", String(128), primary_key=True),
            Column("manual_score", Float),
            Column("extra_credit", Float),
            Column("manual_comment", Text),
        ),
    ]


def create_gradebook(file: Path) -> None:
    """nbgrader makes it, under another name until it is whole."""
    from nbgrader.api import Gradebook

    draft = file.with_name(f"{file.name}.draft")
    draft.unlink(missing_ok=True)
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    Gradebook(f"sqlite:///{draft}").close()  # it runs alembic from PATH
    draft.replace(file)


class Database:
    def __init__(self, course: Course) -> None:
        if course.nbgrader is None and not (course.root / "gradebook.db").exists():
            create_gradebook(course.root / "gradebook.db")
        options = {"timeout": 60} if course.db_url.startswith("sqlite") else {}
        self.engine = sql.create_engine(course.db_url, connect_args=options, poolclass=sql.NullPool)
        schema = sql.MetaData()
        with reported():
            self.connection = self.engine.connect()
            extension = Column("extension", Interval)
            Table("submitted_assignment", schema, extension, autoload_with=self.connection)
            schema.reflect(self.connection, only=NBGRADER_TABLES.split())
            schema.create_all(self.connection, our_tables(schema))
            self.connection.commit()
        self.tables = schema.tables

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with reported():
            try:
                yield
                self.connection.commit()
            finally:
                self.connection.rollback()

    def matching(self, table: str, keys: dict[str, Any]) -> list[Any]:
        return [self.tables[table].c[name] == value for name, value in keys.items()]

    def query(self, statement: Any) -> Sequence[Any]:
        with reported():
            return self.connection.execute(statement).all()

    def rows(self, table: str, **keys: Any) -> Sequence[Any]:
        return self.query(self.tables[table].select().where(*self.matching(table, keys)))

    def update(self, table: str, values: dict[str, Any], **keys: Any) -> int:
        statement = self.tables[table].update().where(*self.matching(table, keys))
        return self.connection.execute(statement, values).rowcount

    def put(self, table: str, values: dict[str, Any], **keys: Any) -> None:
        """Updates the row with these keys, or adds it."""
        if not (self.update(table, values, **keys) if values else self.rows(table, **keys)):
            new = {"id": uuid.uuid4().hex} if "id" in self.tables[table].c else {}
            self.connection.execute(self.tables[table].insert(), new | keys | values)

    def ensure(self, table: str, initial: dict[str, Any], **keys: Any) -> Any:
        """The row with these keys, added with the initial values if it is new."""
        if not (found := self.rows(table, **keys)):
            self.put(table, initial, **keys)
        return (found or self.rows(table, **keys))[0]

    def delete(self, table: str, **keys: Any) -> None:
        self.connection.execute(self.tables[table].delete().where(*self.matching(table, keys)))


@contextmanager
def reported() -> Iterator[None]:
    try:
        yield
    except (sql.exc.NoSuchTableError, sql.exc.InvalidRequestError):
        raise Problem("The gradebook lacks nbgrader's tables. Try `nbgrader db upgrade`.") from None
    except sql.exc.DBAPIError as error:
        raise Problem(f"The gradebook cannot be used: {error.orig}.") from None
