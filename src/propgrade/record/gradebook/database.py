"""nbgrader's gradebook, reached directly: its own API commits after every row, and loads slowly."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy import Boolean, Column, Float, Integer, Interval, LargeBinary, String, Table, Text

from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem

NBGRADER_TABLES = """course assignment notebook base_cell grade_cells solution_cells task_cells
    source_cell student submitted_notebook grade comment"""
FEW = 500  # rows that are worth naming in a statement, in place of reading all


def per_student(name: str, schema: sql.MetaData, *columns: Column[Any]) -> Table:
    keys = [Column(key, String(128), primary_key=True) for key in ("assignment", "student")]
    return Table(name, schema, *keys, *columns)


def our_tables(schema: sql.MetaData) -> list[Table]:
    """Kept in the gradebook, so that one transaction records a student, and one backup all."""
    return [
        per_student(  # a report without its notebooks; `plan` is the bundle's digest
            "propgrade_result",
            schema,
            *(Column(name, String(64)) for name in ("work", "plan", "page")),
            Column("result", Text),
        ),
        per_student(  # a report's notebooks, which are large and seldom needed
            "propgrade_notebooks", schema, Column("notebooks", LargeBinary(2**31))
        ),
        per_student(  # all else that we remember; see facts.py
            "propgrade_fact",
            schema,
            Column("kind", String(32), primary_key=True),
            Column("fact", Text),
        ),
        per_student(  # a digest of each answer in a report; see answers.py
            "propgrade_answers", schema, Column("answers", Text)
        ),
        per_student(  # where a collected submission came from
            "propgrade_origin",
            schema,
            *(Column(name, Text) for name in ("system", "key", "name", "prefix")),
            Column("late", Boolean),
        ),
        Table(  # every decision; see decisions.py
            "propgrade_log",
            schema,
            Column("number", Integer, primary_key=True),
            Column("assignment", String(128)),
            Column("kind", String(32)),
            Column("entry", Text),
            sql.Index("propgrade_log_by_assignment", "assignment", "number", "kind"),
        ),
        Table(  # what we last wrote to a row of nbgrader's; see manual_columns.py
            "propgrade_mirror",
            schema,
            Column("id", String(32), primary_key=True),
            Column("manual_score", Float),
            Column("extra_credit", Float),
            Column("manual_comment", Text),
            Column("flagged", Boolean),
            Column("members", Text),
        ),
    ]


def create_gradebook(file: Path, is_group_shared: bool) -> None:
    """nbgrader makes it, under another name until it is whole."""
    from alembic.script import ScriptDirectory
    from nbgrader import api, dbutil

    draft = file.with_name(f"{file.name}.draft")
    draft.unlink(missing_ok=True)
    file.parent.mkdir(parents=True, exist_ok=True)
    # Its own way to learn the version starts another Python, which takes over a second.
    api.get_alembic_version = ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head
    api.Gradebook(f"sqlite:///{draft}").close()
    if is_group_shared:  # SQLite ignores the umask's leave to write
        draft.chmod(draft.stat().st_mode | 0o660)
    draft.replace(file)


@lru_cache(maxsize=4)
def engine_for(url: str) -> tuple[sql.Engine, sql.MetaData, dict[object, Any]]:
    """With the tables, and a place for statements: both are slow to make, so they are kept."""
    options = {"timeout": 60} if url.startswith("sqlite") else {}
    engine = sql.create_engine(url, connect_args=options, poolclass=sql.NullPool)
    schema = sql.MetaData()
    with engine.connect() as connection:
        extension = Column("extension", Interval)
        Table("submitted_assignment", schema, extension, autoload_with=connection)
        schema.reflect(connection, only=NBGRADER_TABLES.split())
    our_tables(schema)
    return engine, schema, {}


class Database:
    """Only a writer creates anything. To a reader, a table of ours that is absent is empty.

    Open it with `opening.open_gradebook`, which also upgrades it, to read more than its names.
    """

    def __init__(self, course: Course, *, writes: bool) -> None:
        if course.db_file and not course.db_file.exists():
            if not writes:
                raise Problem("There is no gradebook yet. Build and grade first.")
            create_gradebook(course.db_file, course.is_group_shared)
        with reported():
            engine, schema, self.statements = engine_for(course.db_url)
            self.connection, self.tables, self.writes = engine.connect(), schema.tables, writes
            self.absent = self.tables.keys() - sql.inspect(self.connection).get_table_names()
            if writes and self.absent:
                schema.create_all(self.connection, [self.tables[name] for name in self.absent])
                self.absent.clear()
            self.connection.commit()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        assert self.writes
        with reported():
            try:
                yield
                self.connection.commit()
            finally:
                self.connection.rollback()

    def end_reading(self) -> None:
        """So that a database server shows this connection what others write next."""
        self.connection.rollback()

    def execute(self, verb: str, table: str, keys: dict[str, Any], **values: Any) -> Any:
        """Each shape of statement is made once. A key given as a list matches any of it."""
        shape = verb, table, *((name, isinstance(key, list)) for name, key in keys.items())
        if shape not in self.statements:
            columns = self.tables[table].c
            conditions = [
                columns[name].in_(sql.bindparam(f"key_{name}", expanding=True))
                if isinstance(key, list)
                else columns[name] == sql.bindparam(f"key_{name}")
                for name, key in keys.items()
            ]
            self.statements[shape] = getattr(self.tables[table], verb)().where(*conditions)
        bound = {f"key_{name}": key for name, key in keys.items()}
        return self.connection.execute(self.statements[shape], bound | values)

    def rows(self, table: str, **keys: Any) -> Sequence[Any]:
        with reported():
            return [] if table in self.absent else self.execute("select", table, keys).all()

    def columns(self, table: str, names: Sequence[str], **keys: Any) -> Sequence[Any]:
        """For a table whose other columns are large."""
        query = sql.select(*self.tables[table].c[tuple(names)]).filter_by(**keys)
        with reported():
            return self.connection.execute(query).all()

    def log_rows(self, assignments: list[str], skipped: list[str], first: int) -> Sequence[Any]:
        """Each entry's number and text, from `first` on."""
        log = self.tables["propgrade_log"].c
        if (shape := ("log", *assignments, *skipped)) not in self.statements:
            self.statements[shape] = (
                sql.select(log.number, log.entry)
                .where(self.in_log(assignments, skipped), log.number >= sql.bindparam("first"))
                .order_by(log.number)
            )
        with reported():
            return self.connection.execute(self.statements[shape], {"first": first}).all()

    def log_has_more(self, assignments: list[str], skipped: list[str], read: int) -> bool:
        """Than were read. A server may commit an entry after a later one; SQLite never does."""
        if self.connection.dialect.name == "sqlite":
            return False
        query = sql.select(sql.func.count()).where(self.in_log(assignments, skipped))
        with reported():
            return self.connection.execute(query).scalar_one() > read

    def in_log(self, assignments: list[str], skipped: list[str]) -> sql.ColumnElement[bool]:
        log = self.tables["propgrade_log"].c
        is_named = sql.or_(*(log.assignment == name for name in assignments))
        return sql.and_(is_named, *(log.kind != kind for kind in skipped))

    def insert(self, table: str, rows: list[dict[str, Any]]) -> None:
        if "id" in self.tables[table].c:
            rows = [{"id": uuid.uuid4().hex} | row for row in rows]
        if rows:
            self.connection.execute(self.tables[table].insert(), rows)

    def update(self, table: str, values: dict[str, Any], **keys: Any) -> int:
        return int(self.execute("update", table, keys, **values).rowcount)

    def update_each(self, table: str, rows: list[dict[str, Any]]) -> None:
        """Each row is found by its `id`."""
        if rows:
            statement = self.tables[table].update().filter_by(id=sql.bindparam("key"))
            self.connection.execute(statement, [row | {"key": row["id"]} for row in rows])

    def replace_each(self, table: str, rows: list[dict[str, Any]]) -> None:
        """Adds rows, in place of any with the same `id`."""
        for at in range(0, len(rows), FEW):
            self.delete(table, id=[row["id"] for row in rows[at : at + FEW]])
        self.insert(table, rows)

    def put(self, table: str, values: dict[str, Any], **keys: Any) -> None:
        """Updates the row with these keys, or adds it."""
        if not (self.update(table, values, **keys) if values else self.rows(table, **keys)):
            self.insert(table, [keys | values])

    def ensure(self, table: str, initial: dict[str, Any], **keys: Any) -> Any:
        """The row with these keys, added with the initial values if it is new."""
        if not (found := self.rows(table, **keys)):
            self.insert(table, [keys | initial])
        return (found or self.rows(table, **keys))[0]

    def delete(self, table: str, **keys: Any) -> None:
        self.execute("delete", table, keys)

    def has_results(self) -> bool:
        return bool(self.rows("propgrade_result"))

    def assignments(self) -> list[str]:
        return [row.name for row in self.rows("assignment")]


@contextmanager
def reported() -> Iterator[None]:
    try:
        yield
    except (sql.exc.NoSuchTableError, sql.exc.InvalidRequestError):
        raise Problem("The gradebook lacks nbgrader's tables. Try `nbgrader db upgrade`.") from None
    except sql.exc.DBAPIError as error:
        raise Problem(f"The gradebook cannot be used: {error.orig}.") from None
