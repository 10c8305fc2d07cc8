"""A button of the formgrader that cannot do its work says why, with no traceback."""

import os
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlparse

import jinja2
import pytest
from nbconvert.exporters import HTMLExporter
from nbgrader.apps.api import NbGraderAPI
from nbgrader.server_extensions.formgrader import handlers
from nbgrader.server_extensions.formgrader.base import BaseHandler
from traitlets.config.loader import PyFileConfigLoader


@pytest.fixture
def api(quick):
    """What the buttons call, set up as the formgrader does it."""
    quick.hand_in("ada")
    quick.run("grade")
    config = PyFileConfigLoader(str(quick.root / "nbgrader_config.py")).load_config()
    config.Exchange.root = str(quick.root / "exchange")
    config.Exchange.cache = str(quick.root / "cache")
    HTMLExporter(config=config)
    return NbGraderAPI(config=config)


def refusal(result):
    assert not result["success"] and "error" not in result
    return result["log"]


def test_generate_does_not_ignore_an_edit(api):
    source = Path("source/one")
    (source / "one_support.py").write_text("")
    os.utime(source / "one_support.py", (0, 0))
    (source / "one.ipynb").write_text("edited")
    assert "source/one/one.ipynb has been saved" in refusal(api.generate_assignment("one"))
    assert (source / "one.ipynb").read_text() == "edited"


def test_release_feedback_says_why_it_released_nothing(api):
    assert "propgrade feedback -o" in refusal(api.release_feedback("one"))
    Path("exchange").mkdir()
    assert "did not hand in through the exchange" in refusal(api.release_feedback("one"))


def test_dialogs_that_would_be_ignored_point_to_the_settings(api, browser):
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(handlers.template_path))
    handler = SimpleNamespace(settings={"nbgrader_jinja2_env": templates}, coursedir=api.coursedir)

    def serve(route):
        path = urlparse(route.request.url).path
        if "/static/" in path:
            route.fulfill(path=Path(handlers.static_path, path.partition("/static/")[2]))
        elif "/api/" in path:
            route.fulfill(json=[{"name": "one"}])
        else:
            body = BaseHandler.render(handler, "manage_assignments.tpl", base_url="")
            route.fulfill(body=body, content_type="text/html")

    page = browser.new_page()
    page.route("**/*", serve)
    for button, words in ("td.edit a", "Due dates are set"), ("tfoot a", "Assignments are listed"):
        page.goto("http://127.0.0.1/formgrader")
        page.click(button)
        assert f"{words} in course.yml" in page.inner_text(".modal.in")
