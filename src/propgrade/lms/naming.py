"""Gives each person in a download their id on the roster, or a new one."""

from collections import Counter
from collections.abc import Collection

from propgrade.lms.system import System, folder_name, keyed_name
from propgrade.lms.systems import system_named
from propgrade.record.gradebook.people import Origin
from propgrade.record.roster.roster import Roster


class Naming:
    """For one assignment and one system. `arrivals` are all who are about to be named."""

    def __init__(
        self, roster: Roster, assignment: str, system: System, arrivals: Collection[Origin]
    ) -> None:
        self.system, self.used = system, set(roster.ids)
        self.by_key: dict[str, set[str]] = {}  # in this assignment
        self.by_identity: dict[str | None, str] = {}
        self.taken: set[str] = set()  # names that would not tell the system's people apart
        seen = {(assignment, origin.key): origin for origin in arrivals}
        for student, every in roster.origins.items():
            if origins := {name: o for name, o in every.items() if o.system == system.name}:
                self.learn(student, origins, assignment)
                seen |= {(name, origin.key): origin for name, origin in origins.items()}
        counts = Counter((name, label(origin)) for (name, _), origin in seen.items())
        self.taken |= {shared for (_, shared), count in counts.items() if count > 1}

    def learn(self, student: str, origins: dict[str, Origin], assignment: str) -> None:
        identities = self.system.identities(list(origins.values()))
        for identity in identities:
            self.by_identity.setdefault(identity, student)
        if assignment in origins:
            self.by_key.setdefault(origins[assignment].key, set()).add(student)
        if identities or assignment in origins:
            self.taken.add(student.casefold())

    def forget_keys_of(self, students: Collection[str]) -> None:
        """Teams and people are numbered apart, so the key of one may equal the other's."""
        self.by_key = {key: ids - {*students} for key, ids in self.by_key.items()}

    def id_of(self, origin: Origin) -> str:
        if not self.by_key.get(origin.key):
            known = self.by_identity.get(self.system.identity(origin))
            student = known or self.system.student_id(origin) or self.named(origin)
            self.by_key[origin.key] = {student}
        return min(self.by_key[origin.key])

    def named(self, origin: Origin) -> str:
        """A name that nobody shares is also the person of that name from any other source."""
        name = folder_name(origin.name)
        return name if name and label(origin) not in self.taken else self.new(origin)

    def new(self, origin: Origin) -> str:
        name = keyed_name(origin)
        while name in self.used:
            name += "_"
        self.used.add(name)
        return name


def lasting_name(origin: Origin) -> str:
    """What an LMS calls this person in every assignment, if anything."""
    system = system_named(origin.system)
    identity = system.is_lms and system.identity(origin)
    return f"{system.name} {identity}" if identity else ""


def label(origin: Origin) -> str:
    return folder_name(origin.name).casefold()
