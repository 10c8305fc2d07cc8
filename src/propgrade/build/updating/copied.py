"""What a course was copied from. A file that still has its digest has not been edited."""

import codecs
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import msgspec

from propgrade.model.errors import Problem
from propgrade.model.files import digest, read_tree

PARTS = ("assignments", "reference", "graders", "demos")
RECORD = "copied.json"
RELEASES = Path(__file__).parent / "releases"  # for the releases whose `init` wrote no record

Files = dict[str, bytes]  # by their paths in the course
Digests = dict[str, str]


class Copied(msgspec.Struct):
    version: str
    files: Digests

    @classmethod
    def now(cls, files: Digests) -> "Copied":
        return cls(version("propgrade"), dict(sorted(files.items())))

    def as_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n"


def course_files(root: Path) -> Files:
    return {f"{p}/{name}": content for p in PARTS for name, content in read_tree(root / p).items()}


def plain(content: bytes) -> bytes:
    """Without what an editor or git may change unasked."""
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").rstrip(b"\n")


def digests(files: Mapping[str, bytes]) -> Digests:
    return {path: digest(plain(content)) for path, content in files.items()}


def read_record(file: Path) -> Copied:
    try:
        return msgspec.json.decode(plain(file.read_bytes()), type=Copied)
    except (msgspec.MsgspecError, UnicodeError):
        raise Problem(
            f"{file.name} is damaged. Restore it, or delete it: files that differ from every "
            "release then count as your edits."
        ) from None


def copied_from(root: Path, present: Digests, bundled: Digests) -> Copied:
    """The course's own record, or else that of the release which it is most like."""
    if (root / RECORD).exists():
        return read_record(root / RECORD)
    releases = [*map(read_record, sorted(RELEASES.glob("*.json"))), Copied.now(bundled)]
    untouched = dict(pair for r in releases for pair in r.files.items() & present.items())
    if all(path.count("/") == 1 and path.endswith(("__.py", "conftest.py")) for path in untouched):
        raise Problem(
            "This course is not a copy of the bundled one, so there is nothing to bring in. "
            "To get a newer engine, install it."
        )
    likest = max(releases, key=lambda release: len(release.files.items() & present.items()))
    return Copied(likest.version, likest.files | untouched)
