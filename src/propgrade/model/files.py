"""Writes that leave the old contents or the new, whenever the process dies."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path


def digest(*parts: object) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode()
        total.update(len(data).to_bytes(8) + data)
    return total.hexdigest()[:32]


def write_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.unlink(missing_ok=True)
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_tree(folder: Path) -> dict[str, bytes]:
    """Every file below a folder, by its path there, less hidden ones and Python's caches."""
    files = {}
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "__pycache__"))]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            if path.is_file():
                files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return dict(sorted(files.items()))


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def replace_folder(folder: Path, files: Mapping[str, bytes], keep_as: Path | None = None) -> None:
    """The old folder stays until the new one is whole, and is then deleted or moved."""
    draft, old = (folder.with_name(f".{folder.name}.{stage}") for stage in ("draft", "old"))
    for leftover in draft, old:
        shutil.rmtree(leftover, ignore_errors=True)
    draft.mkdir(parents=True)
    write_tree(draft, files)
    if folder.exists():
        (keep_as or old).parent.mkdir(parents=True, exist_ok=True)
        folder.rename(keep_as or old)
    draft.rename(folder)
    shutil.rmtree(old, ignore_errors=True)


def saved_since_built(folder: Path) -> list[Path]:
    """The files that someone has put or saved in a folder that a build wrote in one moment."""
    times = {file: file.stat().st_mtime for file in sorted(folder.glob("[!.]*")) if file.is_file()}
    return [file for file, time in times.items() if time > min(times.values()) + 2]
