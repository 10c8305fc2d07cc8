"""A Canvas on loopback, from its API documentation: course 1, assignment 2, and a late policy."""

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


class Canvas:
    def __init__(self):
        self.submissions, self.files, self.uploads = {}, {}, {}
        self.assignment = {"id": 2, "course_id": 1, "name": "One", "points_possible": 60}
        self.assignment |= {"due_at": DUE, "grade_group_students_individually": False}
        self.writes, self.tokens_seen_by_storage = 0, []
        self.throttled = []  # the statuses of the next requests; 0 lets one through
        self.fails_after = self.expires_after = None  # this many writes

    def hand_in(self, users, notebook, time="2020-03-01T12:00:00Z", due=DUE, group=None):
        key = 900 + len(self.files)
        self.files[key] = notebook.encode() if notebook else b""
        file = {"id": key, "display_name": "one-1.ipynb", "size": len(self.files[key])}
        for user in users:
            new = {"score": None, "points_deducted": None, "excused": None}
            submission = self.submissions.setdefault(user, new | {"submission_comments": []})
            submission |= {
                "id": 5000 + user,
                "user_id": user,
                "assignment_id": 2,
                "user": {"id": user, "sortable_name": "Doe, Jo", "login_id": f"jo{user}"},
                "group": {"id": group, "name": group and f"Team {group}"},
                "submitted_at": notebook and time,
                "cached_due_date": due,
                "late": bool(notebook) and time > due,
            }
            if notebook:
                submission["attachments"] = [file | {"url": f"{self.site}/files/{key}/download"}]

    def scores(self):
        return {user: submission["score"] for user, submission in self.submissions.items()}

    def pages(self, user):
        comments = self.submissions[user]["submission_comments"]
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
        submission = self.put(self.submissions[int(path.split("/")[-1])], form)
        self.writes += 1
        return (500, {}, b"") if self.writes == self.fails_after else (200, {}, submission)

    def get(self, path, query):
        if file := re.fullmatch(r"/files/(\d+)/download", path):
            return 200, {}, self.files[int(file[1])]
        if path == f"{ASSIGNMENT}/submissions":
            page, everyone = int(query.get("page", [0])[0]), list(self.submissions.values())
            asked = query["include[]"]
            extras = {"user", "group", "submission_comments"} - {*asked}
            rows = [{k: v for k, v in each.items() if k not in extras} for each in everyone]
            again = "&".join(f"include[]={name}" for name in asked)
            link = {"Link": f'<{self.site}{path}?{again}&page={page + 1}>; rel="next"'}
            is_last = (page + 1) * PAGE >= len(rows)
            return 200, {} if is_last else link, rows[page * PAGE :][:PAGE]
        found = {"/api/v1/courses/1": {"id": 1}, ASSIGNMENT: self.assignment}.get(path)
        return (200, {}, found) if found else (404, {}, {"errors": []})

    def put(self, submission, form):
        if key := int(form.get("comment[file_ids][]", 0)):
            file = {"id": key, "display_name": self.uploads[key]}
            submission["submission_comments"].append({"id": key, "attachments": [file]})
        if "submission[posted_grade]" not in form:
            return submission
        is_shared = not self.assignment["grade_group_students_individually"]
        group = is_shared and submission["group"]["id"]
        others = [each for each in self.submissions.values() if each["group"]["id"] == group]
        for each in [submission, *(others if group else [])]:
            each["late"] &= form.get("submission[late_policy_status]") != "none"
            each["points_deducted"] = 6 if each["late"] else None
            each["score"] = float(form["submission[posted_grade]"]) - 6 * each["late"]
        return submission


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
