"""The course's students. Each has one id, which is also the name of their folders."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.record.decisions import StudentDropped, StudentRestored, StudentsDiffer
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.facts import Facts, Person, Systems, Traits
from propgrade.record.gradebook.people import Origin, origins, people
from propgrade.record.log import COURSE, Log, every, latest

SIMULATED = re.compile(r"simulated-\d{4,}")


def by_case(ids: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for student in sorted(ids):
        found[student.casefold()].append(student)
    return dict(found)


class Roster:
    """As it was when this was made. Whatever looks at every assignment is worked out on demand."""

    def __init__(self, course: Course, db: Database) -> None:
        self.course, self.db = course, db
        self.people, self.facts = people(db), Facts(db, COURSE)
        self.log = Log(db)

    @cached_property
    def ids(self) -> set[str]:
        """Everyone in the gradebook, or with a folder in submitted/."""
        folders = (self.course.students(name) for name in self.course.chosen(None))
        return set(self.people).union(*folders)

    @cached_property
    def origins(self) -> dict[str, dict[str, Origin]]:
        """By student, and then by assignment in the course's order."""
        found: dict[str, dict[str, Origin]] = defaultdict(dict)
        for assignment in self.course.chosen(None):
            for student, origin in origins(self.db, assignment).items():
                found[student][assignment] = origin
        return dict(found)

    @cached_property
    def is_real(self) -> bool:
        """Simulated students count only in a course that has no others."""
        return not all(map(SIMULATED.fullmatch, self.ids))

    def is_intruder(self, student: str) -> bool:
        return bool(SIMULATED.fullmatch(student)) and self.is_real

    def person(self, student: str) -> Person:
        return self.facts.get(Person, student)

    def traits(self, origin: Origin) -> Traits:
        return self.facts.get(Systems).traits.get(origin.system, Traits())

    def is_dropped(self, student: str) -> bool:
        """Under any of their ids, if several were merged."""
        last = latest(self.log.histories([student]), StudentDropped, StudentRestored)
        return any(isinstance(entry, StudentDropped) for entry in last)

    def are_told_apart(self, one: str, other: str) -> bool:
        said = [every(self.log.histories([each]), StudentsDiffer) for each in (one, other)]
        return any(entry in said[1] for entry in said[0])

    def gets_grades(self, student: str) -> bool:
        is_excluded = student in self.course.excluded_students
        return not (self.is_dropped(student) or is_excluded or self.is_intruder(student))

    @cached_property
    def other_names(self) -> dict[str, set[str]]:
        """What staff may call a student: their id in any case, their LMS id, or their email."""
        found = defaultdict(set)
        for student in self.ids:
            person, known = self.people.get(student), self.origins.get(student, {}).values()
            names = [student, *([person.email, person.lms_user_id] if person else [])]
            names += [o.key for o in known if self.traits(o).keys_name_people]
            for name in filter(None, names):
                found[name.casefold()].add(student)
        return dict(found)

    def resolve(self, name: str) -> str:
        """The id that a name stands for. That of someone not yet known stays as it is."""
        if name in self.people or name in self.ids:
            return name
        if name in self.log.merged:
            return self.log.merged[name]
        found = sorted(self.other_names.get(name.casefold(), [name]))
        if len(found) > 1:
            raise Problem(f"{name!r} could be {' or '.join(found)}. Use one of those ids.")
        return found[0]

    def known(self, name: str, advice: str = "`propgrade roster` lists them.") -> str:
        """A partner whom only `course.yml` names gets a grade, and so is known too."""
        student = self.resolve(name)
        groups = (group for each in self.course.settings.assignments for group in each.groups)
        if student in self.people or student in self.ids or any(student in g for g in groups):
            return student
        near = difflib.get_close_matches(name, self.ids, 3)
        guess = f" Did you mean {' or '.join(near)}?" if near else ""
        raise Problem(f"There is no student {name!r}.{guess} {advice}")
