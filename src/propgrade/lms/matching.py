"""Which row of a sheet is which student's. Where two fit, neither is chosen."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from propgrade.lms.sheets import Sheet, plain_words
from propgrade.lms.worksheet import participants
from propgrade.record.gradebook.people import Origin
from propgrade.record.roster.naming import folder_name
from propgrade.record.roster.roster import Roster

EMAILS = ("email", "email address")
IDENTITIES = (
    *("id", "sis user id", "sis login id", "integration id", "username", "student id"),
    *("orgdefinedid", "id number", *EMAILS),
)


def key_of(text: str) -> str:
    """An id as a spreadsheet leaves it: Brightspace adds a #, and numbers lose their zeros."""
    text = unicodedata.normalize("NFC", text).strip().lstrip("#'").casefold()
    return re.sub(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", text)


def name_of(text: str) -> str:
    return " ".join(sorted(plain_words(text).split()))


class Matcher:
    def __init__(self, sheet: Sheet, roster: Roster) -> None:
        self.sheet, self.roster = sheet, roster
        self.participants = participants(sheet) if sheet.system == "Moodle" else {}
        self.index: dict[tuple[str, str], set[int]] = defaultdict(set)
        for row in sheet.rows:
            for kind, key in self.entries(row):
                if key:
                    self.index[kind, key].add(row)
        self.keys_by_name: dict[str, set[str]] = defaultdict(set)
        for origins in roster.origins.values():
            for origin in (o for o in origins.values() if o.system == "Brightspace"):
                self.keys_by_name[name_of(origin.name)].add(origin.key)

    def entries(self, row: int) -> Iterator[tuple[str, str]]:
        sheet, person = self.sheet, self.participants.get(row)
        emails = [person.email] if person else sheet.cells(row, *EMAILS)
        ids = [*sheet.cells(row, *IDENTITIES), *emails, *(e.partition("@")[0] for e in emails)]
        yield from (("any", key_of(text)) for text in ids)
        yield from (("organisation", key_of(text)) for text in sheet.cells(row, "orgdefinedid"))
        if person:
            yield from [("key", person.key), ("name", name_of(person.name))]
            yield from (("team", team) for team in person.teams)
        elif sheet.system == "Canvas":
            yield from (("key", key_of(text)) for text in sheet.cells(row, "id"))
            name = plain_words(" ".join(sheet.cells(row, "student", "lastname", "firstname")))
            yield "folder", f"{name.replace(' ', '')}_{key_of(sheet.cells(row, 'id')[0])}"
        else:  # in a localised Blackboard sheet, the username is still the third column
            has_header = "username" in sheet.names or sheet.system == "Brightspace"
            usernames = sheet.cells(row, "username") if has_header else sheet.rows[row][2:3]
            yield from (("key", key_of(text)) for text in usernames)
            yield "name", name_of(" ".join(sheet.cells(row, "first name", "last name")))

    def find(self, kind: str, key: str) -> set[int]:
        return self.index.get((kind, key), set())

    def team(self, origin: Origin) -> set[int]:
        """A Moodle team's files carry the group's name, and an id that is no participant's."""
        return self.find("team", plain_words(origin.name)) if origin.system == "Moodle" else set()

    def rows_of(self, student: str, assignment: str) -> set[int]:
        """By what this LMS calls the student, this week or any other; else by their id here."""
        origins, system = self.roster.origins.get(student, {}), self.sheet.system
        origin, by_id = origins.get(assignment), self.rows_by_id(student)
        if system == "Moodle":
            is_moodles = origin and origin.system == system
            return self.moodle_rows(origin) if origin and is_moodles else by_id
        known = [o for o in [origin, *origins.values()] if o and o.system == system]
        if not (origin := next((o for o in known if not o.is_anonymous), None)):
            return by_id
        if system == "Blackboard":
            endings = [origin.key[m.end() :] for m in re.finditer("_", origin.key)]
            longer = [ending for ending in endings if len(ending) > len(origin.name)]
            found = (self.find("key", key_of(name)) for name in [origin.name, *longer])
            return next(filter(None, found), self.stated_rows(student))
        if system == "Brightspace":
            is_merged = not student.startswith(folder_name(origin.name))  # staff chose this id
            return self.stated_rows(student, is_merged) or self.brightspace_rows(origin)
        return self.find("key", key_of(origin.key))

    def stated_rows(self, student: str, by_own_id: bool = True) -> set[int]:
        person = self.roster.people.get(student)
        ids = [person.lms_user_id, person.email] if person else []
        found = (self.find("any", key_of(name)) for name in ids + [student] * by_own_id if name)
        return next(filter(None, found), set())

    def rows_by_id(self, student: str) -> set[int]:
        """The ids that `collect` makes hold a name, so a name will do for the last of them."""
        by_name = self.find("folder", student.casefold()) or self.find("name", name_of(student))
        return self.stated_rows(student) or by_name

    def moodle_rows(self, origin: Origin) -> set[int]:
        """Where there may be teams, a participant's name must bear out the number."""
        words, people = set(plain_words(origin.name).split()), self.participants
        rows = self.find("key", key_of(origin.key))
        return {row for row in rows if not people[row].teams or words & people[row].words}

    def brightspace_rows(self, origin: Origin) -> set[int]:
        """Its folders give a name, perhaps after a username, and an id that sheets rarely hold."""
        first, _, rest = origin.name.partition(" ")
        by_username = self.find("key", key_of(first))
        by_id = self.find("organisation", key_of(origin.key))
        if "last name" not in self.sheet.names:
            return (by_username if " " in rest else set()) or by_id
        if by_username & self.find("name", name_of(rest)):
            return by_username
        by_name = self.find("name", name_of(origin.name))
        has_namesake = len(self.keys_by_name[name_of(origin.name)]) > 1
        if has_namesake and len(by_name) == 1:  # the one row could be either's
            return by_id & by_name
        return by_id & by_name or by_name or (by_username if " " in rest else set())

    def label(self, row: int) -> str:
        return ", ".join([text for text in self.sheet.rows[row] if text][:3])
