"""One assignment in Canvas, through its API. The token goes to that site and nowhere else."""

import os
import re
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from propgrade.lms.archive import Entry
from propgrade.lms.remote import Remote, RemoteWork
from propgrade.lms.system import Claim, Claims, System
from propgrade.model.course.times import as_utc, latest_of
from propgrade.model.errors import Problem
from propgrade.model.numbers import figure
from propgrade.record.gradebook.facts import Due

T = TypeVar("T")
TOKEN = "CANVAS_TOKEN"
ADDRESS = re.compile(r"(https?://[\w.:\[\]-]+)/courses/(\d+)/assignments/(\d+)(?:[/?#].*)?")
LOOPBACK = ("127.0.0.1", "::1", "localhost")
PAUSES = (0.5, 1, 2, 4, 8, 16, 32)  # seconds, while Canvas throttles us
TIMEOUT = 120
TEST_STUDENT = "studenttest"  # whom staff become in Student View


class CanvasAssignment(Remote):
    def __init__(self, system: System, address: str) -> None:
        (self.site, course, assignment), *_ = ADDRESS.findall(address)
        self.system = system
        self.address = f"{self.site}/courses/{course}/assignments/{assignment}"
        canvas = client_for(self.site)
        self.requester = canvas._Canvas__requester  # canvasapi sets no time-out, and offers none
        session = self.requester._session
        session.request = partial(session.request, timeout=TIMEOUT)
        get_assignment = self.ask(lambda: canvas.get_course(course)).get_assignment
        self.assignment = self.ask(
            lambda: get_assignment(
                assignment, override_assignment_dates=False, include=["overrides"]
            )
        )
        self.settings: dict[str, Any] = vars(self.assignment)  # Canvas leaves out some
        self.title, self.points = self.assignment.name, self.assignment.points_possible or 0
        self.due = moment(self.assignment.due_at)
        self.submissions: dict[str, Any] = {}

    def ask(self, request: Callable[[], T]) -> T:
        """Waits while throttled. Nothing else is tried again: it may have had its effect."""
        from canvasapi import exceptions
        from requests import RequestException

        pauses = list(PAUSES)
        while True:
            try:
                return request()
            except exceptions.InvalidAccessToken:
                cause = f"Canvas refuses the token, which may have expired. Renew {TOKEN}."
            except exceptions.ResourceDoesNotExist:
                cause = f"Canvas has no {self.address}, or a part of it is gone."
            except (exceptions.CanvasException, RequestException, ValueError) as error:
                words = str(error).replace(self.requester.access_token, "…")
                if "Rate Limit Exceeded" in words and pauses:  # all that marks a 403 as throttling
                    time.sleep(pauses.pop(0))
                    continue
                cause = f"Canvas failed: {type(error).__name__}: {words:.200}"
            raise ConnectionError(cause)

    def every(self, pages: Any) -> list[Any]:
        return self.ask(lambda: list(pages))  # after a pause, it goes on from the same page

    # Reading

    def works(self) -> list[RemoteWork]:
        pages = self.assignment.get_submissions(include=["user", "group", "submission_comments"])
        self.submissions = {str(each.user_id): each for each in self.every(pages)}
        return [self.work(key, vars(each)) for key, each in self.submissions.items()]

    def work(self, key: str, given: dict[str, Any]) -> RemoteWork:
        user, score = given.get("user") or {}, given["score"]
        name = re.sub(
            r"\W", "", (user.get("sortable_name") or user.get("name") or "student").lower()
        )
        aliases = [user.get("login_id"), user.get("sis_user_id"), key, f"{name}_{key}"]
        penalty = given.get("points_deducted") or 0
        is_current = given.get("grade_matches_current_submission", True)
        was_missing = given.get("missing") or not is_current
        return RemoteWork(
            key=key,
            name=name,
            aliases={alias.casefold() for alias in aliases if alias},
            due=self.due_of(given),
            files=self.files_of(key, name, given),
            attempt=given.get("attempt"),
            time=moment(given["submitted_at"]),
            is_late=bool(given["late"]),
            team=(given.get("group") or {}).get("id"),
            score=None if score is None else round(score + penalty, 2),
            penalty=penalty,
            is_score_automatic=bool(was_missing and given.get("grader_id") is None),
            is_score_current=is_current,
            is_excused=bool(given.get("excused")),
            is_hidden=bool(self.settings.get("post_manually") and not given.get("posted_at")),
            attached=attached_names(given),
        )

    def due_of(self, given: dict[str, Any]) -> Due:
        when = moment(given.get("cached_due_date", self.assignment.due_at))
        allowed = self.settings.get("allowed_attempts") or -1
        used = (given.get("attempt") or 0) - (given.get("extra_attempts") or 0)
        cutoff = None if 0 < allowed <= used else self.lock_of(given["user_id"], when)
        return Due(when != self.due, when, cutoff)

    def lock_of(self, user: int, due: datetime | None) -> datetime | None:
        """The latest that may be this user's. A section's override is known by its due date."""
        usual = {key: self.settings.get(key) for key in ("due_at", "lock_at")}
        overrides = [usual | vars(each) for each in self.settings.get("overrides") or []]
        own = [each for each in overrides if user in each.get("student_ids", [])]
        shared = [each for each in [usual, *overrides] if "student_ids" not in each]
        fitting = own or [each for each in shared if moment(each["due_at"]) == due] or [usual]
        return latest_of(moment(each["lock_at"]) for each in fitting)

    def files_of(self, key: str, name: str, given: dict[str, Any]) -> Claims:
        """A file is fetched only when it is read."""
        handed_in, files = moment(given["submitted_at"]), []
        for file in given["attachments"]:
            claim = Claim(
                key,
                name,
                (re.sub(r"[/\\]|^\.+$", "_", file.display_name),),
                handed_in and handed_in.replace(tzinfo=UTC),
                late=bool(given["late"]),
                upload=file.id,
                prefix=f"{name}_{key}_{file.id}_",
            )
            files.append((claim, Entry(claim.file, file.size, partial(self.read, file.url))))
        return files

    def read(self, url: str) -> bytes:
        is_canvas = url.startswith(f"{self.site}/")
        answer = self.ask(lambda: self.requester.request("GET", _url=url, use_auth=is_canvas))
        return bytes(answer.content)

    def graded_together(self, works: list[RemoteWork]) -> list[set[str]]:
        """Canvas grades the group that a student is in today, not the one that handed in."""
        from canvasapi.group import GroupCategory

        if self.settings.get("grade_group_students_individually"):
            return []
        if category := self.settings.get("group_category_id"):
            groups = self.every(GroupCategory(self.requester, {"id": category}).get_groups())
            return [{str(user.id) for user in self.every(group.get_users())} for group in groups]
        teams = defaultdict(set)
        for work in works:
            teams[work.team].add(work.key)
        return [keys for team, keys in teams.items() if team]

    # Writing

    def check_takes_grades(self) -> None:
        if self.settings.get("grading_type") in ("pass_fail", "not_graded"):
            raise Problem(
                "Canvas shows this assignment as Complete/Incomplete or Not Graded, and would "
                "discard a number of points. Set “Display Grade as” to Points."
            )
        if self.settings.get("moderated_grading") and not self.settings.get("grades_published"):
            raise Problem(
                "Canvas takes no grade for a moderated assignment until its moderator has released "
                "the grades. Turn off moderated grading, or post after that."
            )

    def set_grade(self, work: RemoteWork, grade: float, waives_penalty: bool) -> None:
        """Canvas's own late policy takes nothing from work whose late status is `none`."""
        change = {"posted_grade": figure(grade)}
        if waives_penalty:
            change["late_policy_status"] = "none"
        edit = self.submissions[work.key].edit
        self.ask(lambda: edit(submission=change, prefer_points_over_scheme=True))

    def attach(self, work: RemoteWork, name: str, content: bytes, words: str = "") -> None:
        """canvasapi's `upload_comment` names no attempt, so its comment shows under the first."""
        from canvasapi.upload import Uploader

        place = (
            f"{self.address.removeprefix(f'{self.site}/')}/submissions/{work.key}/comments/files"
        )
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, name)).write_bytes(content)
            is_taken, upload = self.ask(Uploader(self.requester, place, file).start)
        if not is_taken:
            raise ConnectionError("Canvas did not accept a feedback page.")
        comment: dict[str, Any] = {"file_ids": [upload["id"]]}
        if words:
            comment["text_comment"] = words
        if work.attempt:
            comment["attempt"] = work.attempt
        self.ask(lambda: self.submissions[work.key].edit(comment=comment))


def client_for(site: str) -> Any:
    try:
        from canvasapi import Canvas
    except ImportError:
        raise Problem("Install propgrade with its `canvas` extra to reach Canvas.") from None
    if site.startswith("http:") and urlsplit(site).hostname not in LOOPBACK:
        raise Problem("Over http:// anyone could read your token. Use https://.")
    token = os.environ.get(TOKEN, "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise Problem(f"Put an access token from your Canvas settings in the variable {TOKEN}.")
    with warnings.catch_warnings(action="ignore"):  # about http://, which we have checked
        return Canvas(site, token)


def moment(text: str | None) -> datetime | None:
    return as_utc(datetime.fromisoformat(text), UTC) if text else None


def attached_names(given: dict[str, Any]) -> list[str]:
    """A comment whose attempt is null shows under the first."""
    latest = given.get("attempt") or 1
    comments = sorted(given.get("submission_comments", []), key=lambda comment: comment["id"])
    shown = [comment for comment in comments if (comment.get("attempt", latest) or 1) == latest]
    return [file["display_name"] for each in shown for file in each.get("attachments") or ()]
