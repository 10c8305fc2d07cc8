"""Markers at the marking page of a `QuickCourse`, through the real application, in this process."""

import html
import re

import jinja2

from propgrade.pages.marking.app import create_app
from propgrade.pages.marking.redrawing import Redrawer
from propgrade.pages.marking.state import MarkingState
from propgrade.record.opening import course_here
from tests.engine.quick import work

ADDRESS, TOKEN = "http://localhost", "the-instructors-token"
WHY, F = "/mark/one/one/why", "/mark/one/one/f-tests"
RUBRIC = {"Names the outlier.": 1.5, "Says that the *mean* moves.": 0.5, "Is unclear.": -1}
TEMPLATES = {}


class Compiled(jinja2.BytecodeCache):
    """Spares each new application the compiling of its templates."""

    def load_bytecode(self, bucket):
        bucket.code = TEMPLATES.get(bucket.key)

    def dump_bytecode(self, bucket):
        TEMPLATES[bucket.key] = bucket.code


def write_rubric(course, rubric=RUBRIC):
    (course.root / "graders").mkdir(exist_ok=True)
    (course.root / "graders" / "__init__.py").touch()
    (course.root / "graders" / "one.py").write_text(
        f"from propgrade.author import Question\nwhy = Question('why', 2, 'The model.', {rubric})\n"
    )


def hand_in(course, **answers):
    """Each student's answer to `why`; or their quarters of `f`, and that."""
    for student, answer in answers.items():
        course.hand_in(student, work(*answer) if isinstance(answer, tuple) else work(4, answer))
    course.run("grade")


def serve(address=ADDRESS):
    state = MarkingState(course_here(), Redrawer().redraw)
    app = create_app(state, address, TOKEN)
    app.jinja_env.bytecode_cache = Compiled()
    return app


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


class Marker:
    """Does what the page's script does: posts its form, and shows the page that comes back."""

    def __init__(self, app, token=TOKEN):
        self.app, self.client = app, app.test_client()
        self.post("/enter", token=token, status=303)

    def shown(self, response, status):
        assert response.status_code == status, text_of(response.text)
        self.page, self.text = response.text, text_of(response.text)
        return self

    def open(self, address, status=200):
        return self.shown(self.client.get(address), status)

    def post(self, address, status=200, **form):
        return self.shown(self.client.post(address, data=form, headers={"Origin": ADDRESS}), status)

    def find(self, pattern):
        return [html.unescape(found) for found in re.findall(pattern, self.page, re.DOTALL)]

    def follow(self, words):
        return self.open(self.find(rf'<a [^>]*?href="([^"]*)"[^>]*>{words}')[0])

    def invite(self, name):
        return Marker(self.app, self.post("/team", name=name).find("#([^<]*)</code>")[0])

    def show(self, student, part=WHY, alone=False):
        self.client.set_cookie("names", "shown")
        address = self.open(f"{part}/all").find(rf'href="([^"]*)">{student}<')[0]
        self.client.delete_cookie("names")
        return self.open(address + "&alone=1" * alone)

    @property
    def answer(self):
        return text_of(self.find(r'class="theirs">(.*?)</section>')[0])

    @property
    def items(self):
        return self.find(r'name="item" value="(\w+)"')

    def act(self, action, *numbers, status=200, **form):
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.page))
        chosen = [self.items[number - 1] for number in numbers]
        (here,) = self.find('data-here="([^"]*)"')
        return self.post(here, status, **hidden | form, action=action, item=chosen)

    def save(self, *numbers, **form):
        return self.act("save", *numbers, **form)

    def edit(self, number, points, comment, **form):
        editing = self.items[number - 1] if number else ""
        return self.act("item", editing=editing, item_points=points, item_comment=comment, **form)


def assert_every_kind_of_cell_can_be_marked(room):
    """In nbgrader's sample course, once it is graded: text, code, a task and a failing test."""
    boss = Marker(serve())
    for part in boss.open("/mark/ps1").find(r'href="([^"]*)/all"'):
        boss.open(part)
    cells = ["sum_of_squares_equation", "sum_of_squares_application", "cell-938593c4a215c6cc"]
    for cell in [*cells, "correct_squares"]:
        boss.show("bitdiddle", f"/mark/ps1/problem1/{cell}", alone=True)
        assert "BEGIN SOLUTION" not in boss.text
        boss.edit(None, "0.75", f"Earned in {cell}.").save(1)
        assert f"+0.75 Earned in {cell}." in text_of(
            (room.folder("bitdiddle", "feedback") / "problem1.html").read_text()
        )
    assert room.sql("SELECT manual_score FROM grade WHERE manual_score NOT NULL") == [(0.75,)] * 4
    boss.show("hacker", "/mark/ps1/problem1/sum_of_squares_application")
    assert "sum_of_squares" in boss.follow("Notebook").text
