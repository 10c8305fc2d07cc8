"""The data and pictures that go out beside a notebook: the files that its lesson names."""

import posixpath
from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote, urlsplit

from propgrade.build.file_names import is_inside, links_in, strings_in
from propgrade.build.lesson import Lesson
from propgrade.model.errors import Problem

MOST_BYTES = 50 * 2**20


def shipped_files(lesson: Lesson, stubs: Collection[str] = ()) -> dict[str, bytes]:
    """By their paths from the lesson's folder, which are also their paths from the notebook.

    `stubs` are the files that the build writes itself. The lesson may link to them too.
    """
    folder, names = lesson.file.parent, set[str]()
    for cell in lesson.cells:
        if cell.kind == "code":
            names.update(name for name in strings_in(cell.source) if is_data(folder, name))
        else:
            for link in links_in(cell.source):
                names.update(files_behind(link, lesson, stubs))
    names -= {*stubs}
    if sum((folder / name).stat().st_size for name in names) > MOST_BYTES:
        raise Problem(f"{lesson.file.name} names more than {MOST_BYTES >> 20} MB of files.")
    return {name: (folder / name).read_bytes() for name in sorted(map(posixpath.normpath, names))}


def is_data(folder: Path, name: str) -> bool:
    is_name = len(name.encode(errors="replace")) < 200 and name.isprintable() and is_inside(name)
    return is_name and not name.endswith((".py", ".md", ".ipynb")) and (folder / name).is_file()


def files_behind(link: str, lesson: Lesson, stubs: Collection[str]) -> list[str]:
    """A link to a folder ships all that it holds."""
    folder, name = lesson.file.parent, unquote(urlsplit(link).path)
    if name in (f"{lesson.file.stem}.ipynb", f"{lesson.file.stem}_support.py"):
        return []
    files = [folder / name, *(folder / name).rglob("*")] if is_inside(name) else []
    names = [file.relative_to(folder).as_posix() for file in files if file.is_file()]
    names += [stub for stub in stubs if name and Path(stub).is_relative_to(name)]
    if found := [name for name in names if "/." not in name and "__pycache__" not in name]:
        return found
    raise Problem(
        f"{lesson.place_of(link)}: the link to {link} would be dead. Put the file in "
        "assignments/, and give its path from there."
    )
