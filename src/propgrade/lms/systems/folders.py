"""No LMS: a folder or a zip for each student, named with their id."""

from propgrade.lms.archive import Entry
from propgrade.lms.system import Claim, Download, System
from propgrade.record.gradebook.facts import Traits
from propgrade.record.gradebook.people import Origin


class Folders(System):
    name = "folders"
    traits = Traits(keys_name_people=True)
    is_lms = False

    def claim(self, entry: Entry) -> Claim | None:
        student, *file = entry.parts
        if not file and entry.is_zip:
            student, file = student[: -len(".zip")], [student]
        return Claim(student, student, tuple(file)) if file else None

    def complete(self, download: Download) -> None:
        """As in submitted/, a student's folder may hold one that is named for the assignment."""
        for claim, _ in download.claims:
            if len(claim.file) > 1 and claim.file[0] == download.assignment:
                claim.file = claim.file[1:]

    def student_id(self, origin: Origin) -> str:
        return origin.key.lstrip(".") or "unnamed"
