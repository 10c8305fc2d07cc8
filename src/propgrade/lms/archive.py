"""Lists a zip or a folder without unpacking it, and refuses one that is unsafe."""

import contextlib
import io
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from propgrade.model.errors import Problem
from propgrade.model.submission.files import entries_under, is_clutter
from propgrade.model.submission.outputs import text_of

MAX_ENTRIES = 200_000
MAX_TOTAL = 50 * 2**30
MAX_RATIO = 100  # of expanded to packed size, once past FREE_SIZE
FREE_SIZE = 500 * 2**20
UTF8_NAMES = 0x800


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int
    read: Callable[[], bytes] | None  # None for a link, which is never followed
    packed: datetime | None = None  # when it was written, by the clock of whatever wrote it

    def __str__(self) -> str:
        return "/".join(self.parts)

    def renamed(self, *parts: str) -> "Entry":
        return Entry(parts, self.size, self.read, self.packed)

    @property
    def is_zip(self) -> bool:
        return self.parts[-1].lower().endswith(".zip")


def split(path: str) -> tuple[str, ...]:
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", text_of(path)))
    return tuple(part for part in parts if part not in ("", "."))


def list_download(path: Path) -> list[Entry]:
    if not path.exists():
        raise Problem(f"{path} does not exist.")
    if not path.is_dir():
        return list_zip(path.name, path, path.stat().st_size)
    return [
        Entry(
            split(str(Path(item.path).relative_to(path))),
            item.stat(follow_symlinks=False).st_size,
            Path(item.path).read_bytes if item.is_file(follow_symlinks=False) else None,
            datetime.fromtimestamp(item.stat(follow_symlinks=False).st_mtime),
        )
        for item in entries_under(path)
        if not item.is_dir(follow_symlinks=False)
    ]


def list_inner_zip(entry: Entry) -> list[Entry]:
    assert entry.read
    return list_zip(str(entry), io.BytesIO(entry.read()), entry.size)


def list_zip(name: str, file: Path | io.BytesIO, packed: int) -> list[Entry]:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise Problem(f"{name} is not a zip file, or is cut short.") from None
    members = archive.infolist()
    total, most = sum(m.file_size for m in members), max(FREE_SIZE, MAX_RATIO * packed)
    if len(members) > MAX_ENTRIES or total > min(most, MAX_TOTAL):
        raise Problem(
            f"{name} is refused: it expands to {total >> 20} MB in {len(members)} files. Its "
            f"limit is {min(most, MAX_TOTAL) >> 20} MB in {MAX_ENTRIES} files."
        )
    entries = []
    for member in members:
        path = member.filename
        if not member.flag_bits & UTF8_NAMES:  # many tools write UTF-8 without saying so
            with contextlib.suppress(UnicodeError):
                path = path.encode("cp437").decode()
        parts = split(path)
        if ".." in parts or (parts and re.match(r"[/\\]|[A-Za-z]:[/\\]", path)):
            raise Problem(f"{name} is refused: {path} would land outside its folder.")
        if parts and not path.endswith(("/", "\\")) and not any(map(is_clutter, parts)):
            is_link = stat.S_ISLNK(member.external_attr >> 16)
            read = None if is_link else partial(read_member, archive, member)
            entries.append(Entry(parts, member.file_size, read, date_of(member)))
    return entries


def date_of(member: zipfile.ZipInfo) -> datetime | None:
    """1980 is what a zip holds for no date."""
    try:
        return datetime(*member.date_time) if member.date_time[0] > 1980 else None
    except ValueError:
        return None


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise NotImplementedError("only plain zip compression can be unpacked within a limit")
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise Problem(f"{member.filename} cannot be unpacked: {error}") from None
