"""The names that we use or replace in libraries, which those libraries do not promise to keep.

A replacement fails silently when its name moves, so the library must still call it by that name.
"""

import ast
import inspect
import pkgutil
import re
import sys

import pytest
import requests
from canvasapi import Canvas

from propgrade.model.home import ENGINE

SHELL = "IPython.core.interactiveshell:InteractiveShell"
PROVIDERS = "hypothesis.internal.conjecture.providers"
EXCHANGE = "nbgrader.exchange.default"
FORMGRADER = "nbgrader.server_extensions.formgrader"
CONVERTER = "nbgrader.converters.base:BaseConverter"

USED = [
    "matplotlib._pylab_helpers:Gcf.destroy_all",
    "matplotlib._pylab_helpers:Gcf.get_num_fig_managers",
    "random:_inst",
    "sys:_current_frames",
    "sys:_getframe",
]
REPLACED = {  # each with the code of the library that calls it
    f"{SHELL}._tee": f"{SHELL}.run_cell",
    f"{SHELL}._format_exception_for_storage": SHELL,
    f"{SHELL}.run_ast_nodes": f"{SHELL}.run_cell_async",
    f"{PROVIDERS}:is_local_module_file": PROVIDERS,
    "multiprocessing.context:BaseContext.Lock": "multiprocessing.queues:SimpleQueue",
    "nbgrader.api:get_alembic_version": "nbgrader.api:Gradebook",
    "nbgrader.apps.api:capture_log": "nbgrader.apps.api:NbGraderAPI",
    f"{CONVERTER}.convert_notebooks": f"{CONVERTER}.start",
    f"{EXCHANGE}:ExchangeReleaseFeedback.copy_files": "nbgrader.exchange.abc:Exchange.start",
    f"{EXCHANGE}:ExchangeReleaseFeedback.ensure_root": f"{EXCHANGE}:Exchange.start",
    f"{FORMGRADER}.base:BaseHandler.render": f"{FORMGRADER}.handlers:ManageAssignmentsHandler",
    "random:_urandom": "random:SystemRandom",
}
TESTED_APART = {"_Canvas__requester", "_session", "_render_traceback_"}
OURS = {"_number"}
DOCUMENTED = {"_asdict", "_exit", "_field_defaults", "_fields", "_make", "_replace"}


def source_of(place):
    return inspect.getsource(pkgutil.resolve_name(place))


@pytest.mark.parametrize("place", [*USED, *REPLACED])
def test_the_name_is_still_there(place):
    assert pkgutil.resolve_name(place) is not None


@pytest.mark.parametrize("place", REPLACED)
def test_the_library_still_calls_what_we_replace(place):
    name = re.split("[.:]", place)[-1]
    assert re.search(rf"(?<!def )\b{name}\(", source_of(REPLACED[place]))


def test_ipython_still_lets_an_error_draw_its_own_traceback():
    assert "._render_traceback_()" in source_of(f"{SHELL}.showtraceback")


def test_the_formgrader_still_names_the_page_that_we_add_to():
    assert '"manage_assignments.tpl"' in source_of(f"{FORMGRADER}.handlers")


def test_pyplot_still_keeps_its_figures_where_we_close_them():
    import matplotlib.pyplot as plt

    figures = sys.modules["matplotlib._pylab_helpers"].Gcf
    plt.figure()
    assert figures.get_num_fig_managers()
    figures.destroy_all()
    assert not plt.get_fignums()


def test_canvasapi_still_sends_through_the_session_that_we_give_a_time_limit():
    def request(*_, **__):
        raise InterruptedError

    canvas = Canvas("https://127.0.0.1", "token")
    session = canvas._Canvas__requester._session
    assert isinstance(session, requests.Session)
    session.request = request
    with pytest.raises(InterruptedError):
        canvas.get_course(1)


def names_reached_for(node):
    """Those that may belong to a library: imported, read, overridden or looked up by a string."""
    match node:
        case ast.Import(aliases):
            return [part for alias in aliases for part in alias.name.split(".")]
        case ast.ImportFrom(module, aliases):
            return [*(module or "").split("."), *(alias.name for alias in aliases)]
        case ast.Attribute(value, name) if ast.unparse(value) != "self":
            return [name]
        case ast.ClassDef(bases=[_, *_]):
            return [each.name for each in node.body if isinstance(each, ast.FunctionDef)]
        case ast.Subscript(slice=ast.Constant(str(name))):
            return name.split(".")
        case ast.Call(ast.Name("getattr" | "setattr"), [_, ast.Constant(str(name)), *_]):
            return [name]
    return []


def test_every_private_name_in_the_engine_is_tested_here():
    nodes = [n for file in ENGINE.rglob("*.py") for n in ast.walk(ast.parse(file.read_bytes()))]
    reached = {name for node in nodes for name in names_reached_for(node)}
    private = {name for name in reached if re.fullmatch(r"_(?!_.*__$)\w+|internals?", name)}
    listed = {part for place in [*USED, *REPLACED] for part in re.split("[.:]", place)}
    assert private - OURS - listed - TESTED_APART - DOCUMENTED == set()
