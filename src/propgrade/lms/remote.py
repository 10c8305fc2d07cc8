"""One assignment in an LMS that has an API: what we can read there, and what we can change."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime

from propgrade.lms.system import Claims, System
from propgrade.record.gradebook.facts import Due


@dataclass
class RemoteWork:
    """Where one student stands there. Times are in UTC, with no zone attached."""

    key: str
    name: str
    aliases: set[str]  # what else staff may call them, in lower case
    due: Due
    files: Claims  # of their latest attempt
    attempt: int | None
    time: datetime | None
    is_late: bool
    team: int | None  # the group that the LMS last noted on this work
    score: float | None  # before the LMS's own late penalty
    penalty: float
    is_score_automatic: bool  # the LMS gave it for missing work
    is_score_current: bool  # it was given to the latest attempt
    is_excused: bool
    is_hidden: bool  # the student sees neither grade nor comments
    attached: list[str]  # the files in comments on the latest attempt, oldest first

    @property
    def last_upload(self) -> int:
        return max((claim.upload for claim, _ in self.files), default=0)


class Remote(ABC):
    """A request that fails raises ConnectionError: it is no fault of any one submission."""

    system: System
    address: str
    title: str
    points: float
    due: datetime | None

    @abstractmethod
    def works(self) -> list[RemoteWork]:
        """Everyone's, as they are now."""

    @abstractmethod
    def check_takes_grades(self) -> None:
        """Raises a `Problem` if the assignment would not keep a number of points."""

    @abstractmethod
    def graded_together(self, works: list[RemoteWork]) -> list[set[str]]:
        """The keys of each group in which a grade for one member goes to all."""

    @abstractmethod
    def set_grade(self, work: RemoteWork, grade: float, waives_penalty: bool) -> None: ...

    @abstractmethod
    def attach(self, work: RemoteWork, name: str, content: bytes, words: str = "") -> None:
        """As a comment on that attempt."""
