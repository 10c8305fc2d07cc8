"""From a student's entries in a download to the files of their latest attempt."""

from collections.abc import Callable, Iterator

from propgrade.lms.archive import Entry, list_inner_zip
from propgrade.lms.system import Claim, Claims
from propgrade.model.errors import Problem
from propgrade.model.submission.files import MAX_BYTES, MAX_FILES

MAX_ZIP_DEPTH = 3
MAX_SCRIPT = 2**21  # bytes


def latest(claimed: Claims, defines_exercises: Callable[[bytes], bool]) -> Claims:
    """The last attempt that can hold answers, with the last upload of each of its files."""

    def can_hold_answers(claim: Claim, entry: Entry) -> bool:
        name = claim.file[-1].lower()
        if name.endswith(".py") and entry.read and entry.size < MAX_SCRIPT:
            return defines_exercises(entry.read())
        return name.endswith((".ipynb", ".zip"))

    attempt = claimed
    if len({(claim.time, claim.unread_time) for claim, _ in claimed}) > 1:
        usable = [claim for claim, entry in claimed if can_hold_answers(claim, entry)]
        when = max(map(order_of, usable or [claim for claim, _ in claimed]))
        attempt = [(claim, entry) for claim, entry in claimed if order_of(claim) == when]
    last = {claim.file: claim.upload for claim, _ in sorted(attempt, key=lambda p: p[0].upload)}
    return [(claim, entry) for claim, entry in attempt if claim.upload == last[claim.file]]


def order_of(claim: Claim) -> tuple[str, str]:
    return str(claim.time or ""), claim.unread_time


def unzipped(entries: list[Entry], unplaced: list[str], depth: int = 0) -> Iterator[Entry]:
    for entry in entries:
        if not entry.read:
            unplaced.append(f"{entry}: a link")
            continue
        yield entry.renamed() if entry.is_zip else entry  # a zip counts towards the limit too
        if entry.is_zip:
            if depth == MAX_ZIP_DEPTH:
                raise Problem(f"it has zips nested more than {MAX_ZIP_DEPTH} deep.")
            inner = [e.renamed(*entry.parts[:-1], *e.parts) for e in list_inner_zip(entry)]
            yield from unzipped(inner, unplaced, depth + 1)


def files_of(student: str, attempt: Claims, unplaced: list[str]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    room, renamed = MAX_BYTES, [entry.renamed(*claim.file) for claim, entry in attempt]
    try:
        for count, entry in enumerate(unzipped(renamed, unplaced)):
            if (room := room - entry.size) < 0 or count >= MAX_FILES:
                raise Problem(f"it expands past {MAX_BYTES >> 20} MB or {MAX_FILES} files.")
            if entry.parts and entry.read:
                content = entry.read()
                is_taken = files.get(str(entry), content) != content
                files[f"other-{count}/{entry}" if is_taken else str(entry)] = content
    except Problem as problem:
        unplaced.append(f"some of the work of {student}: {problem}")
        files["not-collected.txt"] = str(problem).encode(errors="replace")
    return files
