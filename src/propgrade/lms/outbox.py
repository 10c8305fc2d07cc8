"""The feedback pages that may leave, and the names under which each route wants them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from propgrade.lms.closing import Closing
from propgrade.lms.sending import Kept, Why, note_pages
from propgrade.record.records import Records
from propgrade.record.student_record import StudentRecord


class Outbox:
    """One assignment's pages, which are up to date. A page that gives no final grade says so."""

    def __init__(self, records: Records, grades: Iterable[StudentRecord]) -> None:
        self.records, self.hand_ins = records, records.hand_ins
        self.ready: list[StudentRecord] = []
        self.kept: list[Kept] = []
        for record in grades:
            is_graded = record.work and not record.is_outdated
            if record.status != "held" and (is_graded or record.total):
                self.ready.append(record)
            elif record.status == "held" or record.is_outdated:
                self.kept.append(Kept(Why.WAITS, record))

    def pages(self, record: StudentRecord) -> dict[str, Path]:
        return self.records.views(record.student, "feedback")

    def keep(self, kept: list[Kept]) -> None:
        students = {each.record.student for each in kept}
        self.ready = [record for record in self.ready if record.student not in students]
        self.kept += kept

    def keep_while_open(self) -> None:
        """A page shows hidden cases."""
        closing = Closing(self.hand_ins)
        found = ((record, closing.open_to(record)) for record in self.ready)
        self.keep([Kept(Why.STILL_OPEN, record, until=it.until) for record, it in found if it])

    def note_sent(self) -> None:
        note_pages(self.records, [record.student for record in self.ready])

    def for_lms(self) -> dict[str, Path]:
        """A team may have one place in the LMS, and then gets a page only if one fits them all."""
        places = defaultdict(list)
        named: dict[str, Path] = {}
        for record in self.ready:
            places[self.prefix(record.student)].append(record)
        for prefix, sharing in places.items():
            first = sharing[0]
            team = [member for member in first.members if self.prefix(member) == prefix]
            is_alike = all((r.grade(), r.total) == (first.grade(), first.total) for r in sharing)
            if is_alike and len(team) <= len(sharing):
                named |= {prefix + page.name: page for page in self.pages(first).values()}
            else:
                self.keep([Kept(Why.GROUP_PAGES_DIFFER, record) for record in sharing])
        return named

    def prefix(self, student: str) -> str:
        origin = self.hand_ins.origins.get(student)
        return (origin and origin.prefix) or f"{student}/{self.records.assignment}/"

    def for_exchange(self) -> dict[str, Path]:
        named = {}
        for record in list(self.ready):
            if not (secret := self.hand_ins.receipts(record.student).get("submission_secret.txt")):
                self.keep([Kept(Why.NO_RECEIPT, record)])
                continue
            pages = self.pages(record)
            for name, notebook in self.hand_ins.notebook_names(record.student, pages).items():
                named[name_in_exchange(secret, name)] = pages[notebook]
        return named


def name_in_exchange(secret: bytes, notebook: str) -> str:
    """`fetch_feedback` looks for a hash of the submission's secret and a notebook's name."""
    return hashlib.md5(secret + notebook.encode(errors="replace")).hexdigest() + ".html"
