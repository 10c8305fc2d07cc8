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
from propgrade.lms.downloads import Claim, Download, restore_names
from propgrade.model.errors import Problem

T = TypeVar("T")
TOKEN = "CANVAS_TOKEN"
ADDRESS = re.compile(r"(https?://[\w.:\[\]-]+)/courses/(\d+)/assignments/(\d+)(?:[/?#].*)?")
LOOPBACK = ("127.0.0.1", "::1", "localhost")
PAUSES = (0.5, 1, 2, 4, 8, 16, 32)  # seconds, while Canvas throttles us
TIMEOUT = 120


def is_address(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text).astimezone(UTC) if text else None


class CanvasAssignment:
    """A request that fails raises ConnectionError: it is no fault of any one submission."""

    def __init__(self, address: str) -> None:
        try:
            from canvasapi import Canvas
        except ImportError:
            raise Problem("Install propgrade with its `canvas` extra to reach Canvas.") from None
        if not (parts := ADDRESS.fullmatch(address.strip())):
            raise Problem("Give the assignment's address: https://SITE/courses/1/assignments/2")
        self.site, course, assignment = parts.groups()
        self.address = f"{self.site}/courses/{course}/assignments/{assignment}"
        if self.site.startswith("http:") and urlsplit(self.site).hostname not in LOOPBACK:
            raise Problem("Over http:// anyone could read your token. Use https://.")
        token = os.environ.get(TOKEN, "").strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise Problem(f"Put an access token from your Canvas settings in the variable {TOKEN}.")
        with warnings.catch_warnings(action="ignore"):  # about http://, which we have checked
            canvas = Canvas(self.site, token)
        self.requester = canvas._Canvas__requester  # canvasapi sets no time-out, and offers none
        session = self.requester._session
        session.request = partial(session.request, timeout=TIMEOUT)
        found = self.ask(lambda: canvas.get_course(course))
        self.assignment = self.ask(
            lambda: found.get_assignment(assignment, override_assignment_dates=False)
        )

    def ask(self, request: Callable[[], T]) -> T:
        """Waits while throttled. Nothing else is tried again: it may have had its effect."""
        from canvasapi import exceptions
        from requests import RequestException

        pauses = iter(PAUSES)
        while True:
            try:
                return request()
            except exceptions.InvalidAccessToken:
                cause = f"Canvas refuses the token, which may have expired. Renew {TOKEN}."
            except exceptions.ResourceDoesNotExist:
                cause = f"Canvas has no {self.address}, or a part of it is gone."
            except (exceptions.CanvasException, RequestException, ValueError) as error:
                words = str(error).replace(self.requester.access_token, "…")
                cause = f"Canvas failed: {type(error).__name__}: {words:.200}"
            if "Rate Limit Exceeded" not in cause or not (pause := next(pauses, 0)):
                raise ConnectionError(cause)
            time.sleep(pause)

    def submissions(self, *include: str) -> list[Any]:
        pages = self.assignment.get_submissions(include=["user", "group", *include])
        return self.ask(lambda: list(pages))  # after a pause, it goes on from the same page

    def read(self, url: str) -> bytes:
        is_canvas = url.startswith(f"{self.site}/")
        answer = self.ask(lambda: self.requester.request("GET", _url=url, use_auth=is_canvas))
        return bytes(answer.content)

    def download(self, assignment: str) -> Download:
        """Each student's latest attempt. A file is fetched only when it is read."""
        download = Download("Canvas", address=self.address, due=moment(self.assignment.due_at))
        download.points = self.assignment.points_possible or 0
        groups = defaultdict(list)
        for submission in self.submissions():
            key, name = str(submission.user_id), name_of(submission)
            own_due = moment(getattr(submission, "cached_due_date", self.assignment.due_at))
            if own_due != download.due:
                download.own_dues[key] = own_due
            if submission.submitted_at and not submission.attachments:
                download.unplaced.append(f"the work of {name}_{key}: it has no file")
            for file in submission.attachments:
                claim = Claim(
                    key,
                    name,
                    (re.sub(r"[/\\]|^\.+$", "_", file.display_name),),
                    moment(submission.submitted_at),
                    late=bool(submission.late),
                    upload=file.id,
                    prefix=f"{name}_{key}_{file.id}_",
                )
                read = partial(self.read, file.url)
                download.claims.append((claim, Entry(claim.file, file.size, read)))
            if group_of(submission) and submission.attachments:
                groups[group_of(submission), last_upload(submission)].append(key)
        download.groups = list(groups.values())
        restore_names(download, assignment)
        return download

    def set_grade(self, submission: Any, grade: str, is_penalty_ours: bool) -> None:
        """Canvas's own late policy takes nothing from work whose late status is `none`."""
        change = {"posted_grade": grade}
        if is_penalty_ours:
            change["late_policy_status"] = "none"
        self.ask(lambda: submission.edit(submission=change, prefer_points_over_scheme=True))

    def attach(self, submission: Any, name: str, content: bytes) -> None:
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, name)).write_bytes(content)
            if not self.ask(lambda: submission.upload_comment(file))[0]:
                raise ConnectionError("Canvas did not accept a feedback page.")


def name_of(submission: Any) -> str:
    """As in the names of Canvas's own download."""
    user = getattr(submission, "user", {})
    return re.sub(r"\W", "", (user.get("sortable_name") or user.get("name") or "student").lower())


def names_of(submission: Any) -> set[str]:
    """What staff may have called a student whose work did not come from Canvas."""
    user, key = getattr(submission, "user", {}), submission.user_id
    names = [user.get("login_id"), user.get("sis_user_id"), f"{name_of(submission)}_{key}"]
    return {f"id {key}", str(key), *(name.casefold() for name in names if name)}


def group_of(submission: Any) -> int | None:
    group: int | None = (getattr(submission, "group", None) or {}).get("id")
    return group


def last_upload(submission: Any) -> int:
    return max((int(file.id) for file in submission.attachments), default=0)


def attached_names(submission: Any) -> list[str]:
    """Of the files in its comments, oldest first."""
    comments = sorted(submission.submission_comments, key=lambda comment: comment["id"])
    return [file["display_name"] for c in comments for file in c.get("attachments") or ()]
