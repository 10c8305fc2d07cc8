"""Markers at the marking page of a `QuickCourse`, through the real application, in this process."""

import html
import re

from propgrade.course.folders import Course
from propgrade.marking.app import create_app
from propgrade.marking.desk import Desk
from propgrade.marking.redrawing import redraw
from tests.engine.quick import work

ADDRESS, TOKEN = "http://localhost", "the-instructors-token"
WHY, F = "/mark/one/one/why", "/mark/one/one/f-tests"
RUBRIC = {"Names the outlier.": 1.5, "Says that the *mean* moves.": 0.5, "Is unclear.": -1}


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


def serve(root, address=ADDRESS):
    desk = Desk(Course.at(root), lambda assignment, students: redraw(root, {assignment: students}))
    return create_app(desk, address, TOKEN)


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
        return Marker(self.app, self.post("/team", name=name).find('#([^<]*)</code>')[0])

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
