"""Makes the formgrader say why a button does nothing. It has no settings for this.

nbgrader is held to 0.9, whose two functions are wrapped here.
"""

from functools import cache
from pathlib import Path
from typing import Any

from nbgrader.apps import api
from nbgrader.server_extensions.formgrader.base import BaseHandler

from propgrade.model.home import ENGINE

REFUSALS = (".ExchangeError: ", ".NbGraderException: ")  # each has been logged in words

# The list of assignments has two dialogs that would save what is never read.
DIALOGS = """<script>
function explain(title, words) {
  return () => { createModal("explanation-modal", title, $("<p/>").text(words)); };
}
AssignmentUI.prototype.openModal = explain(
  "Due dates are set in course.yml",
  "Set `due` for this assignment in course.yml. A date that was set here would be ignored."
);
createAssignmentModal = explain(
  "Assignments are listed in course.yml",
  "Write the lesson in assignments/ and its graders in graders/, add its id to course.yml, " +
  "and run `propgrade build`. It then appears here."
);
</script>"""

# The marking page fetches MathJax from a CDN, and without it sets up none of its keys, such as
# the one for the flag. Our formulas are typeset already.
NO_MATHJAX = """<script>
window.MathJax ??= {Hub: {Startup: {signal: {Interest: listener => listener("End")}}}};
</script>"""


def marking_page_extras() -> str:
    styles = (ENGINE / "pages/templates/prose.css").read_text()
    return f"{NO_MATHJAX}\n<style>\n{styles}</style>"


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
            return page.replace("</body>", f"{DIALOGS}</body>")
        return page

    api.capture_log, BaseHandler.render = without_traceback, with_explanations
