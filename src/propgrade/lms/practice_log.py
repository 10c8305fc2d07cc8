"""What `watch` remembers. It is a file of its own, which nothing that makes a grade reads."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from typing import Any

import msgspec

from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.report import Report

TABLES = """
CREATE TABLE IF NOT EXISTS attempt (
    assignment, student, key, day, counts, seconds, is_sent, PRIMARY KEY (assignment, student, key)
);
CREATE TABLE IF NOT EXISTS latest (assignment, student, report, PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS address (assignment PRIMARY KEY, address);
"""


class PracticeLog:
    """One assignment's attempts. Each is entered before its page is sent, and marked after."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.assignment, self.folder = assignment, course.root / "practice"
        self.file = self.folder / ".attempts.db"

    def page_of(self, student: str) -> Path:
        return self.folder / student / self.assignment / f"{self.assignment}.html"

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        self.folder.mkdir(exist_ok=True)
        if not self.file.exists():
            self.file.touch()  # SQLite itself ignores the umask's leave to write
        try:
            with closing(sqlite3.connect(self.file, timeout=60)) as db, db:
                db.executescript(TABLES)
                yield db
        except sqlite3.Error as error:
            raise Problem(f"{self.file}: {error}. No grade depends on that file.") from None

    def rows(self, query: str, *values: object) -> list[Any]:
        """The query's first parameter is the assignment."""
        if not self.file.exists():
            return []
        with self.transaction() as db:
            return db.execute(query, (self.assignment, *values)).fetchall()

    def answered(self) -> dict[str, list[str]]:
        """The keys of each student's attempts whose pages have been sent, oldest first."""
        found: dict[str, list[str]] = {}
        query = "SELECT student, key FROM attempt WHERE assignment = ? AND is_sent ORDER BY rowid"
        for student, key in self.rows(query):
            found.setdefault(student, []).append(key)
        return found

    def days_of_turns(self, student: str, but_for: str) -> list[date]:
        """The day of each of their attempts that counts towards the limit, but for one key."""
        query = (
            "SELECT day FROM attempt WHERE assignment = ? AND student = ? AND key != ? AND counts"
        )
        return [date.fromisoformat(day) for (day,) in self.rows(query, student, but_for)]

    def last_seconds(self) -> dict[str, float]:
        """How long each student's last turn took to grade."""
        query = (
            "SELECT student, seconds FROM attempt WHERE assignment = ? AND counts ORDER BY rowid"
        )
        return dict(self.rows(query))

    def enter(
        self, student: str, key: str, day: date, seconds: float, report: Report | None
    ) -> None:
        """An attempt with no report does not count."""
        row = self.assignment, student, key, day.isoformat(), bool(report), seconds
        with self.transaction() as db:
            db.execute("REPLACE INTO attempt VALUES (?, ?, ?, ?, ?, ?, FALSE)", row)
            if report:
                latest = self.assignment, student, msgspec.msgpack.encode(report)
                db.execute("REPLACE INTO latest VALUES (?, ?, ?)", latest)

    def mark_sent(self, student: str, key: str) -> None:
        query = "UPDATE attempt SET is_sent = TRUE WHERE assignment = ? AND student = ? AND key = ?"
        self.rows(query, student, key)

    def has_reports(self) -> bool:
        return bool(self.rows("SELECT 1 FROM latest WHERE assignment = ? LIMIT 1"))

    def latest_reports(self) -> dict[str, Report]:
        rows = self.rows("SELECT student, report FROM latest WHERE assignment = ? ORDER BY student")
        return {student: msgspec.msgpack.decode(report, type=Report) for student, report in rows}

    def attempt_counts(self) -> dict[str, int]:
        query = "SELECT student, count(*) FROM attempt WHERE assignment = ? GROUP BY student"
        return dict(self.rows(query))

    def address(self) -> str:
        """In an LMS, as it was last watched."""
        rows = self.rows("SELECT address FROM address WHERE assignment = ?")
        return str(rows[0][0]) if rows else ""

    def note_address(self, address: str) -> None:
        with self.transaction() as db:
            db.execute("REPLACE INTO address VALUES (?, ?)", (self.assignment, address))
