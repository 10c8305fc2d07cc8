"""`propgrade collect`: from an LMS's download to `submitted/`."""

import errno
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from propgrade.commands.prepare import prepare
from propgrade.course.folders import Course
from propgrade.course.times import as_utc
from propgrade.errors import Problem
from propgrade.files import replace_folder
from propgrade.lms.archive import Entry, list_download, list_inner_zip
from propgrade.lms.downloads import Claim, Download, sort_out
from propgrade.record.records import Records, time_of
from propgrade.submission.files import MAX_BYTES, MAX_FILES, RECEIPTS, Submission
from propgrade.terminal import say, say_some

Attempt = list[tuple[Claim, Entry]]
MAX_ZIP_DEPTH = 3


def collect(course: Course, assignment: str, source: Path) -> None:
    (assignment,) = course.chosen([assignment])
    download = sort_out(list_download(source), assignment)
    if not download.claims:
        say_some("Not placed", download.unplaced)
        raise Problem(f"{source} holds neither an LMS's download nor a folder per student.")
    by_student: dict[str, Attempt] = defaultdict(list)
    for claim, entry in download.claims:
        by_student[claim.key].append((claim, entry))
    passed_over: list[str] = []
    placed = []
    with course.locked():
        _, db = prepare(course, [assignment])
        records = Records(course, db, assignment)
        ids = student_ids(download, records.origins)
        for key, claimed in by_student.items():
            attempt = latest(claimed)
            passed_over += [str(entry) for claim, entry in claimed if (claim, entry) not in attempt]
            try:
                place(records, ids[key], download, attempt)
                placed.append((ids[key], attempt))
            except Problem as problem:
                download.unplaced.append(f"the work of {ids[key]}: {problem}")
    say(f"{assignment}: {len(placed)} submissions collected from {download.system}.")
    say_some("Late, at a time that the LMS does not give", [s for s, a in placed if a[0][0].late])
    say_some("Other attempts, not used", passed_over)
    say_some("Not placed", download.unplaced)


def student_ids(download: Download, origins: Mapping[str, Any]) -> dict[str, str]:
    """A readable folder name for each student, which stays theirs in a later collection."""
    known = {o.key: student for student, o in origins.items() if o.system == download.system}
    names = {
        c.key: re.sub(r"[^\w.@'-]+", "_", c.name).strip("._-")[:50] for c, _ in download.claims
    }
    counts = Counter(name.casefold() for name in names.values())
    taken = {student.casefold() for student, o in origins.items() if o.system == download.system}
    ids: dict[str, str] = {}
    used = set(known.values())
    for key, name in names.items():
        is_shared = counts[name.casefold()] > 1 or name.casefold() in taken or not name
        if download.system == "folders":
            name = key.lstrip(".") or "unnamed"
        elif is_shared or download.system == "Canvas":
            name += "_" + re.sub(r"\W", "_", key)[-20:]
        while key not in known and name in used:
            name += "_"
        ids[key] = known.get(key, name)
        used.add(ids[key])
    return ids


def latest(claimed: Attempt) -> Attempt:
    """The last attempt that can hold a notebook, with the last upload of each of its files."""
    usable = [c for c, _ in claimed if c.file[-1].lower().endswith((".ipynb", ".zip"))]
    times = [claim.time for claim in usable or [claim for claim, _ in claimed] if claim.time]
    attempt = [(claim, entry) for claim, entry in claimed if claim.time == max(times, default=None)]
    last = {claim.file: claim.upload for claim, _ in sorted(attempt, key=lambda p: p[0].upload)}
    return [(claim, entry) for claim, entry in attempt if claim.upload == last[claim.file]]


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


def files_of(student: str, attempt: Attempt, unplaced: list[str]) -> dict[str, bytes]:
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


def place(records: Records, student: str, download: Download, attempt: Attempt) -> None:
    """Work that is replaced moves to `superseded/`."""
    course, claim = records.course, attempt[0][0]
    new = Submission(student, files_of(student, attempt, download.unplaced))
    for name in [name for name in RECEIPTS if name in new.files]:
        if download.system == "folders":
            new.receipts[name] = new.files.pop(name)
        else:  # only the LMS says when work came in
            new.files[f"uploaded-{name}"] = new.files.pop(name)
    if claim.time:
        new.receipts["timestamp.txt"] = f"{as_utc(claim.time, course.settings.zone)} UTC".encode()
    folder = course.folder("submitted", records.assignment, student)
    old = next(records.submissions([student]))
    if (was := time_of(old)) and (now := time_of(new)) and now < was:
        raise Problem("submitted/ already holds a later attempt.")
    origin = {"system": download.system, "key": claim.key, "name": claim.name}
    with records.db.transaction():
        records.book.set_origin(student, origin | {"prefix": claim.prefix, "late": claim.late})
    if (old.files, old.receipts) != (new.files, new.receipts):
        shelf = course.root / "superseded" / student / records.assignment / str(time.time_ns())
        try:
            replace_folder(folder, new.files | new.receipts, keep_as=shelf)
        except (FileExistsError, NotADirectoryError, IsADirectoryError, ValueError) as error:
            raise Problem(f"its file names clash: {error}") from None
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            raise Problem("a file name is too long.") from None
