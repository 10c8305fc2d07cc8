"""The feedback pages that may leave, and the names under which each route wants them."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from propgrade.pages.notes import notes
from propgrade.pages.publisher import Publisher as Recorder
from propgrade.record.student_record import StudentRecord


class Outbox:
    """One assignment's pages, brought up to date. A page that gives no final grade says so."""

    def __init__(self, recorder: Recorder, student: str | None = None) -> None:
        self.recorder = recorder
        self.ready: list[StudentRecord] = []
        self.waiting: list[str] = []
        for record in recorder.refresh(student).values():
            is_graded = record.work and not record.is_outdated
            if record.status != "held" and (is_graded or record.total):
                self.ready.append(record)
            elif record.status == "held" or record.is_outdated:
                self.keep(record, " ".join(notes(record)))

    def keep(self, record: StudentRecord, why: str) -> None:
        self.waiting.append(f"{record.student} ({self.recorder.assignment}): {why}")

    def pages(self, record: StudentRecord) -> dict[str, Path]:
        return self.recorder.views(record.student, "feedback")

    def for_lms(self) -> Iterator[tuple[str, Path]]:
        """A team has one place in Moodle, and so gets a page only if one is true for them all."""
        origins, places = self.recorder.hand_ins.origins, dict[str, list[StudentRecord]]()
        for record in self.ready:
            prefix = record.student in origins and origins[record.student].prefix
            plain = f"{record.student}/{self.recorder.assignment}/"
            places.setdefault(prefix or plain, []).append(record)
        for prefix, (first, *others) in places.items():
            team = [m for m in first.members if m in origins and origins[m].prefix == prefix]
            is_alike = all((r.grade(), r.total) == (first.grade(), first.total) for r in others)
            if is_alike and len(team) <= len(others) + 1:
                yield from ((prefix + page.name, page) for page in self.pages(first).values())
            else:
                for record in first, *others:
                    self.keep(record, "The team's grades differ. Send this page from feedback/.")

    def for_exchange(self) -> Iterator[tuple[str, Path]]:
        """`fetch_feedback` looks for each notebook's page under the name that it was given."""
        hand_ins = self.recorder.hand_ins
        for record in self.ready:
            secret = hand_ins.receipts(record.student).get("submission_secret.txt")
            if not secret:
                self.keep(record, "They did not hand in through the exchange, so cannot fetch it.")
                continue
            pages = self.pages(record)
            names = {file.stem for file in hand_ins.folder(record.student).glob("*.ipynb")}
            for name in sorted(names | pages.keys()):
                fitting = [known for known in pages if known.lower() in name.lower()]
                page = pages[max(fitting, key=len) if fitting else next(iter(pages))]
                key = secret + name.encode(errors="replace")
                yield f"{hashlib.md5(key).hexdigest()}.html", page
