"""Gives each person in a download their id on the roster, or a new one."""

import re
from collections import Counter
from collections.abc import Collection

from propgrade.record.gradebook.people import Origin
from propgrade.record.roster.roster import Roster


def identity(origin: Origin) -> tuple[str, str] | None:
    """What stays the same from week to week. Moodle's ids, and anonymous ones, do not."""
    if origin.system == "Moodle" or origin.is_anonymous:
        return None
    return origin.system, origin.name.casefold() if origin.system == "Blackboard" else origin.key


def folder_name(name: str) -> str:
    return re.sub(r"[^\w.@'-]+", "_", name).strip("._-")[:50]


class Naming:
    """For one assignment. `arrivals` are all who are about to be named."""

    def __init__(self, roster: Roster, assignment: str, arrivals: Collection[Origin]) -> None:
        self.used = set(roster.ids)
        self.here: dict[tuple[str, str], str] = {}  # by this assignment's keys
        self.known: dict[tuple[str, str] | None, str] = {}  # by identity
        self.taken: set[tuple[str, str]] = set()  # names that a system's other people have
        seen = {(assignment, origin.system, origin.key): origin for origin in arrivals}
        for student, origins in roster.origins.items():
            firsts: dict[str, Origin] = {}
            for name, origin in origins.items():
                seen[name, origin.system, origin.key] = origin
                if name == assignment:
                    self.here[origin.system, origin.key] = student
                if name == assignment or identity(origin):
                    self.taken.add((origin.system, student.casefold()))
                # Version 0.1 gave Brightspace namesakes one id. It stays with the first of them.
                first = firsts.setdefault(origin.system, origin)
                if origin.system != "Brightspace" or origin.key == first.key:
                    self.known.setdefault(identity(origin), student)
        self.known.pop(None, None)
        counts = Counter((name, *self.label(origin)) for (name, _, _), origin in seen.items())
        self.taken |= {(system, label) for (_, system, label), n in counts.items() if n > 1}

    @staticmethod
    def label(origin: Origin) -> tuple[str, str]:
        return origin.system, folder_name(origin.name).casefold()

    def id_of(self, origin: Origin) -> str:
        key = origin.system, origin.key
        if key not in self.here:
            self.here[key] = self.known.get(identity(origin)) or self.by_name(origin)
        return self.here[key]

    def by_name(self, origin: Origin) -> str:
        """A name that nobody shares is also the person of that name from any other source."""
        name = folder_name(origin.name)
        if origin.system == "folders":
            return origin.key.lstrip(".") or "unnamed"
        if origin.system == "Canvas":
            return self.keyed(origin)
        return name if name and self.label(origin) not in self.taken else self.new(origin)

    @staticmethod
    def keyed(origin: Origin) -> str:
        return folder_name(origin.name) + "_" + re.sub(r"\W", "_", origin.key)[-20:]

    def new(self, origin: Origin) -> str:
        name = self.keyed(origin)
        while name in self.used:
            name += "_"
        self.used.add(name)
        return name
