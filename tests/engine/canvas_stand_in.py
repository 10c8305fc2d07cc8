"""A Canvas on loopback, after its source: course 1, assignment 2, and a late policy.

Grading follows `grade_student` in app/models/abstract_assignment.rb, and `update` in
app/controllers/submissions_api_controller.rb. The policies follow app/models/submission.rb.
"""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "7~made-up-for-the-tests"
ASSIGNMENT = "/api/v1/courses/1/assignments/2"
DUE = "2020-03-02T12:00:00Z"
PAGE = 2  # Canvas may give fewer than `per_page`
TEACHER, CATEGORY, LATE_PENALTY = 99, 3, 6


class Canvas:
    def __init__(self):
        self.submissions, self.files, self.uploads = {}, {}, {}
        self.groups = {}  # each user's, today
        self.assignment = {"id": 2, "course_id": 1, "name": "One", "points_possible": 60}
        self.assignment |= {"due_at": DUE, "lock_at": None, "overrides": [], "allowed_attempts": -1}
        self.assignment |= {"group_category_id": None, "grade_group_students_individually": False}
        self.assignment |= {"grading_type": "points", "post_manually": False}
        self.assignment |= {"moderated_grading": False, "grades_published": True}
        self.writes, self.tokens_seen_by_storage = 0, []
        self.throttled = []  # the statuses of the next requests; 0 lets one through
        self.fails_after = self.expires_after = None  # this many writes

    def enrol(self, user, name="Doe, Jo"):
        empty = "score points_deducted excused grader_id posted_at attempt submitted_at"
        self.submissions[user] = dict.fromkeys(empty.split()) | {
            "id": 5000 + user,
            "user_id": user,
            "assignment_id": 2,
            "user": {"id": user, "sortable_name": name, "login_id": f"jo{user}"},
            "group": {"id": None},
            "cached_due_date": self.assignment["due_at"],
            "late_policy_status": None,
            "grade_matches_current_submission": True,
            "submission_comments": [],
        }

    def hand_in(self, users, notebook, time="2020-03-01T12:00:00Z", due=None, group=None):
        """`notebook` may be several files, by name. With None, the users are only enrolled."""
        files = {"one-1.ipynb": notebook} if isinstance(notebook, str) else notebook or {}
        attachments = [self.store(name, text.encode()) for name, text in files.items()]
        for user in users:
            if user not in self.submissions:
                self.enrol(user)
            if group:
                self.groups[user], self.assignment["group_category_id"] = group, CATEGORY
            submission = self.submissions[user]
            submission["cached_due_date"] = due or submission["cached_due_date"]
            if attachments:
                submission |= {
                    "attachments": attachments,
                    "attempt": (submission["attempt"] or 0) + 1,
                    "submitted_at": time,
                    "group": {"id": self.groups.get(user)},
                    "late_policy_status": None,
                    "grade_matches_current_submission": submission["score"] is None,
                }

    def store(self, name, content):
        key = 900 + len(self.files)
        self.files[key], url = content, f"{self.site}/files/{key}/download"
        return {"id": key, "display_name": name, "size": len(content), "url": url}

    def move_deadline(self, due):
        for submission in self.submissions.values():
            if submission["cached_due_date"] == self.assignment["due_at"]:
                submission["cached_due_date"] = due
        self.assignment["due_at"] = due

    def score_missing_work(self):
        """The policy for missing work leaves no grader."""
        for submission in self.submissions.values():
            if not submission["submitted_at"] and submission["score"] is None:
                submission["score"] = 0

    def scores(self):
        return {user: submission["score"] for user, submission in self.submissions.items()}

    def pages(self, user):
        """Those that the student sees, beside their latest attempt."""
        submission = self.submissions[user]
        if self.assignment["post_manually"] and not submission["posted_at"]:
            return []
        latest = submission["attempt"] or 1
        comments = [c for c in submission["submission_comments"] if (c["attempt"] or 1) == latest]
        return [self.files[file["id"]].decode() for c in comments for file in c["attachments"]]

    def answer(self, method, url, headers, body):
        """A status, more headers, and JSON or bytes."""
        path, query = urlsplit(url).path, parse_qs(urlsplit(url).query)
        if path.startswith("/storage/"):
            self.tokens_seen_by_storage += filter(None, [headers["Authorization"]])
            key = int(path.split("/")[-1])
            self.files[key] = body
            return 201, {}, {"id": key, "url": f"{self.site}/files/{key}/download"}
        if self.throttled and (status := self.throttled.pop(0)):
            return status, {"X-Rate-Limit-Remaining": "0"}, b"Forbidden (Rate Limit Exceeded)"
        if headers["Authorization"] != f"Bearer {TOKEN}" or self.writes == self.expires_after:
            errors = {"errors": [{"message": "Expired access token."}]}
            return 401, {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}, errors
        if method == "GET":
            return self.get(path, query)
        form = {key: value for key, (value,) in parse_qs(body.decode()).items()}
        if method == "POST":
            key = 900 + len(self.files)
            self.files[key], self.uploads[key] = b"", form["name"]
            place = {"upload_url": f"{self.site}/storage/{key}", "upload_params": {"key": "k"}}
            return 200, {}, place
        is_moderated = (
            self.assignment["moderated_grading"] and not self.assignment["grades_published"]
        )
        if is_moderated and "submission[posted_grade]" in form:
            return 401, {}, {"errors": [{"message": "user not authorized to perform that action"}]}
        self.put(user := int(path.split("/")[-1]), form)
        self.writes += 1
        if self.writes == self.fails_after:
            return 500, {}, b""
        return 200, {}, self.shown(self.submissions[user], ["submission_comments"])

    def get(self, path, query):
        if file := re.fullmatch(r"/files/(\d+)/download", path):
            return 200, {}, self.files[int(file[1])]
        asked = query.get("include[]", [])
        if path == f"{ASSIGNMENT}/submissions":
            rows = [self.shown(each, asked) for each in self.submissions.values()]
        elif path == f"/api/v1/group_categories/{CATEGORY}/groups":
            rows = [{"id": group} for group in sorted(set(self.groups.values()))]
        elif group := re.fullmatch(r"/api/v1/groups/(\d+)/users", path):
            rows = [{"id": user} for user in self.members(int(group[1]))]
        else:
            assignment = without(self.assignment, {"overrides"} - {*asked})
            found = {"/api/v1/courses/1": {"id": 1}, ASSIGNMENT: assignment}.get(path)
            return (200, {}, found) if found else (404, {}, {"errors": []})
        page = int(query.get("page", [0])[0])
        again = "".join(f"include[]={name}&" for name in asked)
        link = {"Link": f'<{self.site}{path}?{again}page={page + 1}>; rel="next"'}
        is_last = (page + 1) * PAGE >= len(rows)
        return 200, {} if is_last else link, rows[page * PAGE :][:PAGE]

    def shown(self, submission, asked):
        states = {"late": is_late(submission), "missing": not submission["submitted_at"]}
        return without(submission, {"user", "group", "submission_comments"} - {*asked}) | states

    def members(self, group):
        return [user for user, theirs in self.groups.items() if theirs == group]

    def put(self, user, form):
        """Both a grade and a comment move the work to the group that its author is in today."""
        group = self.groups.get(user)
        self.submissions[user]["group"] = {"id": group}
        if key := int(form.get("comment[file_ids][]", 0)):
            file = {"id": key, "display_name": self.uploads[key]}
            attempt = int(form.get("comment[attempt]", 0)) or None
            comment = {"id": key, "attempt": attempt, "attachments": [file]}
            comment["comment"] = form.get("comment[text_comment]", "See attached files.")
            self.submissions[user]["submission_comments"].append(comment)
        if "submission[posted_grade]" in form:
            is_shared = group and not self.assignment["grade_group_students_individually"]
            for member in self.members(group) if is_shared else [user]:
                if member == user or not self.submissions[member]["excused"]:
                    self.submissions[member]["group"] = {"id": group}
                    self.grade(self.submissions[member], form)

    def grade(self, submission, form):
        score, kind = float(form["submission[posted_grade]"]), self.assignment["grading_type"]
        is_partial = score not in (0, self.assignment["points_possible"])
        if kind == "not_graded" or (kind == "pass_fail" and is_partial):
            submission["score"] = None
            return
        if "submission[late_policy_status]" in form:
            submission["late_policy_status"] = form["submission[late_policy_status]"]
        penalty = min(score, LATE_PENALTY) if is_late(submission) else None
        submission |= {"score": score - (penalty or 0), "points_deducted": penalty}
        submission |= {"grader_id": TEACHER, "grade_matches_current_submission": True}
        if not self.assignment["post_manually"]:
            submission["posted_at"] = "2020-04-01T00:00:00Z"


def is_late(submission):
    time, due = submission["submitted_at"], submission["cached_due_date"]
    return bool(time and due and time > due) and submission["late_policy_status"] != "none"


def without(fields, names):
    return {name: value for name, value in fields.items() if name not in names}


@contextmanager
def serving():
    canvas = Canvas()

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            status, headers, content = canvas.answer(self.command, self.path, self.headers, body)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(
                content if isinstance(content, bytes) else json.dumps(content).encode()
            )

        do_GET = do_PUT = do_POST = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        canvas.site = f"http://127.0.0.1:{server.server_port}"
        canvas.address = f"{canvas.site}/courses/1/assignments/2"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield canvas
        finally:
            server.shutdown()
