"""`propgrade roster`, `drop`, `restore` and `merge`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Argument

from propgrade.cli.arguments import Students, here
from propgrade.lms.naming import lasting_name
from propgrade.lms.system import folder_name
from propgrade.model.course.folders import Course
from propgrade.model.errors import Problem
from propgrade.model.terminal import say, say_table
from propgrade.pages.publisher import unlocked_publishers
from propgrade.record.decisions import StudentDropped, StudentRestored
from propgrade.record.log import user
from propgrade.record.opening import open_gradebook
from propgrade.record.roster import moves
from propgrade.record.roster.roster import Roster


def list_roster() -> None:
    course = here(or_classic=True)
    with course.locked(writes=False):
        roster = Roster(course, open_gradebook(course, writes=False))
        students = sorted(s for s in roster.ids if not roster.is_intruder(s))
        rows = [row_of(roster, student) for student in students]
    say_table(f"{len(rows)} on the roster", ["student", "in the LMS", "email", ""], rows)


def row_of(roster: Roster, student: str) -> list[str]:
    origins, person = roster.origins.get(student, {}).values(), roster.person(student)
    known = set(filter(None, map(lasting_name, origins)))
    states = {
        "dropped": roster.is_dropped(student),
        "a team": person.is_team,
        "excluded in nbgrader_config.py": student in roster.course.excluded_students,
    }
    email = getattr(roster.people.get(student), "email", None) or ""
    return [student, ", ".join(sorted(known)), email, ", ".join(s for s in states if states[s])]


@contextmanager
def changing(course: Course) -> Iterator[Roster]:
    """Afterwards, the pages are as the new roster has them."""
    with course.locked():
        yield Roster(course, open_gradebook(course, writes=True))
        for publisher in unlocked_publishers(course, None):
            publisher.refresh()


def drop(students: Students) -> None:
    set_dropped(students, True)


def restore(students: Students) -> None:
    set_dropped(students, False)


def set_dropped(names: list[str], is_dropped: bool) -> None:
    course = here(or_classic=True)
    with changing(course) as roster, roster.db.transaction():
        students = [roster.known(name) for name in names]
        kind = StudentDropped if is_dropped else StudentRestored
        roster.log.append([kind(students=(student,)) for student in students], user())
    outcome = "Dropped; their work and marks are kept" if is_dropped else "Restored"
    say(f"{outcome}: {', '.join(students)}.")


def merge(
    name: Annotated[str, Argument(metavar="OLD")], new: Annotated[str, Argument(metavar="NEW")]
) -> None:
    course = here(or_classic=True)
    with changing(course) as roster:
        old = roster.known(name)
        if old == new or not (new in roster.ids or (new and new == folder_name(new))):
            raise Problem("Give another student's id, or this student's username in the LMS.")
        dropped = list(filter(roster.is_dropped, (old, new)))
        moves.merge(course, roster.db, old, new)
    say(f"{old} is now {new}, in every assignment.")
    if dropped:
        say(f"{dropped[0]} had been dropped, so {new} is. `propgrade restore` undoes that.")
