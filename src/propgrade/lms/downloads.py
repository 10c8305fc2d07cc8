"""Works out whose each file of a download is."""

from collections import defaultdict
from pathlib import Path

from propgrade.lms.archive import Entry, list_download, list_inner_zip
from propgrade.lms.remote import Remote
from propgrade.lms.system import Download
from propgrade.lms.systems import connect, system_of
from propgrade.model.course.folders import Course

MAX_WRAPPERS = 4


def read_download(source: str, course: Course, assignment: str) -> Download:
    """`source` is a zip, a folder, or the assignment's address in an LMS."""
    released = course.folder("release", assignment).glob("*.ipynb")
    notebooks = {file.name for file in released} or {f"{assignment}.ipynb"}
    if source.startswith(("http://", "https://")):
        return from_remote(connect(source), assignment, notebooks)
    return sort_out(list_download(Path(source)), assignment, notebooks)


def sort_out(entries: list[Entry], assignment: str, notebooks: set[str]) -> Download:
    entries = sorted(unwrapped(entries, assignment), key=str)
    download = Download(system_of(entries), assignment, notebooks)
    for entry in entries:
        if not entry.read:
            download.unplaced.append(f"{entry}: a link")
        elif not (claim := download.system.claim(entry)):
            download.unplaced.append(f"{entry}: whose is it?")
        elif claim.file:
            download.claims.append((claim, entry))
        else:
            download.texts.append((claim, entry))
    download.system.complete(download)
    return download


def from_remote(remote: Remote, assignment: str, notebooks: set[str]) -> Download:
    """Those who share an upload handed in as a group, whichever groups they are in now."""
    works = remote.works()
    download = Download(remote.system, assignment, notebooks, remote=remote, works=works)
    for work in works:
        download.claims += work.files
        if work.time and not work.files:
            download.unplaced.append(f"the work of {work.name}_{work.key}: it has no file")
    remote.system.complete(download)
    placed, sharing = {claim.key for claim, _ in download.claims}, defaultdict(list)
    for work in works:
        if work.key in placed:
            sharing[work.last_upload].append(work.key)
    download.groups = [keys for keys in sharing.values() if len(keys) > 1]
    return download


def unwrapped(entries: list[Entry], assignment: str) -> list[Entry]:
    """Without the folder or zip that someone has put around the whole download."""
    for _ in range(MAX_WRAPPERS):
        if system_of(entries).is_lms or len({entry.parts[0] for entry in entries}) != 1:
            break
        first, *others = entries
        if not others and len(first.parts) == 1 and first.is_zip and first.read:
            entries = list_inner_zip(first)
            continue
        inside = [entry.renamed(*entry.parts[1:]) for entry in entries if entry.parts[1:]]
        if is_one_students(inside, assignment):
            break
        entries = inside
    return entries


def is_one_students(entries: list[Entry], assignment: str) -> bool:
    if system_of(entries).is_lms:
        return False
    has_notebook = any(len(e.parts) == 1 and str(e).lower().endswith(".ipynb") for e in entries)
    folders = {entry.parts[0] for entry in entries if entry.parts[1:] or entry.is_zip}
    return has_notebook or assignment in folders or len(folders) < 2
