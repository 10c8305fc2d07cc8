"""The systems that work can come from, and which of them a file or an address belongs to."""

from collections.abc import Sequence
from pathlib import Path

from propgrade.lms.archive import Entry
from propgrade.lms.grid import DELIMITERS, Grid
from propgrade.lms.remote import Remote
from propgrade.lms.sheets import Sheet
from propgrade.lms.system import System
from propgrade.lms.systems.blackboard import Blackboard
from propgrade.lms.systems.brightspace import Brightspace
from propgrade.lms.systems.canvas import Canvas
from propgrade.lms.systems.folders import Folders
from propgrade.lms.systems.moodle import Moodle
from propgrade.model.errors import Problem

# A download's names can fit several, and then the earlier is taken. A sheet goes to the later.
SYSTEMS: list[System] = [Moodle(), Blackboard(), Brightspace(), Canvas()]
FOLDERS = Folders()
MAX_SHEET = 100 * 2**20


def system_named(name: str) -> System:
    return next((system for system in SYSTEMS if system.name == name), FOLDERS)


def system_of(entries: Sequence[Entry]) -> System:
    best = max(SYSTEMS, key=lambda system: system.evidence(entries))
    return best if best.evidence(entries) else FOLDERS


def read_sheet(file: Path) -> Sheet:
    if file.stat().st_size > MAX_SHEET:
        raise Problem(f"{file} is larger than {MAX_SHEET >> 20} MB.")
    content = file.read_bytes()
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Problem(f"{file} is a spreadsheet's own format. Save it as CSV.")
    for delimiter in DELIMITERS:
        for index, row in enumerate(Grid(content[:200_000], delimiter).texts()[:50]):
            for system in reversed(SYSTEMS):
                if system.is_header(row):
                    return Sheet(Grid(content, delimiter), system, index)
    raise Problem(
        f"{file} is not a grade sheet of {' or '.join(sorted(s.name for s in SYSTEMS))}: "
        "no row has their headers. Use the sheet as you downloaded it."
    )


def connect(address: str) -> Remote:
    for system in SYSTEMS:
        if remote := system.connect(address.strip()):
            return remote
    raise Problem("Give the assignment's address, such as https://SITE/courses/1/assignments/2")
