"""Each marker's personal link. Only its digest is stored, so a gradebook's copy lets nobody in."""

import secrets

from propgrade.model.files import digest
from propgrade.model.submission.notebook import same_text
from propgrade.pages.marking.forms import Refused
from propgrade.record.decisions import FORMGRADER
from propgrade.record.gradebook.database import Database
from propgrade.record.gradebook.facts import Facts, Links

INSTRUCTOR = "the instructor"  # whoever started the server
MAX_NAME = 60


def new_token() -> str:
    return secrets.token_urlsafe(24)


def link(address: str, token: str) -> str:
    """A browser sends a fragment to no one, so the token is in no log and no Referer."""
    return f"{address}/enter#{token}"


class Team:
    """The instructor's link lasts as long as the server, and a marker's until it is revoked."""

    def __init__(self, db: Database, instructors_token: str) -> None:
        self.db, self.instructor = db, digest(instructors_token)

    def facts(self) -> Facts:
        return Facts(self.db, "", student="")

    def names(self) -> list[str]:
        return sorted(self.facts().get(Links).markers, key=str.casefold)

    def owner(self, token: str) -> str | None:
        known, shown = (
            self.facts().get(Links).markers | {INSTRUCTOR: self.instructor},
            digest(token),
        )
        return next((name for name in known if secrets.compare_digest(known[name], shown)), None)

    def invite(self, typed: str) -> tuple[str, str]:
        """Gives their name as it is stored, and their token."""
        name, token, facts = same_text(typed), new_token(), self.facts()
        if not (0 < len(name) <= MAX_NAME and name.isprintable()):
            raise Refused(f"Give the marker's name, in up to {MAX_NAME} characters.")
        if name.casefold() in map(str.casefold, [*self.names(), INSTRUCTOR, FORMGRADER]):
            raise Refused(f"{name} is taken. To replace a lost link, revoke it first.")
        with self.db.transaction():
            facts.put(Links(facts.get(Links).markers | {name: digest(token)}))
        return name, token

    def revoke(self, name: str) -> None:
        facts = self.facts()
        (links := facts.get(Links)).markers.pop(name, None)
        with self.db.transaction():
            facts.put(links)
