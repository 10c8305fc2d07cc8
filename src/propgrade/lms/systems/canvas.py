"""Canvas's download and grade sheet. Its API is in `canvas_api.py`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from propgrade.lms.archive import Entry
from propgrade.lms.matching import key_of
from propgrade.lms.remote import Remote
from propgrade.lms.sheets import NUMBER, Column, Sheet, plain_words
from propgrade.lms.system import Claim, Download, System, keyed_name
from propgrade.lms.systems.canvas_api import ADDRESS, TEST_STUDENT, CanvasAssignment
from propgrade.record.gradebook.facts import Traits
from propgrade.record.gradebook.people import Origin

FILE = r"(?P<upload>\d+)_(?P<file>.+)"
USUAL = re.compile(
    rf"(?P<name>\S*?)(?P<late>_LATE|_late)?_(?P<key>\d+)_(?:{FILE}|(?:text|link)\.html)"
)
QUIZ = re.compile(rf"(?P<name>\S*?)(?P<late>_LATE_?|_late_?)?(?P<key>\d+)_question_\d+_{FILE}")
ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<key>[A-Za-z0-9]+)_{FILE}")
NUMBERED = re.compile(r"-\d+(?=\.(?:py|zip|ipynb)$)")
ABOUT_STUDENTS = {
    *("student", "lastname", "firstname", "id", "sis user id", "sis login id", "integration id"),
    *("root account", "section", "notes", ""),
}
PASS_FAIL = ("complete", "incomplete", "pass", "fail")
TOTAL = re.compile(r"(current|final) (score|points|grade)$")


class Canvas(System):
    name = "Canvas"
    traits = Traits(keys_name_people=True, flags_late=True)
    sheet_advice = (
        "Check that its column is not shown as Complete/Incomplete: Canvas would then take any "
        "score above 0 for complete."
    )

    def claim(self, entry: Entry) -> Claim | None:
        if len(entry.parts) > 1 or not (match := parts_of(str(entry))):
            return None
        key, name, upload = match["key"], match["name"].rstrip("_"), int(match["upload"] or 0)
        prefix = (
            f"{name}_{key}_{upload}_" if match.re is QUIZ else str(entry)[: match.start("file")]
        )
        file = (match["file"],) if match["file"] else ()
        return Claim(key, name, file, late=bool(match["late"]), upload=upload, prefix=prefix)

    def evidence(self, entries: Sequence[Entry]) -> int:
        """Its download has no folders, and any file's name may have numbers in it."""
        claimed = super().evidence(entries)
        return claimed if claimed >= sum(len(entry.parts) > 1 for entry in entries) else 0

    def complete(self, download: Download) -> None:
        super().complete(download)
        by_student = defaultdict(list)
        for claim, entry in list(download.claims):
            if claim.name == TEST_STUDENT:
                download.claims.remove((claim, entry))
                download.unplaced.append(f"{entry}: Canvas's Test Student")
            else:
                by_student[claim.key].append(claim)
        for claims in by_student.values():
            restore_names(claims, download.notebooks)

    def connect(self, address: str) -> Remote | None:
        return CanvasAssignment(self, address) if ADDRESS.fullmatch(address) else None

    def identity(self, origin: Origin) -> str | None:
        return None if origin.name == "anon" else origin.key

    def student_id(self, origin: Origin) -> str:
        return keyed_name(origin)

    def is_header(self, row: Sequence[str]) -> bool:
        names = set(map(plain_words, row))
        return {"student", "id"} <= names or {"lastname", "firstname", "id"} <= names

    def is_student(self, sheet: Sheet, row: int) -> bool:
        return bool(sheet.cells(row, "id")) and name_in(sheet, row) != TEST_STUDENT

    def columns(self, sheet: Sheet) -> list[Column]:
        points, columns = points_possible(sheet), []
        for index, name in enumerate(sheet.names):
            is_total = TOTAL.search(name) or "read only" in points[index].lower()
            if name not in ABOUT_STUDENTS and not is_total:
                title = re.sub(r"\s*[(\[（]\d+[)\]）]$", "", sheet.header[index])
                grades = {cells[index].casefold() for cells in sheet.rows.values()}
                columns.append(Column(index, title, points[index], grades.isdisjoint(PASS_FAIL)))
        return columns

    def row_keys(self, sheet: Sheet, row: int) -> Iterator[tuple[str, str]]:
        key = key_of(sheet.cells(row, "id")[0])
        yield "key", key
        yield "folder", f"{name_in(sheet, row)}_{key}"


def parts_of(name: str) -> re.Match[str] | None:
    quiz = QUIZ.fullmatch(name)
    if quiz and re.search(r"_\d+_\d+_", quiz["name"]):
        quiz = None  # only the student's own name for the file is like a quiz's
    return ANONYMOUS.fullmatch(name) or quiz or USUAL.fullmatch(name)


def restore_names(claims: list[Claim], notebooks: set[str]) -> None:
    """Canvas adds -1, -2 and so on to a name that is uploaded again, which breaks an import.

    The number stays where it tells apart two of one student's files.
    """
    names = {claim.file[0] for claim in claims}
    for claim in claims:
        name = claim.file[0]
        original = NUMBERED.sub("", name)
        if name in notebooks or (name.endswith(".ipynb") and original not in notebooks):
            continue
        alike = {other for other in names - {name} if NUMBERED.sub("", other) == original}
        # With no time to show that they came together, a notebook replaces its first upload.
        is_upload_again = alike == {original} and original in notebooks and not claim.time
        if is_upload_again or not alike:
            claim.file = (original,)


def name_in(sheet: Sheet, row: int) -> str:
    """As in the names of the download."""
    name = " ".join(sheet.cells(row, "student", "lastname", "firstname"))
    return plain_words(name).replace(" ", "")


def points_possible(sheet: Sheet) -> list[str]:
    """The row with no ID that has that label or, if the label is translated, numbers."""
    others = [cells for row, cells in sheet.rows.items() if not sheet.cells(row, "id")]
    labelled = [cells for cells in others if "points possible" in map(plain_words, cells)]
    numeric = [cells for cells in others if any(re.fullmatch(NUMBER, text) for text in cells)]
    return next(iter(labelled or numeric), [""] * len(sheet.header))
