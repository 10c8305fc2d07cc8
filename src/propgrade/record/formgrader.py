"""Makes the formgrader say why a button does nothing. It has no settings for this.

nbgrader is held to 0.9, whose two functions are wrapped here.
"""

from functools import cache
from pathlib import Path
from typing import Any

from nbgrader.apps import api
from nbgrader.server_extensions.formgrader.base import BaseHandler

from propgrade.pages import render

REFUSALS = (".ExchangeError: ", ".NbGraderException: ")  # each has been logged in words


@cache
def adapt_formgrader() -> None:
    """Once in a process, which may serve ordinary nbgrader courses too."""
    run_button, draw_page = api.capture_log, BaseHandler.render

    def without_traceback(app: Any) -> dict[str, Any]:
        result: dict[str, Any] = run_button(app)
        if any(name in result.get("error", "") for name in REFUSALS) and "log" in result:
            del result["error"]
        return result

    def with_explanations(handler: Any, name: str, **values: Any) -> str:
        page: str = draw_page(handler, name, **values)
        if name == "manage_assignments.tpl" and Path(handler.coursedir.root, "course.yml").exists():
            return page.replace("</body>", f"{render('manage_assignments.html')}</body>")
        return page

    api.capture_log, BaseHandler.render = without_traceback, with_explanations
