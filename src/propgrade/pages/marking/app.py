"""Puts the web application together."""

from flask import Flask, g, render_template
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug.exceptions import HTTPException

from propgrade.model.errors import Problem
from propgrade.model.files import digest
from propgrade.pages import number
from propgrade.pages.feedback import markdown
from propgrade.pages.holds import concerns, flag_words, hold_words
from propgrade.pages.marking import (
    answer_page,
    list_pages,
    opening,
    student_pages,
    team_page,
    work_pages,
)
from propgrade.pages.marking.forms import scale_of
from propgrade.pages.marking.guard import Guard
from propgrade.pages.marking.links import Team
from propgrade.pages.marking.state import MarkingState
from propgrade.pages.marks import marks_html, signed
from propgrade.pages.notes import earlier_words
from propgrade.record.marks import start_of

MAX_REQUEST = 200_000  # bytes


def create_app(state: MarkingState, address: str, instructors_token: str) -> Flask:
    """Serve it from one thread. `address` is where markers find it."""
    app, team = Flask(__package__), Team(state.db, instructors_token)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST
    folders = [PackageLoader(f"propgrade.{package}") for package in ("pages.marking", "pages")]
    app.jinja_loader = ChoiceLoader(folders)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(number=number, signed=signed, markdown=markdown)
    app.jinja_env.globals.update(
        concerns=concerns,
        hold_words=hold_words,
        flag_words=flag_words,
        earlier_words=earlier_words,
        marks_html=marks_html,
        address=opening.address,
        name_of=opening.name_of,
        scale_of=scale_of,
        start_of=start_of,
    )

    @app.before_request
    def lay_out() -> None:
        g.state, g.team, g.address = state, team, address

    @app.teardown_request
    def let_go(_: BaseException | None) -> None:
        state.db.end_reading()

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> tuple[str, int]:
        return render_template("refusal.html", why=error.description), error.code or 500

    @app.errorhandler(Problem)
    def fail(problem: Problem) -> tuple[str, int]:
        return render_template("refusal.html", why=problem), 503

    Guard(team, address, f"propgrade-{digest(str(state.course.root))[:12]}").protect(app)
    for module in list_pages, answer_page, work_pages, student_pages, team_page:
        app.register_blueprint(module.pages)
    return app
