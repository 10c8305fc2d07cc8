"""Works out whose each file of a download is, from the names that each LMS gives."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile

from propgrade.lms.archive import Entry, list_inner_zip
from propgrade.lms.dates import lms_time

CANVAS = re.compile(
    r"(?P<name>\S*?)(?P<late>_LATE|_late)?_(?P<key>\d+)_(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
CANVAS_QUIZ = re.compile(
    r"(?P<name>\S*?)(?P<late>_LATE_?|_late_?)?(?P<key>\d+)_question_\d+_(?P<upload>\d+)_(?P<file>.+)"
)
CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<key>[A-Za-z0-9]+)_(?P<upload>\d+)_(?P<file>.+)"
)
MOODLE = re.compile(
    r"(?P<prefix>(?P<name>.*)_(?P<key>\d+)_assignsubmission_(?P<kind>[a-z]+)_?)(?P<file>.*)"
)
BLACKBOARD = re.compile(r"(?P<key>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)")
BRIGHTSPACE = re.compile(  # the date is the first part that holds a year
    r"(?P<key>\d+)-\d+ - (?P<name>.+?) - (?P<time>(?:(?! - ).)*?20\d\d\b.*?)(?: - (?P<file>.+))?"
)
BRIGHTSPACE_CLOCK = re.compile(r"(?i)(?<=\s)(\d\d?) ?[:_.h]? ?(\d\d)(?=\s*([ap]\.? ?m\.?)?$)")


@dataclass
class Claim:
    """What one entry's name says."""

    key: str  # the LMS's own id for the student
    name: str
    file: tuple[str, ...]  # its path within the submission; empty if it is not a submitted file
    time: datetime | None = None  # with no zone attached, it is in the course's
    late: bool = False
    upload: int = 0
    prefix: str = ""  # the LMS wants the names of feedback files to start with this
    unread_time: str = ""  # a time that is stated, but unclear


@dataclass
class Download:
    system: str
    claims: list[tuple[Claim, Entry]] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)
    # Only Canvas's API gives the rest. People go by their keys.
    address: str = ""
    points: float = 0.0
    due: datetime | None = None
    own_dues: dict[str, datetime | None] = field(default_factory=dict)
    groups: list[list[str]] = field(default_factory=list)


def within(match: re.Match[str], entry: Entry) -> tuple[str, ...]:
    return (*filter(None, [match["file"]]), *entry.parts[1:])


def canvas(entry: Entry) -> Claim | None:
    patterns = CANVAS_ANONYMOUS, CANVAS_QUIZ, CANVAS
    match = next(filter(None, (pattern.fullmatch(str(entry)) for pattern in patterns)), None)
    if match and match.re is CANVAS_QUIZ and re.search(r"_\d+_\d+_", match["name"]):
        match = CANVAS.fullmatch(str(entry))  # only the student's own file name is like a quiz's
    if not match or len(entry.parts) > 1:
        return None
    key, name, upload = match["key"], match["name"].rstrip("_"), int(match["upload"] or 0)
    is_quiz = match.re is CANVAS_QUIZ
    prefix = f"{name}_{key}_{upload}_" if is_quiz else str(entry)[: match.start("file")]
    return Claim(key, name, within(match, entry), None, bool(match["late"]), upload, prefix)


def moodle(entry: Entry) -> Claim | None:
    if not (match := MOODLE.fullmatch(entry.parts[0])):
        return None
    file = within(match, entry) if match["kind"] == "file" else ()
    return Claim(
        match["key"], match["name"], file, prefix=match["prefix"] + "/" * (not match["file"])
    )


def blackboard(entry: Entry) -> Claim | None:
    """The key holds the assignment's title too, since both it and a username may have a _."""
    if not (match := BLACKBOARD.fullmatch(entry.parts[0])):
        return None
    time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
    return Claim(match["key"], match["key"], within(match, entry), time)


def brightspace(entry: Entry) -> Claim | None:
    if not (match := BRIGHTSPACE.fullmatch(entry.parts[0])):
        return None
    time = lms_time(BRIGHTSPACE_CLOCK.sub(r"\1:\2", match["time"]))
    prefix = entry.parts[0][: match.end("time")] + (" - " if match["file"] else "/")
    claim = Claim(match["key"], match["name"], within(match, entry), time, prefix=prefix)
    claim.unread_time = "" if time else match["time"]
    return claim


SYSTEMS: dict[str, Callable[[Entry], Claim | None]] = {
    "Moodle": moodle,
    "Blackboard": blackboard,
    "Brightspace": brightspace,
    "Canvas": canvas,
}


def claim_of(system: str, entry: Entry) -> Claim | None:
    try:
        return SYSTEMS[system](entry)
    except ValueError:  # an impossible date
        return None


def system_of(entries: list[Entry]) -> str | None:
    counts = {system: sum(bool(claim_of(system, e)) for e in entries) for system in SYSTEMS}
    best = max(counts, key=counts.__getitem__)
    in_folders = sum(len(entry.parts) > 1 for entry in entries)
    return best if counts[best] and (best != "Canvas" or counts[best] >= in_folders) else None


def unwrapped(entries: list[Entry], assignment: str) -> list[Entry]:
    """Without the folder or zip that someone has put around the whole download."""
    for _ in range(4):
        if system_of(entries) or len({entry.parts[0] for entry in entries}) != 1:
            break
        if (
            len(entries) == 1
            and len(entries[0].parts) == 1
            and entries[0].is_zip
            and entries[0].read
        ):
            entries = list_inner_zip(entries[0])
            continue
        inside = [entry.renamed(*entry.parts[1:]) for entry in entries if entry.parts[1:]]
        holds_notebook = any(
            len(e.parts) == 1 and str(e).lower().endswith(".ipynb") for e in inside
        )
        folders = {entry.parts[0] for entry in inside if entry.parts[1:] or entry.is_zip}
        if not system_of(inside) and (holds_notebook or assignment in folders or len(folders) < 2):
            break  # it is the folder of the only student
        entries = inside
    return entries


def plain(entry: Entry, assignment: str) -> Claim | None:
    student, *file = entry.parts
    if not file and entry.is_zip:
        student, file = student[:-4], [student]
    file = file[1:] if len(file) > 1 and file[0] == assignment else file
    return Claim(student, student, tuple(file)) if file else None


def sort_out(entries: list[Entry], assignment: str) -> Download:
    entries = sorted(unwrapped(entries, assignment), key=str)
    download = Download(system_of(entries) or "folders")
    sidecars = []
    for entry in entries:
        is_lms = download.system in SYSTEMS
        claim = claim_of(download.system, entry) if is_lms else plain(entry, assignment)
        if claim and claim.file and entry.read:
            download.claims.append((claim, entry))
        elif claim and download.system == "Blackboard" and entry.read:
            sidecars.append((claim, entry))
        else:
            why = (
                "a link"
                if not entry.read
                else "typed text, not a file"
                if claim
                else "whose is it?"
            )
            download.unplaced.append(f"{entry}: {why}")
    if download.system == "Blackboard":
        find_usernames(download, sidecars, assignment)
    elif download.system == "Canvas":
        restore_names(download, assignment)
    return download


def restore_names(download: Download, assignment: str) -> None:
    """Canvas adds -1, -2 and so on to a name that is uploaded again, which breaks an import."""
    numbered = re.compile(rf"-\d+(?=\.(?:py|zip)$)|(?<=^{re.escape(assignment)})-\d+(?=\.ipynb$)")
    for claim, _ in download.claims:
        claim.file = (numbered.sub("", claim.file[0]),)


def find_usernames(
    download: Download, sidecars: list[tuple[Claim, Entry]], assignment: str
) -> None:
    """A sidecar's first line ends with the username in brackets; else the title is cut off."""
    stated, with_files = {}, {(claim.key, claim.time) for claim, _ in download.claims}
    for claim, entry in sidecars:
        head = (
            entry.read()[:500].decode(errors="replace") if entry.read and entry.size < 1e6 else ""
        )
        if (name := re.search(r"(?m)\(([^()]+)\)\s*$", head)) and claim.key.endswith(f"_{name[1]}"):
            stated[claim.key] = name[1]
        if (claim.key, claim.time) not in with_files:
            download.unplaced.append(f"{entry}: an attempt with no file")
    words = zip(*(claim.key.split("_")[:-1] for claim, _ in download.claims))
    title = "".join(f"{same[0]}_" for same in takewhile(lambda each: len(set(each)) == 1, words))
    start = (
        len(assignment) + 1 if title.lower().startswith(f"{assignment.lower()}_") else len(title)
    )
    for claim, _ in download.claims:
        claim.name = stated.get(claim.key, claim.key[start:])
