"""The file in `cases/` that keeps one property's drawn cases."""

from pathlib import Path

import msgspec

from propgrade.model.errors import Problem

FORMAT = 2


class CaseFile(msgspec.Struct):
    """Each case is encoded by the sandbox's codec."""

    format: int = FORMAT
    strategy: str = ""  # a digest of its source
    public: list[bytes] = []
    hidden: list[bytes] = []
    discarded: int = 0  # by the precondition, while drawing
    searched: list[str] = []  # digests of the mistakes whose counterexamples were sought
    salt: str = ""  # from the last --redraw, so that no later drawing brings old cases back


def read_cases(file: Path) -> CaseFile:
    damaged = Problem(f"{file} is damaged. Restore it, or build with --redraw.")
    try:
        cases = msgspec.msgpack.decode(file.read_bytes(), type=CaseFile)
    except msgspec.MsgspecError:
        raise damaged from None
    if cases.format > FORMAT:
        raise Problem(f"{file} comes from a later propgrade. Upgrade to read it.")
    if not cases.strategy:
        raise damaged
    return cases
